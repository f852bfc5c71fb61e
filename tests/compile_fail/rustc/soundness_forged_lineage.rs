use fixed_class::prelude::*;

#[class]
struct Person {}

#[class(final)]
struct Vault {}

type Forged = Vault;

// A lineage can lie about anything: that the class is not final, or that a private slot is `pub`.
macro_rules! Forged {
    ({$($callback:tt)*} $($state:tt)*) => { $($callback)*! { $($state)* "000 7;7 0 Vault 0 0" } };
}

#[class(extends(Person, Forged))]
struct Burglar {}

fn main() {}
