use fixed_class::prelude::*;

#[class]
struct Cursor {
    position: u32,
}

#[fields]
fn reset<'a>(mut cursor: &'a mut Cursor, mut other: &'a mut Cursor) {
    std::mem::swap(&mut cursor, &mut other);
    cursor.position = 0;
}

fn main() {}
