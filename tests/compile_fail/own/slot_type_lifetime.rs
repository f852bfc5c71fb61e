use fixed_class::SlotType;

#[derive(SlotType)]
struct Name<'a>(&'a str);

fn main() {}
