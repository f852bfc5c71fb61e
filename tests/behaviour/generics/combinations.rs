//! The order of methods, and the ways to fold their results.

use fixed_class::combination::Combination;

use super::*;

macro_rules! combined {
    ($($name:ident: $item:ty => $output:ty, [$fighter:expr, $ship:expr, $body:expr], $result:expr, $ran:literal;)*) => {$(
        #[test]
        fn $name() {
            #[generic(combination = $name)]
            fn fold(_: &Body, log: &mut Log) -> $output { log.push("body"); $body }
            #[method(fold)]
            fn ship(_: &Ship, log: &mut Log) -> $item { log.push("ship"); $ship }
            #[method(fold)]
            fn fighter(_: &Fighter, log: &mut Log) -> $item { log.push("fighter"); $fighter }
            #[around(fold)]
            fn outer(body: &Body, log: &mut Log, next: Next) -> $output { log.push("around"); next.call(body, log) }

            let mut log = Log::new();
            assert_eq!(fold(&Fighter::new(), &mut log), $result);
            assert_eq!(log, ["around", "fighter", "ship", "body"][..=$ran]);
        }
    )*};
}

combined! {
    sum: f64 => f64, [0.5, 2.0, 4.0], 6.5, 3;
    min: f64 => f64, [3.0, 1.0, 2.0], 1.0, 3;
    max: &'static str => &'static str, ["a", "c", "b"], "c", 3;
    and: bool => bool, [true, false, true], false, 2;
    or: bool => bool, [false, true, false], true, 2;
    list: char => Vec<char>, ['f', 's', 'b'], ['f', 's', 'b'], 3;
    append: Vec<u8> => Vec<u8>, [vec![1, 2], vec![], vec![3]], [1, 2, 3], 3;
    progn: u8 => u8, [1, 2, 3], 3, 3;
    standard: u8 => u8, [1, 2, 3], 1, 1;
}

#[test]
fn collected_results_may_borrow_and_owned_arguments_are_cloned() {
    #[generic(combination = list)]
    fn names(body: &Body) -> Vec<&str> {
        body.name()
    }
    #[method(names)]
    fn initial(ship: &Ship) -> &str {
        &ship.name()[..1]
    }
    #[generic(combination = append)]
    fn echo(_: &Body, text: String) -> String {
        text
    }
    #[method(echo)]
    fn loudly(_: &Ship, text: String) -> String {
        text + "! "
    }
    let ship = make!(Ship {
        name: "Argo".into()
    });
    assert_eq!(names(&ship), ["A", "Argo"]);
    assert_eq!(echo(&ship, "ho".into()), "ho! ho");
}

#[test]
fn a_users_combination_runs_only_the_methods_that_it_asks_for() {
    struct UntilError;
    impl<T, E> Combination<Result<Vec<T>, E>> for UntilError {
        type Item = Result<T, E>;
        fn combine(results: impl Iterator<Item = Self::Item>) -> Result<Vec<T>, E> {
            results.collect()
        }
    }
    #[generic(combination = UntilError)]
    fn inspect(body: &mut Body) -> Result<Vec<u8>, String> {
        body.set_name("passed".into());
        Ok(1)
    }
    #[method(inspect)]
    fn hull(_: &mut Ship) -> Result<u8, String> {
        Ok(2)
    }
    #[method(inspect)]
    fn guns(_: &mut Fighter) -> Result<u8, String> {
        Err("armed".into())
    }
    let (mut ship, mut fighter) = (Ship::new(), Fighter::new());
    assert_eq!(
        (inspect(&mut ship), inspect(&mut fighter)),
        (Ok(vec![2, 1]), Err("armed".into()))
    );
    assert_eq!([ship.name(), fighter.name()], ["passed", ""]);
}

#[generic]
fn dock(_: &Body, log: &mut Log) {
    log.push("primary");
}

macro_rules! logging {
    ($($role:ident $name:ident $text:literal)*) => {$(
        #[$role(dock)]
        fn $name(_: &Ship, log: &mut Log) { log.push($text) }
    )*};
}

mod zulu {
    use super::*;
    logging!(before one "before zulu" after two "after zulu");
}

mod alpha {
    use super::*;
    logging!(before written_first "before alpha 1");
    logging!(before and_second "before alpha 2" after three "after alpha");
}

#[test]
fn equal_methods_run_newest_closure_first_and_then_by_module_and_line() {
    let ship = [Class::of::<Ship>()];
    dock::add_before(ship, |_, log| log.push("before old")).unwrap();
    dock::add_before(ship, |_, log| log.push("before new")).unwrap();
    dock::add_after(ship, |_, log| log.push("after closure")).unwrap();
    let mut log = Log::new();
    dock(&Ship::new(), &mut log);
    assert_eq!(
        log.join(", "),
        "before new, before old, before alpha 1, before alpha 2, before zulu, primary, after zulu, after alpha, after closure"
    );
}

#[test]
fn the_default_body_comes_after_a_primary_on_its_own_class() {
    #[generic]
    fn size(_: &Body) -> u32 {
        1
    }
    #[method(size)]
    fn more(body: &Body, next: Next) -> u32 {
        10 + next.call(body)
    }
    assert_eq!(size(&Rock::new()), 11);
    size::add_primary([Class::of::<Body>()], |body, next| 20 + next.call(body)).unwrap();
    assert_eq!(size(&Rock::new()), 21);
}
