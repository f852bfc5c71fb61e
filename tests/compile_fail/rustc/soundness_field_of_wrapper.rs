use fixed_class::prelude::*;

#[class]
struct Cursor {
    position: u32,
}

#[fields(cursor)]
fn reset(cursor: &mut Obj<Cursor>) {
    cursor.position = 0;
}

fn main() {}
