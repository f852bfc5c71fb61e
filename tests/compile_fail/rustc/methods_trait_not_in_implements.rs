use fixed_class::prelude::*;

#[class]
pub struct Job {}

#[methods]
impl std::fmt::Display for Job {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("job")
    }
}

fn main() {}
