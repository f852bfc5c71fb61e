use std::fmt::{self, Display, Formatter};

use fixed_class::prelude::*;

#[class(implements(Display))]
pub struct Job {}

#[class(extends(Job))]
pub struct Backup {}

#[methods]
impl Display for Backup {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        <Job as Display>::fmt(self, formatter)
    }
}

fn main() {}
