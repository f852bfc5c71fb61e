//! Slot types and exported functions, as people write them.

use ::objects::SlotType;

/// Names that generated code must not take for the standard ones.
#[allow(dead_code)]
mod shadowed {
    struct Option;
    struct Result;
    struct Box;
    mod core {}

    #[allow(unused_macros)]
    macro_rules! unreachable {
        () => {};
    }

    #[derive(::objects::SlotType)]
    #[slot(crate = ::objects)]
    enum Names {
        Some { form: u8, parts: u8, variant: u8 },
        None(#[slot(default)] u8),
    }
}

/// Raw names, conditional fields and `Self`.
#[derive(SlotType)]
#[slot(crate = ::objects)]
pub struct Node {
    /// A keyword.
    #[slot(was = "loop", default = Self::FIRST)]
    pub r#type: u8,
    /// One of two.
    #[cfg(any())]
    pub next: Missing,
    /// The other.
    #[cfg(not(any()))]
    #[cfg_attr(all(), slot(default))]
    pub next: ::std::vec::Vec<Self>,
}

impl Node {
    const FIRST: u8 = 1;
}

/// Parameters with defaults and bounds.
#[derive(SlotType)]
#[slot(crate = ::objects)]
pub struct Grid<T = u8, const N: usize = 2>
where
    T: ::core::marker::Copy,
{
    /// A row.
    pub cells: [T; N],
    /// Its default needs a bound that the type does not have.
    #[slot(default)]
    pub border: T,
}

/// Discriminants, and a variant that does not exist.
#[derive(SlotType)]
#[slot(crate = ::objects)]
#[repr(u8)]
pub enum Level {
    /// The first.
    Low = 1 << 7,
    /// Never compiled.
    #[cfg(any())]
    Gone(Missing),
    /// It follows the first.
    #[deprecated]
    High = Self::Low as u8 + 1,
}

/// It has no values.
#[derive(SlotType)]
#[slot(crate = ::objects)]
pub enum Never {}

/// It has no fields.
#[derive(SlotType)]
#[slot(crate = ::objects)]
pub struct Unit;

macro_rules! wrapper {
    ($name:ident, $inner:ty, $default:expr) => {
        /// Written by a macro.
        #[derive(SlotType)]
        #[slot(crate = ::objects)]
        pub struct $name(#[slot(default = $default * 2)] pub $inner);
    };
}

wrapper!(Metres, u32, 1 + 2);

#[cfg(feature = "reload")]
mod exports {
    use ::objects::export;

    #[export(crate = ::objects)]
    const fn r#match((left, right): (u8, u8), _: &str, mut r#in: u8) -> u8 {
        r#in += left;
        r#in + right
    }

    #[export(crate = ::objects)]
    #[deprecated]
    #[must_use]
    const fn name() -> &'static str {
        "plugin"
    }

    #[export(crate = ::objects)]
    fn stop() -> ! {
        ::core::panic!()
    }

    #[export(crate = ::objects)]
    #[cfg(any())]
    fn absent(_: Missing) {}

    #[export(crate = ::objects)]
    const extern "C" fn foreign(_: &mut ::objects::Inline<crate::Ship>) {}

    #[export(crate = ::objects)]
    const fn get_level(#[cfg(any())] unused: NoSuchType, #[cfg(not(any()))] level: u8) -> u8 {
        level
    }

    macro_rules! getter {
        ($name:ident, $ty:ty) => {
            #[export(crate = ::objects)]
            const fn $name(value: $ty) -> usize {
                value.len()
            }
        };
    }

    getter!(length, &[super::Node]);
}
