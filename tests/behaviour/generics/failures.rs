//! Calls that cannot be made, and methods that panic.

use std::rc::Rc;

use super::*;

#[generic(dispatch(a, b))]
fn collide(a: &Body, b: &Body, cargo: Rc<()>) -> u8;

#[method(collide)]
fn two_ships(_: &Ship, _: &Ship, _: Rc<()>) -> u8 {
    1
}

#[before(collide)]
fn brace(_: &Ship, _: &Rock, _: Rc<()>) {
    unreachable!("no method runs without a primary one");
}

#[method(collide)]
fn one_twin(_: &Fighter, _: &Ship, _: Rc<()>) -> u8 {
    2
}

#[method(collide)]
fn other_twin(_: &Fighter, _: &Ship, _: Rc<()>) -> u8 {
    3
}

#[method(collide)]
fn pass_on(a: &Rock, b: &Ship, cargo: Rc<()>, next: Next) -> u8 {
    next.call(a, b, cargo)
}

/// Checks that both kinds of call say the same, and drop the owned argument.
#[track_caller]
fn failure(a: Obj<Body>, b: Obj<Body>, kind: ErrorKind, parts: &[&str]) {
    let cargo = Rc::new(());
    let message = refusal(collide::try_call(&a, &b, cargo.clone()), kind);
    assert_eq!(panic_message(|| collide(&a, &b, cargo.clone())), message);
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert_eq!(Rc::strong_count(&cargo), 1);
    assert_eq!(
        collide::try_call(&Ship::new(), &Ship::new(), cargo).unwrap(),
        1
    );
}

#[test]
fn no_applicable_method_names_the_call_and_the_candidates() {
    let parts = [
        "no applicable method for `collide(Rock, Rock)`",
        "two_ships(Ship, Ship) at ",
        "failures.rs:",
    ];
    failure(
        Rock::new().upcast(),
        Rock::new().upcast(),
        ErrorKind::NoApplicableMethod,
        &parts,
    );
}

#[test]
fn no_primary_method_runs_nothing() {
    let parts = [
        "no primary method for `collide(Ship, Rock)`",
        "before  brace(Ship, Rock)",
    ];
    failure(
        Ship::new().upcast(),
        Rock::new().upcast(),
        ErrorKind::NoPrimaryMethod,
        &parts,
    );
}

#[test]
fn two_compiled_primaries_are_both_named() {
    let parts = ["`collide(Fighter, Ship)`", "one_twin", "other_twin"];
    failure(
        Fighter::new().upcast(),
        Ship::new().upcast(),
        ErrorKind::DuplicateMethod,
        &parts,
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn no_next_method_lists_the_methods() {
    let parts = [
        "no next method for `collide(Rock, Ship)`",
        "pass_on(Rock, Ship)",
    ];
    failure(
        Rock::new().upcast(),
        Ship::new().upcast(),
        ErrorKind::NoNextMethod,
        &parts,
    );
}

#[test]
fn a_long_list_of_candidates_is_cut_short() {
    #[generic]
    fn crowded(_: &Body);
    for _ in 0..25 {
        crowded::add_before([Class::of::<Ship>()], |_| {}).unwrap();
    }
    let message = refusal(
        crowded::try_call(&Rock::new()),
        ErrorKind::NoApplicableMethod,
    );
    assert_eq!(
        (message.lines().count(), message.lines().last()),
        (22, Some("  and 5 more"))
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn try_call_catches_neither_a_methods_panic_nor_the_failure_of_a_call_within() {
    #[generic]
    fn relay(body: &Body, depth: u8);
    #[method(relay)]
    fn inner(body: &Body, depth: u8, next: Next) {
        match depth {
            0 => next.call(body, 0),
            1 => relay(body, 0),
            _ => panic!("on purpose"),
        }
    }
    let rock = Rock::new();
    refusal(relay::try_call(&rock, 0), ErrorKind::NoNextMethod);
    assert!(panic_message(|| relay::try_call(&rock, 1)).starts_with("no next method"));
    assert_eq!(panic_message(|| relay::try_call(&rock, 2)), "on purpose");
}

#[test]
fn the_next_method_refuses_an_instance_of_another_class() {
    #[generic]
    fn swap(_: &Body) {}
    #[around(swap)]
    fn substitute(_: &Ship, next: Next) {
        next.call(&Rock::new());
    }
    assert_eq!(
        panic_message(|| swap(&Ship::new())),
        "the next method of `swap(Ship)` was called with other classes: (Rock)"
    );
}

#[test]
fn a_panicking_method_skips_the_rest_and_leaves_the_function_usable() {
    #[generic]
    fn burn(_: &Body, fuel: u8, log: &mut Log) {
        assert!(fuel > 0, "no fuel");
        log.push("burn");
    }
    let after = burn::add_after([Class::of::<Ship>()], |_, _, log| log.push("after")).unwrap();
    let (ship, mut log) = (Ship::new(), Log::new());
    assert_eq!(panic_message(|| burn(&ship, 0, &mut log)), "no fuel");
    burn(&ship, 1, &mut log);
    burn::remove_method(after).unwrap();
    burn(&ship, 1, &mut log);
    assert_eq!(log, ["burn", "after", "burn"]);
}
