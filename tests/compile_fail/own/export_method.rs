use fixed_class_macros::export;

struct Game;

impl Game {
    #[export]
    fn score(&self) {}
}

fn main() {}
