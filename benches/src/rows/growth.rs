//! Operations whose cost should not depend on the number of classes.

use crate::generated::growth::create_sampler;
use crate::row::Role::Ours;
use crate::row::Row;
use crate::row::Source::Generated;
use crate::target::Target::CompareWith;

/// A macro, since a case is a function pointer and cannot capture `$operation`.
macro_rules! create_row {
    ($operation:literal, $title:literal) => {
        Row::new(
            concat!("growth-", $operation),
            concat!($title, ", by number of classes"),
            CompareWith(&["1,000"]),
        )
        .with_case(
            Ours,
            "1,000",
            Generated(|| create_sampler($operation, 1_000)),
        )
        .with_case(
            Ours,
            "10,000",
            Generated(|| create_sampler($operation, 10_000)),
        )
    };
}

#[rustfmt::skip]
pub fn list_rows() -> Vec<Row> {
    vec![
        create_row!("find", "`Class::find`"),
        create_row!("first-call", "First call, with a method for each class"),
        create_row!("method-change", "Add a method, call, remove it and call"),
        create_row!("first-insertion", "First insertion of a class in a `Pool`"),
        create_row!("migrate", "`Pool::migrate`, one instance of each class"),
    ]
}
