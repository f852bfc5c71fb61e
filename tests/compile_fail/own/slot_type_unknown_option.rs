use fixed_class::SlotType;

#[derive(SlotType)]
struct Stats {
    #[slot(defualt)]
    speed: u32,
}

fn main() {}
