use fixed_class::SlotType;

#[derive(SlotType)]
union Bits {
    whole: u32,
}

fn main() {}
