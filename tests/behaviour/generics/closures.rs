//! Methods and classes that come at run time.

use std::sync::{Arc, Mutex, OnceLock, mpsc};

use super::*;

#[test]
fn a_more_specific_method_comes_and_goes_after_calls() {
    #[generic]
    fn kind(_: &Body) -> &'static str {
        "general"
    }
    let ship = Ship::new();
    assert_eq!(kind(&ship), "general");
    let guard = kind::add_primary([Class::of::<Ship>()], |_, _| "specific")
        .unwrap()
        .scoped();
    assert_eq!([kind(&ship), kind(&Rock::new())], ["specific", "general"]);
    drop(guard);
    assert_eq!(kind(&ship), "general");
}

#[test]
fn a_closure_overrides_the_primary_on_its_classes_until_it_is_removed() {
    #[generic(combination = list)]
    fn parts(_: &Body) -> Vec<u8> {
        0
    }
    #[method(parts)]
    fn compiled(_: &Ship) -> u8 {
        1
    }
    let (ship, class) = (Ship::new(), [Class::of::<Ship>()]);
    let [old, middle, new] = [2, 3, 4].map(|n| parts::add_primary(class, move |_| n).unwrap());
    for (removed, left) in [(middle, 4), (new, 2), (old, 1)] {
        parts::remove_method(removed).unwrap();
        assert_eq!(parts(&ship), [left, 0]);
    }
}

#[test]
fn an_unrelated_class_and_a_method_that_is_not_there_are_errors() {
    #[generic]
    fn one(_: &Ship) {}
    #[generic]
    fn other(_: &Ship) {}
    let message = refusal(
        one::add_before([Class::of::<Rock>()], |_| {}),
        ErrorKind::UnrelatedClass,
    );
    assert_eq!(
        message,
        "`one` declares that parameter as `Ship`, and `Rock` is not a subclass of it"
    );

    let class = [Class::of::<Ship>()];
    let (method, _twin) = (
        one::add_before(class, |_| {}).unwrap(),
        other::add_before(class, |_| {}).unwrap(),
    );
    refusal(other::remove_method(method), ErrorKind::MissingMethod);
    assert_eq!(other::explain(class).unwrap().methods().len(), 2);
    let guard = method.scoped();
    one::remove_method(method).unwrap();
    refusal(one::remove_method(method), ErrorKind::MissingMethod);
    drop(guard);
}

#[test]
fn a_call_keeps_the_methods_that_it_started_with() {
    #[generic]
    fn launch(_: &Body, log: &mut Log) {
        log.push("primary");
    }
    static ONCE: OnceLock<fixed_class::MethodId> = OnceLock::new();
    let (class, captured) = ([Class::of::<Ship>()], Arc::new(()));
    let held = Arc::clone(&captured);
    let once = launch::add_before(class, move |_, log| {
        launch::remove_method(*ONCE.get().unwrap()).unwrap();
        launch::add_after(class, |_, log| log.push("after")).unwrap();
        assert_eq!(Arc::strong_count(&held), 2);
        log.push("once");
    });
    ONCE.set(once.unwrap()).unwrap();

    let mut log = Log::new();
    launch(&Ship::new(), &mut log);
    assert_eq!(Arc::strong_count(&captured), 1);
    launch(&Ship::new(), &mut log);
    assert_eq!(log, ["once", "primary", "primary", "after"]);
}

#[test]
fn dropping_a_closures_captures_may_change_the_function() {
    #[generic]
    fn speed(_: &Body) -> u8 {
        1
    }
    let (ship, class) = (Ship::new(), [Class::of::<Ship>()]);
    let inner = speed::add_primary(class, |_, _| 2).unwrap().scoped();
    let outer = speed::add_before(class, move |_| _ = &inner).unwrap();
    assert_eq!(speed(&ship), 2);
    speed::remove_method(outer).unwrap();
    assert_eq!(speed(&ship), 1);
}

#[test]
fn dispatch_follows_a_change_of_parents_and_of_class() {
    #[generic(combination = list)]
    fn traits(_: &Body) -> Vec<&'static str> {
        "body"
    }
    #[method(traits)]
    fn ship(_: &Ship) -> &'static str {
        "ship"
    }
    let [fast, stealthy] = ["Fast", "Stealthy"].map(|name| subclass(name, [Class::of::<Ship>()]));
    traits::add_primary([fast], |_| "fast").unwrap();
    traits::add_primary([stealthy], |_| "stealthy").unwrap();
    let scout = subclass("Scout", [Class::of::<Ship>()]);
    let mut leaf = body_of(subclass("Outrider", [scout]));
    assert_eq!(traits(&leaf), ["ship", "body"]);

    scout.redefine().parents([fast, stealthy]).commit().unwrap();
    assert_eq!(traits(&leaf), ["fast", "stealthy", "ship", "body"]);
    scout.redefine().parents([stealthy, fast]).commit().unwrap();
    assert_eq!(traits(&leaf), ["stealthy", "fast", "ship", "body"]);
    Obj::change_class(&mut leaf, Class::of::<Rock>()).unwrap();
    assert_eq!(traits(&leaf), ["body"]);
}

#[test]
fn the_next_method_takes_an_instance_from_before_or_after_a_redefinition() {
    #[generic]
    fn name_of(body: &Body) -> String {
        body.name().clone()
    }
    let class = subclass("Refitted", [Class::of::<Ship>()]);
    let old = body_of(class);
    name_of::add_around([class], move |_, next| {
        class.redefine().slot("guns", 2).commit().unwrap();
        let new = class.instantiate().set("name", "new".to_owned());
        next.call(&new.finish_as::<Body>().unwrap())
    })
    .unwrap();
    assert_eq!(name_of(&old), "new");
}

#[test]
fn each_of_many_pairs_of_classes_gets_its_own_method() {
    #[generic(dispatch(a, b))]
    fn pair(a: &Body, b: &Body) -> (usize, usize);
    let classes =
        Vec::from_iter((0..20).map(|n| subclass(&format!("Paired{n}"), [Class::of::<Rock>()])));
    let bodies = Vec::from_iter(classes.iter().copied().map(body_of));
    let pairs = || (0..400).map(|n| (n / 20, n % 20));
    for (a, b) in pairs() {
        pair::add_primary([classes[a], classes[b]], move |_, _, _| (a, b)).unwrap();
    }
    for (a, b) in pairs().chain(pairs()) {
        assert_eq!(pair(&bodies[a], &bodies[b]), (a, b));
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn a_watch_sees_each_change_until_it_is_dropped() {
    #[generic]
    fn speed(_: &Body) -> u8 {
        1
    }
    let (class, (sender, seen)) = ([Class::of::<Ship>()], mpsc::channel());
    let _panics = speed::watch(|| panic!("on purpose"));
    let watch = speed::watch(move || sender.send(speed(&Ship::new())).unwrap());
    let method = speed::add_primary(class, |_, _| 2).unwrap();
    speed::remove_method(method).unwrap();
    speed::remove_method(method).unwrap_err();
    drop(watch);
    speed::add_primary(class, |_, _| 3).unwrap();
    assert_eq!(Vec::from_iter(seen), [2, 1]);
}

#[test]
fn a_watch_may_end_itself_and_change_the_methods() {
    #[generic]
    fn speed(_: &Body) -> u8 {
        1
    }
    static WATCH: Mutex<Option<fixed_class::Watch>> = Mutex::new(None);
    let class = [Class::of::<Ship>()];
    *WATCH.lock().unwrap() = Some(speed::watch(move || {
        WATCH.lock().unwrap().take();
        speed::add_around(class, |body, next| 10 * next.call(body)).unwrap();
    }));
    speed::add_primary(class, |_, _| 2).unwrap();
    assert_eq!(speed(&Ship::new()), 20);
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn a_panicking_watch_stops_neither_the_others_nor_the_change() {
    #[generic]
    fn speed(_: &Body) -> u8 {
        1
    }
    let (sender, seen) = std::sync::mpsc::channel();
    let _watches = [
        speed::watch(|| panic!("first")),
        speed::watch(move || sender.send(speed(&Ship::new())).unwrap()),
        speed::watch(|| panic!("last")),
    ];
    let method = speed::add_primary([Class::of::<Ship>()], |_, _| 2).unwrap();
    speed::remove_method(method).unwrap();
    assert_eq!(Vec::from_iter(seen.try_iter()), [2, 1]);
}
