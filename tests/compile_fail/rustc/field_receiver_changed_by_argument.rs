use fixed_class::prelude::*;

#[class]
struct Cursor {
    position: u32,
}

#[methods]
impl Cursor {
    fn advance(&mut self) -> u32 {
        self.position += 1;
        self.position
    }

    fn measure_step(&mut self) -> u32 {
        self.position.abs_diff(self.advance())
    }
}

fn main() {}
