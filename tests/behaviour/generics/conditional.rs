//! `cfg` and `cfg_attr` within generic functions and methods.

use super::*;

#[test]
fn cfg_attr_selects_role_in_block() {
    #[class]
    struct Door {}
    #[class(extends(Door))]
    struct Gate {}
    #[methods]
    impl Door {
        #[cfg_attr(test, generic, must_use)]
        fn get_code(&self) -> u8 {
            1
        }
    }
    #[methods]
    impl Gate {
        #[cfg_attr(test, cfg_attr(not(any()), method(Door::get_code)))]
        fn get_gate_code(&self) -> u8 {
            5
        }
        #[cfg_attr(not(test), around(Door::get_code))]
        fn get_plain_code(&self) -> u8 {
            9
        }
        #[cfg_attr(test, cfg(any()))]
        #[around(Door::get_code)]
        fn get_missing_code(&self) -> NoSuchType {}
    }
    let gate = Gate::new();
    assert_eq!((gate.get_code(), gate.get_plain_code()), (5, 9));
}

#[test]
fn cfg_removes_parameters() {
    #[generic]
    fn add<#[cfg(any())] T>(
        #[cfg(any())] unused: T,
        _: &Body,
        #[cfg(test)] value: u8,
        #[cfg_attr(test, cfg(not(test)))] value: NoSuchType,
    ) -> u8 {
        value
    }
    #[method(add)]
    fn add_one(ship: &Ship, value: u8, #[cfg(any())] _: NoSuchType, #[cfg(test)] next: Next) -> u8 {
        next.call(ship, value + 1)
    }
    #[methods]
    impl Ship {
        #[around(add)]
        fn double(&self, #[cfg(test)] value: u8, next: Next, #[cfg(any())] _: NoSuchType) -> u8 {
            2 * next.call(self, value)
        }
    }
    assert_eq!([add(&Rock::new(), 3), add(&Ship::new(), 3)], [3, 8]);
}

#[test]
fn sealed_block_resolves_predicates() {
    #[class]
    struct Door {}
    macro_rules! declare {
        ($($item:item)*) => { sealed! { $($item)* } };
    }
    declare! {
        #[cfg_attr(test, generic)]
        fn get_width(_: &Door, #[cfg(any())] _: NoSuchType) -> u8 { 2 }

        #[cfg_attr(test, methods)]
        impl Door {
            #[cfg_attr(test, around(get_width))]
            fn add_frame(&self, next: Next) -> u8 { next.call(self) + 1 }
        }
    }
    assert_eq!(get_width(&Door::new()), 3);
}
