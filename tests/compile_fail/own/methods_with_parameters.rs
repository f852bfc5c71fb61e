use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[class]
pub struct Hold<T> {
    pub cargo: T,
}

#[methods]
impl<T: Send + Sync + 'static> Hold<T> {
    #[generic]
    fn weight(&self) -> u32;
}

fn main() {}
