use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic]
    fn describe(&self) -> String {
        "ship".to_owned()
    }
}

#[class(extends(Ship))]
pub struct Ferry {}

#[methods]
impl Ferry {
    #[method(Ship::describe)]
    fn describe(&self) -> String {
        format!("{} for cars", Ship::describe(self))
    }
}

fn main() {}
