//! Functions whose methods are all in one block.

use super::*;

#[class(extends(Body))]
pub struct Wreck {}

sealed! {
    #[generic]
    fn launch(_: &Body, log: &mut Log) -> u32 { log.push("body"); 1 }

    #[method(launch)]
    fn ship(ship: &Ship, log: &mut Log, next: Next) -> u32 { log.push("ship"); BONUS + next.call(ship, log) }

    #[before(launch)]
    fn roll(_: &Rock, log: &mut Log) { log.push("before") }

    #[after(launch)]
    fn report(_: &Body, log: &mut Log) { log.push("after") }

    #[cfg(any())]
    #[around(launch)]
    fn disabled(_: &NoSuchClass) {}

    const BONUS: u32 = 10;

    #[methods]
    impl Body {
        #[generic(combination = sum)]
        fn mass(&self) -> u32 { 100 }
    }

    #[methods]
    impl Ship {
        #[method(Body::mass)]
        fn mass(&self) -> u32 { 20 }

        #[around(launch)]
        fn double(&self, log: &mut Log, next: Next) -> u32 { log.push("around"); 2 * next.call(self, log) }

        #[method(open)]
        fn open(&self) -> bool { true }
    }

    #[cfg(any())]
    #[methods]
    impl Wreck {
        #[generic]
        fn salvage(&self) -> NoSuchType;

        #[method(Body::mass)]
        fn mass(&self) -> u32 { 5 }
    }

    #[cfg(any())]
    #[generic]
    fn either(_: &Body) -> u8 { 0 }

    #[cfg(all())]
    #[generic]
    fn either(_: &Body) -> u8 { 1 }

    #[method(either)]
    fn either_ship(_: &Ship) -> u8 { 2 }

    #[generic(dispatch(a, b))]
    fn collide(a: &Body, b: &Body) -> u8;

    #[method(collide)]
    fn ship_first(a: &Ship, b: &Body, next: Next) -> u8 { 10 + next.call(a, b) }

    #[method(collide)]
    fn rock_last(_: &Body, _: &Rock) -> u8 { 1 }
}

#[generic]
fn open(_: &Body) -> bool;

fn launched(body: Obj<Body>) -> (u32, String, u32) {
    let mut log = Log::new();
    // The first call fills the table, and only the second runs fused code.
    let first = launch(&body, &mut Log::new());
    assert_eq!((launch(&body, &mut log), body.mass()), (first, body.mass()));
    (first, log.join(" "), body.mass())
}

#[test]
fn sealed_methods_combine_as_open_ones_do() {
    assert_eq!(
        launched(Ship::new().upcast()),
        (22, "around ship body after".into(), 120)
    );
    assert_eq!(
        launched(Rock::new().upcast()),
        (1, "before body after".into(), 100)
    );
}

#[test]
fn classes_that_the_block_does_not_know_get_their_methods() {
    #[class(extends(Rock, Ship))]
    struct Hollowed {}
    let defined = subclass("Mined", [Class::of::<Ship>(), Class::of::<Rock>()]);
    let of_both = (22, "around before ship body after".into(), 120);
    assert_eq!(launched(Hollowed::new().upcast()), of_both);
    assert_eq!(launched(body_of(defined)), of_both);
    assert_eq!(
        launched(Fighter::new().upcast()),
        launched(Ship::new().upcast())
    );
}

#[test]
fn cfg_applies_to_functions_methods_and_blocks() {
    assert_eq!(
        (
            either(&Ship::new()),
            either(&Rock::new()),
            Wreck::new().mass()
        ),
        (2, 1, 100)
    );
}

#[test]
fn a_block_may_hold_a_method_of_an_open_function() {
    assert!(open(&Ship::new()));
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn a_sealed_function_fails_as_an_open_one_does() {
    let (ship, rock) = (Ship::new(), Rock::new());
    assert_eq!([collide(&ship, &rock), collide(&ship, &rock)], [11, 11]);
    refusal(
        collide::try_call(&rock, &ship),
        ErrorKind::NoApplicableMethod,
    );
    let message = refusal(collide::try_call(&ship, &ship), ErrorKind::NoNextMethod);
    assert_eq!(panic_message(|| collide(&ship, &ship)), message);
}
