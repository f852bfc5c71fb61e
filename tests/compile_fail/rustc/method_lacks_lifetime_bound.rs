use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn get_label<'a, 'b: 'a>(ship: &'a Ship, fallback: &'b str) -> &'a str;

#[method(get_label)]
fn get_empty_label<'a>(_: &'a Ship, _: &str) -> &'a str {
    ""
}

fn main() {}
