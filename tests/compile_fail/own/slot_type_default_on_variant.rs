use fixed_class::SlotType;

#[derive(SlotType)]
enum Mood {
    #[slot(default)]
    Calm,
}

fn main() {}
