use fixed_class::SlotType;

#[derive(SlotType)]
#[repr(C, packed)]
struct Header(u8, u32);

fn main() {}
