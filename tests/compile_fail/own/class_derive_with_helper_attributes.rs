use fixed_class::prelude::*;

#[class]
#[derive(Debug, thiserror::Error)]
#[error("cannot read the file")]
pub struct ReadError {
    #[source]
    pub cause: std::io::Error,
}

fn main() {}
