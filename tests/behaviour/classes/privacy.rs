use fixed_class::ErrorKind::{PrivateSlot, ReadOnlySlot};
use fixed_class::prelude::*;

use super::{refusal, slot_names};

mod bank {
    use fixed_class::prelude::*;

    #[derive(Clone, Debug, PartialEq)]
    struct Pin(u16);

    #[class(new = with_all, constructors = private)]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Account {
        #[fixed_index(0)]
        #[slot(readonly)]
        pub balance: i64,
        #[slot(write = pub(super), default)]
        pub flagged: bool,
        #[slot(reflect, default = 3)]
        tries: u8,
        #[fixed_index(1)]
        pin: Pin,
    }

    impl Account {
        pub fn new(pin: u16) -> Obj<Self> {
            Self::with_all(0, Pin(pin))
        }

        pub fn deposit(&mut self, amount: i64) {
            *self.balance_mut() += amount;
        }

        pub fn accepts(&self, pin: u16) -> bool {
            self.slots().pin.0 == pin
        }
    }
}

use bank::Account;

#[class]
pub struct Card {}

#[class(extends(Card, Account))]
#[derive(Clone, Debug, PartialEq)]
pub struct Savings {
    pub pin: char,
}

#[test]
fn lookups_read_a_read_only_slot_and_never_write_it() {
    let mut account = Account::new(1234);
    account.deposit(5);
    let key = SlotKey::<i64>::new("balance");
    assert_eq!(key.get(&account).unwrap(), &5);

    refusal(account.slot_mut::<i64>("balance"), ReadOnlySlot);
    refusal(account.set_slot("balance", 9_i64), ReadOnlySlot);
    refusal(account.replace_slot("balance", 9_i64), ReadOnlySlot);
    refusal(account.set_slot_at(0, 9_i64), ReadOnlySlot);
    refusal(account.slot_at_mut::<i64>(0), ReadOnlySlot);
    refusal(account.slot_any_mut("balance"), ReadOnlySlot);
    refusal(
        account.set_slot_any("balance", Box::new(9_i64)),
        ReadOnlySlot,
    );
    refusal(
        account.replace_slot_any("balance", Box::new(9_i64)),
        ReadOnlySlot,
    );
    refusal(key.set(&mut account, 9), ReadOnlySlot);
    refusal(key.get_mut(&mut account), ReadOnlySlot);
    assert_eq!(account.slot::<i64>("balance").unwrap(), &5);
}

#[test]
fn writing_can_be_kept_to_a_module() {
    let mut account = Account::new(1);
    account.set_flagged(true);
    refusal(account.set_slot("flagged", false), ReadOnlySlot);
    assert!(*account.flagged());
}

#[test]
fn a_private_slot_is_reached_only_if_it_reflects() {
    let mut account = Account::new(1);
    assert_eq!(slot_names(account.class()), ["balance", "flagged", "tries"]);
    assert_eq!(account.replace_slot("tries", 0_u8).unwrap(), 3);
    refusal(account.slot_any("pin"), PrivateSlot);
    refusal(account.slot_at::<u16>(1), PrivateSlot);
}

#[test]
fn a_subclass_carries_a_private_type_and_may_reuse_its_slots_name() {
    let mut savings = make!(Savings {
        pin: 'x',
        ..Account::new(1234)
    })
    .clone();
    savings.upcast_mut::<Account>().deposit(7);
    assert!(savings.upcast_ref::<Account>().accepts(1234));
    assert_eq!(savings.slot::<char>("pin").unwrap(), &'x');

    let slots = savings.slots_mut();
    *slots.pin = 'y';
    let balance: &i64 = slots.balance;
    assert_eq!(balance, &7);
    assert_eq!(Savings::into_slots(savings).pin, 'y');
}

#[test]
fn private_classes_inherit_with_private_types() {
    #[derive(Debug, PartialEq)]
    struct Secret(u8);
    #[class]
    struct Left {
        left: Secret,
    }
    #[class]
    pub(crate) struct Right {
        pub right: Secret,
    }
    #[class(extends(Left, Right))]
    struct Both {}
    #[class(extends(Both))]
    struct Leaf {}

    let leaf = Leaf::new(Secret(1), Secret(2));
    assert_eq!((leaf.left(), leaf.right()), (&Secret(1), &Secret(2)));
    assert_eq!(
        make!(Leaf {
            left: Secret(3),
            right: Secret(4)
        })
        .slots()
        .right,
        &Secret(4)
    );
}
