//! `bind`.

use fixed_class::Bound;

use super::*;

#[test]
fn a_bound_method_follows_method_changes_across_table_growth() {
    #[generic]
    fn speed(_: &Body, wind: u32) -> u32 {
        wind
    }
    let ship = Ship::new();
    let mut bound: Bound<'_, speed> = speed::bind(&ship);
    for round in 0..40 {
        assert_eq!([bound.call(1), bound.call(2), bound.call(3)], [1, 2, 3]);
        speed(
            &body_of(subclass(&format!("Filler{round}"), [Class::of::<Rock>()])),
            0,
        );
        let method = speed::add_primary([ship.class()], move |_, wind, _| round + wind + 1);
        assert_eq!([bound.call(0), bound.call(1)], [round + 1, round + 2]);
        speed::remove_method(method.unwrap()).unwrap();
    }
}

#[test]
fn a_bound_method_follows_a_redefinition() {
    #[generic]
    fn guns(body: &Body) -> u8 {
        body.slot("guns").copied().unwrap_or(0)
    }
    let [class, doubled] = ["Sloop", "Doubled"].map(|name| subclass(name, [Class::of::<Ship>()]));
    guns::add_around([doubled], |body, next| 2 * next.call(body)).unwrap();
    let body = body_of(class);
    let mut bound = guns::bind(&body);
    assert_eq!([bound.call(), bound.call(), bound.call()], [0; 3]);
    class.redefine().slot("guns", 3_u8).commit().unwrap();
    assert_eq!(bound.call(), 3);
    class.redefine().parents([doubled]).commit().unwrap();
    assert_eq!(bound.call(), 6);
}

#[test]
fn a_bound_method_without_a_method_panics_and_recovers() {
    #[generic]
    fn speed(_: &Body) -> u8;
    let ship = Ship::new();
    let mut bound = speed::bind(&ship);
    assert!(panic_message(|| bound.call()).starts_with("no applicable method for `speed(Ship)`"));
    speed::add_primary([ship.class()], |_, _| 1).unwrap();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(move || bound.call()).join().unwrap()),
        1
    );
}

#[test]
fn results_borrow_from_the_bound_instance() {
    #[generic(dispatch(body))]
    fn spell(letter: char, body: &mut Body) -> &mut String {
        body.name_mut().push(letter);
        body.name_mut()
    }
    #[generic]
    fn label(body: &Body) -> &str {
        body.name()
    }
    let mut ship = Ship::new();
    let mut bound = spell::bind(&mut ship);
    for letter in ['a', 'b', 'c'] {
        bound.call(letter).push('-');
    }
    assert_eq!(bound.instance().name(), "a-b-c-");
    let outlives_the_binding = label::bind(&ship).call();
    assert_eq!(outlives_the_binding, "a-b-c-");
}
