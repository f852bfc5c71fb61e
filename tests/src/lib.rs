//! What the test binaries share.

/// The pages of the manual, so that their code blocks run as doctests.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../../docs/comparison.md")]
    mod comparison {}
    #[doc = include_str!("../../docs/classes.md")]
    mod classes {}
    #[doc = include_str!("../../docs/expansion.md")]
    mod expansion {}
    #[doc = include_str!("../../docs/methods.md")]
    mod methods {}
    #[doc = include_str!("../../docs/object-graphs.md")]
    mod object_graphs {}
    #[doc = include_str!("../../docs/pools.md")]
    mod pools {}
    #[doc = include_str!("../../docs/redefinition.md")]
    mod redefinition {}
    #[doc = include_str!("../../docs/serde.md")]
    mod serde {}
    #[doc = include_str!("../../docs/tracking.md")]
    mod tracking {}
    #[doc = include_str!("../../docs/traits.md")]
    mod traits {}
}
