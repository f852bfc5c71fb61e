use fixed_class::SlotType;

#[derive(SlotType)]
struct Stats {
    #[slot(default, default = 1)]
    speed: u32,
}

fn main() {}
