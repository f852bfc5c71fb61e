//! Inherits and overrides another crate's traits.

use ::upstream::traits::{Priced, Product};

/// A first parent, so that `Deref` does not lead to `Product`.
#[::objects::class(crate = ::objects)]
pub struct Wrapped {}

/// A product at half price.
#[::objects::class(crate = ::objects, extends(Wrapped, Product))]
#[derive(Debug)]
pub struct Gift {
    /// Half of the cost, unless it is given.
    #[slot(default = cost / 2)]
    pub discount: u32,
}

#[::objects::methods(crate = ::objects)]
impl Priced for Gift {
    fn get_price(&self, next: ::objects::Next) -> u32 {
        next.call(self) - self.discount()
    }
}

/// A generic subclass, which inherits through two crates.
#[::objects::class(crate = ::objects, extends(::upstream::traits::Bundle<T>, Gift))]
#[derive(Debug)]
pub struct GiftBundle<T> {}

/// The discount of `product`, which is zero unless it is a `Gift`.
#[must_use]
pub fn get_discount(product: &Product) -> u32 {
    ::objects::match_class!(product {
        Gift(gift) if gift.get_price() > 0 => *gift.discount(),
        _ => 0,
    })
}

#[cfg(test)]
mod tests {
    use ::objects::ClassType;
    use ::std::{assert, assert_eq, format};
    use ::upstream::traits::{Priced, ProductMixin};

    #[test]
    fn subclass_inherits_and_overrides_traits_of_another_crate() {
        let gift = super::Gift::new(10);
        assert_eq!(format!("{gift}"), "product for 5");
        assert_eq!(gift.get_total(1), 6);
        let bundle = super::GiftBundle::new(20, 'a');
        assert_eq!(Priced::get_price(&*bundle), 10);
        assert!(gift.is_for_sale());
        assert_eq!(super::get_discount(gift.upcast_ref()), 5);
    }
}
