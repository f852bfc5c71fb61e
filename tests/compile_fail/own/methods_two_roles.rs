use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn launch(ship: &Ship);

#[methods]
impl Ship {
    #[before(launch)]
    #[after(launch)]
    fn log(&self) {}
}

fn main() {}
