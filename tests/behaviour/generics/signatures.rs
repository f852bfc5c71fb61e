//! Parameters and results.

use std::fmt::{self, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::*;

#[test]
fn a_call_takes_any_subclass_in_any_owner() {
    #[generic]
    fn rename(body: &mut Body, name: &str) {
        body.name_mut().push_str(name);
    }
    #[generic]
    fn kind(_: &Body) -> &'static str;
    #[method(kind)]
    fn of_ship(_: &Ship) -> &'static str {
        "ship"
    }

    let (mut object, mut inline) = (Fighter::new(), Fighter::inline());
    let (shared, locked) = (Shared::new(Fighter::new()), Mutex::new(Ship::new()));
    rename(&mut object, "a");
    rename(&mut *object, "b");
    rename(&mut inline, "c");
    rename(&mut shared.write(), "d");
    rename(&mut locked.lock().unwrap(), "e");
    assert_eq!(
        [
            object.name(),
            inline.name(),
            shared.read().name(),
            locked.lock().unwrap().name()
        ],
        ["ab", "c", "d", "e"]
    );
    assert_eq!(
        [
            kind(&&object),
            kind(object.upcast_ref::<Body>()),
            kind(&inline),
            kind(&shared.read()),
            kind(&Arc::new(object))
        ],
        ["ship"; 5]
    );
}

#[test]
fn four_parameters_in_any_position_select_from_left_to_right() {
    #[generic(dispatch(d, c, b, a))]
    #[allow(clippy::too_many_arguments)]
    fn meet(
        log: &mut Log,
        a: &Body,
        n: u8,
        b: &mut Body,
        c: &Body,
        s: String,
        d: &mut Body,
        f: f64,
    ) -> String {
        b.set_name(s);
        d.set_name(format!("{}{}", a.name(), c.name()));
        log.push("default");
        format!("{n} {f}")
    }
    #[method(meet)]
    fn last(
        log: &mut Log,
        a: &Body,
        n: u8,
        b: &mut Body,
        c: &Body,
        s: String,
        d: &mut Rock,
        f: f64,
        next: Next,
    ) -> String {
        log.push("last");
        next.call(log, a, n + 1, b, c, s + "!", d, f)
    }
    #[method(meet)]
    fn third(
        log: &mut Log,
        a: &Body,
        n: u8,
        b: &mut Body,
        c: &Ship,
        s: String,
        d: &mut Body,
        f: f64,
        next: Next,
    ) -> String {
        log.push("third");
        next.call(log, a, n, b, c, s, d, f * 2.0)
    }

    let (a, c) = (
        make!(Rock { name: "a".into() }),
        make!(Ship { name: "c".into() }),
    );
    let (mut b, mut d, mut log) = (Ship::new(), Rock::new(), Log::new());
    assert_eq!(
        meet(&mut log, &a, 1, &mut b, &c, "b".into(), &mut d, 0.25),
        "2 0.5"
    );
    assert_eq!([b.name(), d.name()], ["b!", "ac"]);
    // These differ from the first call in only the fourth class, and only the third.
    meet(
        &mut log,
        &a,
        1,
        &mut b,
        &c,
        String::new(),
        &mut Ship::new(),
        0.0,
    );
    meet(&mut log, &a, 1, &mut b, &a, String::new(), &mut d, 0.0);
    assert_eq!(
        log,
        [
            "third", "last", "default", "third", "default", "last", "default"
        ]
    );
}

#[test]
fn an_owned_value_that_is_not_clone_is_handed_on() {
    struct Cargo(Rc<()>);
    #[generic]
    fn load(_: &Body, cargo: Cargo) -> Result<Cargo, String> {
        Ok(cargo)
    }
    #[around(load)]
    fn inspect(body: &Body, cargo: Cargo, next: Next) -> Result<Cargo, String> {
        next.call(body, cargo)
    }
    #[method(load)]
    fn no_hold(_: &Rock, _: Cargo) -> Result<Cargo, String> {
        Err("no hold".into())
    }

    let count = Rc::new(());
    let kept = load(&Ship::new(), Cargo(count.clone())).unwrap();
    assert!(load(&Rock::new(), Cargo(count.clone())).is_err());
    assert_eq!(Rc::strong_count(&kept.0), 2);
}

#[test]
fn before_and_after_methods_get_clones_that_are_all_dropped() {
    #[generic]
    fn hail(_: &Body, mut call: String, log: &mut Vec<String>, _: Rc<()>, code: Vec<u8>) {
        call.push('!');
        log.push(format!("{call} {code:?}"));
    }
    #[before(hail)]
    fn first(_: &Body, mut call: String, log: &mut Vec<String>, _: Rc<()>, _: Vec<u8>) {
        call.push('?');
        log.push(call);
    }
    #[after(hail)]
    fn last(_: &Body, call: String, log: &mut Vec<String>, _: Rc<()>, code: Vec<u8>) {
        log.push(format!("{call} {code:?}"));
    }

    let (mut log, count) = (Vec::new(), Rc::new(()));
    hail(
        &Ship::new(),
        "ahoy".into(),
        &mut log,
        count.clone(),
        vec![7],
    );
    assert_eq!(log, ["ahoy?", "ahoy! [7]", "ahoy [7]"]);
    assert_eq!(Rc::strong_count(&count), 1);
}

#[test]
fn a_result_borrows_from_the_instance_or_another_argument() {
    #[generic]
    fn label(body: &Body) -> &str {
        body.name()
    }
    #[around(label)]
    fn trimmed(ship: &Ship, next: Next) -> &str {
        next.call(ship).trim()
    }
    #[after(label)]
    fn still_readable(ship: &Ship) {
        assert_eq!(ship.name(), " Argo ");
    }
    #[generic]
    fn word<'a>(_: &Body, text: &'a str) -> Option<&'a str> {
        text.split(' ').next()
    }
    #[generic]
    fn label_mut(body: &mut Body) -> &mut String {
        body.name_mut()
    }
    #[before(label_mut)]
    fn pad(ship: &mut Ship) {
        ship.name_mut().push(' ');
    }

    let mut ship = Ship::new();
    label_mut(&mut ship).push_str("Argo ");
    assert_eq!(label(&ship), "Argo");
    let outlives_the_instance = word(&Ship::new(), "two words");
    assert_eq!(outlives_the_instance, Some("two"));
}

#[test]
fn formatters_closures_and_iterators_are_ordinary() {
    #[generic]
    fn show(body: &Body, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(body.name())
    }
    #[after(show)]
    fn mark(_: &Ship, f: &mut fmt::Formatter) {
        f.write_char('!').unwrap();
    }
    struct Shown(Obj<Ship>);
    impl fmt::Display for Shown {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            show(&self.0, f)
        }
    }
    #[generic]
    fn visit(body: &Body, each: &mut dyn FnMut(&str), map: fn(&str) -> &str) {
        each(map(body.name()));
    }
    #[before(visit)]
    fn announce(_: &Ship, each: &mut dyn FnMut(&str), _: fn(&str) -> &str) {
        each("ship ");
    }
    #[generic]
    fn letters(body: &Body) -> Box<dyn Iterator<Item = char> + '_> {
        Box::new(body.name().chars())
    }
    #[method(letters)]
    fn loud(ship: &Ship, next: Next) -> Box<dyn Iterator<Item = char> + '_> {
        Box::new(next.call(ship).flat_map(char::to_uppercase))
    }

    let (ship, mut seen) = (
        make!(Ship {
            name: "Argo ".into()
        }),
        String::new(),
    );
    visit(&ship, &mut |text| seen += text, str::trim);
    assert_eq!(seen, "ship Argo");
    assert_eq!(String::from_iter(letters(&ship)), "ARGO ");
    assert_eq!(Shown(ship).to_string(), "Argo !");
}

#[test]
fn parameters_may_be_patterns_and_results_large() {
    #[generic]
    fn moved(_: &Body, (x, y): (i32, i32), [step]: [i32; 1]) -> [i32; 40] {
        [x + y + step; 40]
    }

    assert_eq!(moved(&Rock::new(), (1, 2), [3]), [6; 40]);
}

#[test]
fn the_next_method_may_be_skipped_repeated_or_given_another_instance_of_the_class() {
    #[generic]
    fn call_sign(body: &Body) -> String {
        body.name().clone()
    }
    #[around(call_sign)]
    fn with_escort(ship: &Ship, next: Next) -> String {
        next.call(ship) + &next.call(&make!(Ship { name: "b".into() }))
    }
    #[around(call_sign)]
    fn silent(_: &Rock) -> String {
        "-".into()
    }
    assert_eq!(call_sign(&make!(Ship { name: "a".into() })), "ab");
    assert_eq!(call_sign(&Rock::new()), "-");
}

#[test]
fn local_and_generic_classes_have_methods() {
    #[class(local)]
    struct Window {
        title: Rc<str>,
    }
    #[class(extends(Body))]
    struct Hold<T> {
        cargo: T,
    }
    #[generic]
    fn describe(_: &Instance) -> String {
        "other".into()
    }
    #[method(describe)]
    fn window(window: &Window) -> String {
        window.title().to_string()
    }
    #[method(describe)]
    fn bytes(hold: &Hold<u8>) -> String {
        hold.cargo().to_string()
    }
    assert_eq!(describe(&Window::new("main".into())), "main");
    assert_eq!(
        [describe(&Hold::new(7_u8)), describe(&Hold::new('x'))],
        ["7", "other"]
    );
}

#[test]
fn an_owned_argument_may_hide_its_lifetime() {
    use std::borrow::Cow;

    #[generic]
    fn hail(_: &Body, text: Cow<str>, log: &mut Vec<String>) {
        log.push(text.into_owned());
    }
    #[before(hail)]
    fn shout(_: &Ship, text: Cow<str>, log: &mut Vec<String>) {
        log.push(text.to_uppercase());
    }
    #[generic(combination = sum)]
    fn measure(_: &Body, text: Cow<str>) -> usize {
        text.len()
    }
    #[method(measure)]
    fn measure_again(_: &Ship, text: Cow<str>) -> usize {
        text.len()
    }
    /// Neither `Clone` nor `Copy`.
    struct Pen<'a>(&'a mut Vec<String>);
    #[generic]
    fn sign(_: &Body, pen: Pen) {
        pen.0.push("signed".into());
    }

    let (ship, text, mut log) = (Ship::new(), String::from("ahoy"), Vec::new());
    hail::add_after([ship.class()], |_, text, log| log.push(format!("{text}!"))).unwrap();
    hail(&ship, text.as_str().into(), &mut log);
    sign(&ship, Pen(&mut log));
    assert_eq!(log, ["AHOY", "ahoy", "ahoy!", "signed"]);
    assert_eq!(measure(&ship, text.as_str().into()), 8);
}

#[test]
fn owned_arguments_and_results_may_hold_named_lifetimes_anywhere() {
    /// A user's blanket trait must not clash with generated code.
    trait Twice: Copy {
        fn repeat(self) -> [Self; 2] {
            [self; 2]
        }
    }
    impl<T: Copy> Twice for T {}
    trait Text<'a>: 'a + ToString {}
    impl Text<'_> for u8 {}

    #[generic]
    fn ask<'a>(_: &Body, source: Box<dyn Fn() -> &'a str + 'a>) -> [&'a str; 2] {
        Twice::repeat(source())
    }
    #[generic]
    fn seven<'a>(_: &'a Body) -> Box<dyn Text<'a>> {
        Box::new(7)
    }
    let (ship, word) = (Ship::new(), String::from("aye"));
    assert_eq!(ask(&ship, Box::new(|| &word)), ["aye"; 2]);
    assert_eq!(seven(&ship).to_string(), "7");
}
