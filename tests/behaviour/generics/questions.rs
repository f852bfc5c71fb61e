//! `explain` and `check`.

use super::*;

#[test]
fn explain_lists_the_methods_in_running_order_with_their_places() {
    const LINE: u32 = line!();
    #[generic]
    fn launch(_: &Body) {}
    #[after(launch)]
    fn cheer(_: &Ship) {}
    #[after(launch)]
    fn report(_: &Body) {}
    #[methods]
    impl Ship {
        #[before(launch)]
        fn fuel(&self) {}
    }
    launch::add_around([Class::of::<Fighter>()], |_, _| {}).unwrap();

    let expected = [
        ("around  (closure)(Fighter)", 12),
        ("before  fuel(Ship)", 10),
        ("primary launch(Body)", 2),
        ("after   report(Body)", 6),
        ("after   cheer(Ship)", 4),
    ];
    let expected =
        expected.map(|(method, line)| format!("{method} at {}:{}", file!(), LINE + line));
    assert_eq!(
        launch::explain([Class::of::<Fighter>()])
            .unwrap()
            .to_string(),
        expected.join("\n")
    );
    refusal(
        launch::explain([Class::of::<Armed>()]),
        ErrorKind::UnrelatedClass,
    );
}

#[test]
fn check_lists_the_concrete_classes_without_one_primary() {
    #[class(abstract)]
    struct Token {}
    #[class(extends(Token))]
    struct Number {}
    #[class(extends(Token))]
    struct Word {}
    #[generic]
    fn print(_: &Token);
    #[method(print)]
    fn print_number(_: &Number) {}
    #[before(print)]
    fn indent(_: &Token) {}
    #[generic(dispatch(a, b))]
    fn join(a: &Token, b: &Token);
    #[method(join)]
    fn number_first(_: &Number, _: &Token) {}
    #[method(join)]
    fn number_last(_: &Token, _: &Number) {}
    #[generic]
    fn parse(_: &Token) {}
    #[method(parse)]
    fn once(_: &Number) {}
    #[method(parse)]
    fn twice(_: &Number) {}

    let (number, word) = (Class::of::<Number>(), Class::of::<Word>());
    assert_eq!(
        (print::check(), join::check(), parse::check()),
        (vec![[word]], vec![[word, word]], vec![[number]])
    );
    refusal(print::explain([word]), ErrorKind::NoPrimaryMethod);

    let symbol = subclass("Symbol", [Class::of::<Token>()]);
    print::add_primary([word], |_, _| {}).unwrap();
    parse::add_primary([number], |_, _| {}).unwrap();
    assert_eq!(
        (print::check(), join::check().len(), parse::check()),
        (vec![[symbol]], 4, vec![])
    );
}

#[test]
fn explain_leaves_out_the_primaries_that_cannot_be_reached() {
    #[generic]
    fn launch(_: &Body) {}
    #[method(launch)]
    fn takes_no_next(_: &Ship) {}
    #[method(launch)]
    fn takes_next(_: &Fighter, _: Next) {}
    #[after(launch)]
    fn report(_: &Body) {}
    #[generic(combination = progn)]
    fn inspect(_: &Body) {}
    #[method(inspect)]
    fn hull(_: &Ship) {}

    let fighter = [Class::of::<Fighter>()];
    let names = [launch::explain(fighter), inspect::explain(fighter)]
        .map(|it| Vec::from_iter(it.unwrap().methods().iter().map(|method| method.name)).join(" "));
    assert_eq!(names, ["takes_next takes_no_next report", "hull inspect"]);
}
