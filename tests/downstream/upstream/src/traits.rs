//! Traits and a mixin, for subclasses in another crate.

use std::fmt::{self, Display, Formatter};

use fixed_class::prelude::*;

/// A trait that another crate overrides.
#[methods]
pub trait Priced {
    /// The price without tax.
    #[must_use]
    fn get_price(&self) -> u32;

    /// The price with tax.
    #[must_use]
    fn get_total(&self, tax: u32) -> u32 {
        self.get_price() + tax
    }
}

/// No other crate can name this trait, but its subclasses inherit it.
#[methods]
trait Audited {
    fn is_audited(&self) -> bool {
        true
    }
}

/// A class with public, private and standard traits.
#[class(implements(Priced, Audited, Display))]
#[derive(Debug)]
pub struct Product {
    /// The price without tax.
    pub cost: u32,
}

/// A subclass that only inherits the traits.
#[class(extends(Product))]
#[derive(Debug)]
pub struct Bundle<T> {
    /// What the bundle contains.
    pub contents: T,
}

#[methods]
impl Priced for Product {
    fn get_price(&self) -> u32 {
        *self.cost()
    }
}

#[methods]
impl Display for Product {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "product for {}", self.get_price())
    }
}

#[methods(mixin)]
impl Product {
    /// Whether the product can be sold.
    #[must_use]
    pub fn is_for_sale(&self) -> bool {
        self.is_audited() && self.get_price() > 0
    }
}
