//! Ways around `private` and `readonly`.

use fixed_class::prelude::*;
use fixed_class::write_slot;

mod bank {
    use fixed_class::prelude::*;

    #[class]
    pub struct Account {
        #[slot(default, readonly, writer = set_balance_of)]
        pub balance: u32,
        #[slot(default, writer = set_code_of)]
        code: u32,
    }

    impl Account {
        pub fn open(&mut self) {
            set_balance_of(self, 10).unwrap();
            set_code_of(self, 1234).unwrap();
        }

        pub fn accepts(&self, code: u32) -> bool {
            *self.code() == code
        }
    }
}

use bank::Account;

#[test]
fn a_method_on_writes_cannot_change_a_private_or_read_only_slot() {
    let class = Class::define("Tapped").parents([Class::of::<Account>()]);
    let class = class.commit().unwrap();
    write_slot::add_before([class], |_, write| *write.value_mut::<u32>().unwrap() = 0).unwrap();

    let mut account = class.instantiate().finish_as::<Account>().unwrap();
    account.open();
    assert_eq!((account.balance(), account.accepts(1234)), (&10, true));
}

#[test]
fn a_change_of_class_cannot_fill_a_read_only_slot_from_a_namesake() {
    let forged = Class::define("Forged").slot("balance", 1_000_000_u32);
    let mut object = forged.commit().unwrap().make().unwrap();
    Obj::change_class(&mut object, Class::of::<Account>()).unwrap();
    assert_eq!(object.downcast_ref::<Account>().unwrap().balance(), &0);
}

#[test]
fn a_read_only_slot_keeps_its_own_value_through_a_change_of_class() {
    let class = Class::define("Savings").parents([Class::of::<Account>()]);
    let mut account = Account::new();
    account.open();
    Obj::change_class(&mut account, class.commit().unwrap()).unwrap();
    assert_eq!(account.balance(), &10);
}
