//! The signatures that a method of a `dyn`-compatible trait can have.

use fixed_class::Pool;

use super::*;

#[test]
#[allow(clippy::needless_arbitrary_self_type)]
fn longhand_receivers_match_shorthand() {
    #[class]
    struct Door {
        pub width: u8,
    }
    #[class(extends(Door))]
    struct Gate {}
    #[methods]
    impl Door {
        #[generic]
        fn get_width(self: &Self) -> &u8 {
            self.width()
        }
        #[generic]
        fn widen(self: &mut Door) {
            *self.width_mut() += 1;
        }
    }
    #[methods]
    impl Gate {
        #[after(Door::widen)]
        fn widen_again(self: &mut Self) {
            *self.width_mut() += 10;
        }
        #[method(Door::get_width)]
        fn get_width(&self, next: Next) -> &u8 {
            next.call(self)
        }
    }
    let mut gate = Gate::new(2);
    gate.widen();
    assert_eq!(gate.get_width(), &13);
}

#[test]
fn lifetime_bounds_hold_in_methods_and_closures() {
    #[class(extends(Body))]
    struct Door {}
    #[class(extends(Door))]
    struct Gate {}
    #[methods]
    impl Door {
        #[generic]
        fn get_label<'a, 'b: 'a>(&'a self, fallback: &'b str) -> &'a str {
            if self.name().is_empty() {
                fallback
            } else {
                self.name()
            }
        }
    }
    #[methods]
    impl Gate {
        #[method(Door::get_label)]
        fn get_label<'x, 'y>(&'x self, fallback: &'y str, next: Next) -> &'x str
        where
            'y: 'x,
        {
            next.call(self, fallback.trim())
        }
    }
    #[before(Door::get_label)]
    fn check_fallback<'a, 'b: 'a>(_: &'a Gate, fallback: &'b str) {
        assert!(!fallback.is_empty());
    }

    let (gate, fallback) = (Gate::new(), String::from(" none "));
    assert_eq!(gate.get_label(&fallback), "none");
    assert_eq!(Door::GET_LABEL.bind(&gate).call(&fallback), "none");
    let gates = Pool::<Gate>::from_iter([Gate::new()]);
    assert_eq!(
        Door::GET_LABEL.call_all(gates.values(), &fallback),
        ["none"]
    );
    Door::GET_LABEL
        .add_around([gate.class()], |door, fallback, next| {
            next.call(door, &fallback[2..])
        })
        .unwrap();
    assert_eq!(gate.get_label(&fallback), "one");
}

#[test]
fn sealed_combination_accepts_type_outlives_bound() {
    sealed! {
        #[generic(combination = list)]
        fn list_words<'a, 'b>(_: &'a Body, text: &'b str) -> Vec<&'a str> where &'b str: 'a { text }

        #[method(list_words)]
        fn get_name<'a, 'b: 'a>(ship: &'a Ship, _: &'b str) -> &'a str { ship.name() }
    }
    let ship = make!(Ship { name: "a".into() });
    assert_eq!(list_words(&ship, "b"), ["a", "b"]);
}

#[test]
fn lifetime_may_occur_only_in_result() {
    #[generic]
    fn get_kind<'a>(_: &Body) -> &'a str {
        "body"
    }
    let kind = get_kind(&Ship::new());
    assert_eq!(kind, "body");
}

#[test]
fn never_result_diverges_through_chain() {
    #[generic]
    fn fail(_: &Body, log: &mut Log) -> ! {
        panic!("{log:?}")
    }
    #[before(fail)]
    fn record_before(_: &Ship, log: &mut Log) {
        log.push("before");
    }
    #[methods]
    impl Ship {
        #[around(fail)]
        fn record_around(&self, log: &mut Log, next: Next) -> ! {
            log.push("around");
            next.call(self, log)
        }
    }
    sealed! {
        #[generic]
        #[track_caller]
        fn stop(_: &Body) -> ! { panic!("stopped") }
    }
    let message = panic_message(|| -> u8 { fail(&Ship::new(), &mut Log::new()) });
    assert_eq!(message, r#"["around", "before"]"#);
    assert_eq!(panic_message(|| -> u8 { stop(&Ship::new()) }), "stopped");
}

#[test]
fn terminating_recursion_through_function_path_is_accepted() {
    #[class]
    struct Counter {}
    #[methods]
    impl Counter {
        #[generic]
        fn count(&self, remaining: u8) -> u8;

        #[method(Counter::count)]
        fn count(&self, remaining: u8) -> u8 {
            if remaining == 0 {
                return 0;
            }
            1 + Counter::count(self, remaining - 1)
        }
    }
    #[generic(dispatch(a, b))]
    fn collide(a: &Body, b: &Body) -> String {
        format!("{} {}", a.class(), b.class())
    }
    #[method(collide)]
    fn swap_arguments(a: &Rock, b: &Ship) -> String {
        collide(b, a)
    }
    assert_eq!(Counter::new().count(3), 3);
    assert_eq!(collide(&Rock::new(), &Ship::new()), "Ship Rock");
}
