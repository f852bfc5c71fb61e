use fixed_class::prelude::*;

#[class]
#[derive(serde::Serialize)]
#[serde(tag = "kind")]
pub struct Door {}

fn main() {}
