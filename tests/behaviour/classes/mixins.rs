//! Plain methods of a parent other than the first.

use fixed_class::prelude::*;

mod mortal {
    use fixed_class::prelude::*;

    #[class]
    pub struct Mortal {
        health: u32,
    }

    #[methods(mixin)]
    impl Mortal {
        pub fn heal<const FACTOR: u32>(&mut self, amount: impl Into<u32>) -> &Self {
            self.health += self.limit_amount(FACTOR * amount.into());
            self
        }

        pub fn get_health(&self) -> u32 {
            *self.health()
        }

        pub fn is_weaker(&self, other: &Self) -> bool {
            self.health() < other.health()
        }

        fn limit_amount(&self, amount: u32) -> u32 {
            amount.min(10)
        }

        #[generic]
        pub fn get_title(&self) -> &'static str {
            "mortal"
        }
    }
}

use mortal::{Mortal, MortalMethods, MortalMixin};

#[class]
pub struct Named {}

#[class(extends(Named, Mortal))]
pub struct Hero {}

#[class(extends(Hero))]
pub struct Knight {}

#[class(extends(Mortal))]
pub struct Ghost {}

impl Ghost {
    fn get_health(&self) -> u32 {
        0
    }
}

#[class(extends(Ghost))]
pub struct Wraith {}

#[test]
fn subclass_calls_plain_methods_of_later_parent() {
    let mut knight = Knight::new(1);
    assert_eq!(knight.heal::<2>(30_u8).get_health(), 11);
    assert!(Hero::new(3).is_weaker(&Mortal::new(4)));
    assert_eq!((knight.get_health(), knight.get_title()), (11, "mortal"));
}

#[test]
fn mixin_trait_does_not_bypass_method_of_first_parent() {
    assert_eq!(Wraith::new(5).get_health(), 0);
}

#[class]
struct Queue<T> {
    #[slot(default)]
    items: Vec<T>,
}

#[methods(mixin)]
impl<T> Queue<T>
where
    T: Clone + Send + Sync + 'static,
{
    pub fn push_twice(&mut self, item: &T) {
        self.items.extend([item.clone(), item.clone()]);
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    fn count_items(&self) -> usize {
        self.items.len()
    }
}

#[test]
fn subclass_calls_methods_of_generic_parent_with_any_visibility() {
    #[class(extends(Named, Queue<char>))]
    struct Printer {}

    let mut printer = Printer::new();
    printer.push_twice(&'a');
    assert_eq!((printer.pop(), printer.count_items()), (Some('a'), 1));
}
