//! Every value is dropped once, wherever a panic comes.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fixed_class::prelude::*;

thread_local! {
    static EVENTS: RefCell<Vec<String>> = RefCell::default();
    /// How often each token has been dropped.
    static DROPS: RefCell<Vec<u8>> = RefCell::default();
    /// The number of the event that panics.
    static FAILING: Cell<Option<usize>> = Cell::default();
}

fn event(name: &str) {
    let number = EVENTS.with_borrow_mut(|events| {
        events.push(name.to_owned());
        events.len() - 1
    });
    if FAILING.get() == Some(number) {
        resume_unwind(Box::new(number));
    }
}

/// Wider than a cell, so that a single index boxes it.
pub struct Token(&'static str, usize);

fn token(name: &'static str) -> Token {
    event(&format!("make {name}"));
    DROPS.with_borrow_mut(|drops| {
        drops.push(0);
        Token(name, drops.len() - 1)
    })
}

impl Default for Token {
    fn default() -> Self {
        token("default")
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        token(self.0)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        DROPS.with_borrow_mut(|drops| drops[self.1] += 1);
        event(&format!("drop {}", self.0));
    }
}

/// Runs the action undisturbed, and then with a panic at each of its events in turn.
/// Returns the undisturbed events.
#[track_caller]
fn survives_every_panic(action: impl Fn()) -> Vec<String> {
    let run = |failing| {
        FAILING.set(failing);
        let outcome = catch_unwind(AssertUnwindSafe(&action));
        let (events, drops) = (EVENTS.take(), DROPS.take());
        let panic = outcome
            .err()
            .map(|payload| *payload.downcast::<usize>().unwrap());
        assert_eq!(panic, failing, "{events:?}");
        assert!(
            drops.iter().all(|&count| count == 1),
            "{drops:?} after event {failing:?} of {events:?}"
        );
        events
    };
    let events = run(None);
    assert!(!events.is_empty());
    for failing in 0..events.len() {
        run(Some(failing));
    }
    events
}

#[class(init = |_| event("init Base"))]
#[derive(Clone, Default)]
pub struct Base {
    #[fixed_index(0)]
    pub boxed: Token,
    #[slot(default = token("private"))]
    private: Token,
}

#[class(extends(Base), init = Self::check)]
#[derive(Clone, Default)]
pub struct Leaf {
    pub plain: Token,
    #[slot(default = token("ranged"))]
    #[fixed_index(1..4)]
    pub ranged: Token,
}

impl Leaf {
    fn check(&mut self) -> Result<(), &'static str> {
        event("init Leaf");
        if self.plain().0 == "bad" {
            Err("refused")
        } else {
            Ok(())
        }
    }
}

impl Drop for Base {
    fn drop(&mut self) {
        if let Some(leaf) = self.downcast_ref::<Leaf>() {
            DROPS.with_borrow(|drops| assert_eq!(drops[leaf.plain().1], 0));
        }
        event("Drop Base");
    }
}

impl Drop for Leaf {
    fn drop(&mut self) {
        event("Drop Leaf");
    }
}

fn leaf() -> Obj<Leaf> {
    Leaf::new(token("boxed"), token("plain"))
}

#[test]
fn every_drop_runs_before_any_slot_goes() {
    let expected = [
        "make boxed",
        "make plain",
        "make private",
        "make ranged",
        "init Base",
        "init Leaf",
        "Drop Leaf",
        "Drop Base",
        "drop plain",
        "drop ranged",
        "drop boxed",
        "drop private",
    ];
    assert_eq!(
        survives_every_panic(|| drop(leaf().upcast::<Object>())),
        expected
    );
    assert_eq!(
        survives_every_panic(|| drop(Shared::new(leaf()).upcast::<Base>())),
        expected
    );
    let inline = || Leaf::inline(token("boxed"), token("plain"));
    assert_eq!(survives_every_panic(|| drop(inline())), expected);
    assert_eq!(survives_every_panic(|| drop(Obj::from(inline()))), expected);
}

#[test]
fn a_refused_instance_drops_its_values() {
    survives_every_panic(|| assert!(Leaf::try_new(token("boxed"), token("bad")).is_err()));
    survives_every_panic(|| assert!(Leaf::try_inline(token("boxed"), token("bad")).is_err()));
}

#[test]
fn make_and_default_survive() {
    survives_every_panic(|| {
        drop(make!(Leaf {
            ranged: token("a"),
            plain: token("b"),
            boxed: token("c")
        }))
    });
    survives_every_panic(|| drop(Leaf::default()));
    survives_every_panic(|| drop(Inline::<Leaf>::default()));
}

#[test]
fn a_parent_that_is_built_on_ends_once_as_part_of_the_subclass() {
    let events = survives_every_panic(|| {
        drop(make!(Leaf {
            plain: token("plain"),
            boxed: token("new"),
            ..Base::new(token("old"))
        }));
    });
    assert_eq!(
        events.iter().filter(|event| *event == "Drop Base").count(),
        1
    );
    survives_every_panic(|| drop(make!(inline Leaf { plain: token("new"), ..leaf() })));
    survives_every_panic(|| {
        drop(make!(Base {
            ..leaf().upcast::<Base>()
        }))
    });
}

#[test]
fn cloning_survives() {
    survives_every_panic(|| drop(leaf().upcast::<Base>().clone()));
    survives_every_panic(|| drop(Leaf::inline(token("boxed"), token("plain")).clone()));
}

#[test]
fn writing_survives() {
    survives_every_panic(|| {
        let mut leaf = leaf();
        leaf.set_boxed(token("a"));
        leaf.set_slot("plain", token("b")).unwrap();
        leaf.set_slot_any("boxed", Box::new(token("c"))).unwrap();
        leaf.replace_slot("ranged", token("d")).unwrap();
        leaf.replace_slot_any("boxed", Box::new(token("e")))
            .unwrap();
        assert!(leaf.set_slot("missing", token("f")).is_err());
        assert!(leaf.set_slot_any("plain", Box::new([token("g")])).is_err());
    });
}

#[test]
fn taking_apart_survives() {
    survives_every_panic(|| assert_eq!(Leaf::into_slots(leaf()).plain.0, "plain"));
    survives_every_panic(|| {
        assert_eq!(
            Base::into_slots(leaf().upcast::<Base>()).private.0,
            "private"
        )
    });
}

/// A release build drops the first slots of each class with one function, unless they are displaced.
#[test]
fn unboxed_slots_drop_in_declaration_order_after_any_panic() {
    #[class]
    pub struct First {
        #[slot(default = token("first 1"))]
        pub one: Token,
        #[slot(default)]
        pub number: u8,
        #[slot(default = token("first 2"))]
        pub two: Token,
    }
    #[class]
    pub struct Mixin {
        #[slot(default = token("mixin 1"))]
        pub three: Token,
        #[slot(default = token("mixin 2"))]
        pub four: Token,
    }
    #[class(extends(First, Mixin))]
    pub struct Both {
        #[slot(default = token("both"))]
        pub five: Token,
    }
    let list_drops = |action: fn()| {
        let events = survives_every_panic(action);
        let names = events
            .iter()
            .filter_map(|event| event.strip_prefix("drop "));
        Vec::from_iter(names).join(", ")
    };
    assert_eq!(list_drops(|| drop(First::new())), "first 1, first 2");
    let expected = "both, first 1, first 2, mixin 1, mixin 2";
    assert_eq!(list_drops(|| drop(Both::new())), expected);
    assert_eq!(list_drops(|| drop(make!(shared Both {}))), expected);
}
