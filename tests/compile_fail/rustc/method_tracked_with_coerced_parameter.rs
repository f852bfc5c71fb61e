use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
#[track_caller]
fn select<'a, 'b: 'a>(ship: &'a Ship, name: &'b String) -> &'a str;

#[method(select)]
#[track_caller]
fn select_name<'a, 'b: 'a>(_: &'a Ship, name: &'b str) -> &'a str {
    name
}

fn main() {}
