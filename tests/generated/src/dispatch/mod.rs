//! Generic functions against CLOS: every scenario with closures, and the static ones compiled too.

mod closures;
mod scenario;

use std::collections::HashMap;
use std::fmt::Debug;

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind, MethodId};

use scenario::{Method, Scenario, Step, scenarios};

type ClassOf = fn() -> Class;
/// Calls a function, plainly or else by `try_call`, and prints its result.
type Call = fn(&[&Object], bool, &mut String) -> Result<String, Error>;

include!(concat!(env!("OUT_DIR"), "/dispatch.rs"));

/// What a method returns, from its own value and its next method's result.
trait Value: Sized {
    fn of(value: i64, next: Option<Self>) -> Self;
}

impl Value for () {
    fn of(_: i64, _: Option<Self>) {}
}

impl Value for i64 {
    fn of(value: i64, next: Option<Self>) -> Self {
        value + 10 * next.unwrap_or(0)
    }
}

impl Value for bool {
    fn of(value: i64, next: Option<Self>) -> Self {
        (value != 0) ^ next.unwrap_or(false)
    }
}

impl Value for Vec<i64> {
    fn of(value: i64, next: Option<Self>) -> Self {
        [vec![value], next.unwrap_or_default()].concat()
    }
}

fn printed(result: impl Debug) -> String {
    format!("{result:?}").replace(' ', "")
}

/// Checks one call by `try_call` and, unless that fails, by a plain one, which finds the table warm.
fn check(number: usize, call: Call, classes: &[Class], arguments: &[usize], expected: &str) {
    let make = |&class: &usize| classes[class].instantiate().finish_as().unwrap();
    let instances: Vec<Obj<Object>> = arguments.iter().map(make).collect();
    let given = Vec::from_iter(instances.iter().map(|instance| &**instance));
    for is_plain in [false, true] {
        let mut trace = String::new();
        let result = call(&given, is_plain, &mut trace);
        let shown = match result.as_deref().map_err(Error::kind) {
            Ok(result) => result,
            Err(ErrorKind::NoApplicableMethod) => "no_applicable_method",
            Err(ErrorKind::NoPrimaryMethod) => "no_primary_method",
            Err(_) => panic!("scenario {number}: {result:?}"),
        };
        assert_eq!(format!("{trace}={shown}"), expected, "scenario {number}");
        if result.is_err() {
            break;
        }
    }
}

#[test]
fn compiled_methods_agree_with_the_oracle() {
    let scenarios = scenarios();
    let fixed = scenarios.iter().filter(|scenario| scenario.is_static());
    assert_eq!((fixed.count(), COMPILED.len()), (100, 100));
    for &(number, classes, call) in COMPILED {
        let classes = Vec::from_iter(classes.iter().map(|of| of()));
        for step in &scenarios[number].steps {
            let Step::Call(arguments, expected) = step else {
                unreachable!("the scenario is static");
            };
            check(number, call, &classes, arguments, expected);
        }
    }
}

#[test]
fn closures_agree_with_the_oracle() {
    let scenarios = scenarios();
    assert_eq!(scenarios.len(), 200);
    for (number, scenario) in scenarios.iter().enumerate() {
        let mut classes: Vec<Class> = Vec::new();
        for (position, parents) in scenario.classes.iter().enumerate() {
            let class = Class::define(format!("Dispatched{number}x{position}"));
            let class = class.parents(parents.iter().map(|&parent| classes[parent]));
            classes.push(class.commit().unwrap());
        }
        let (add, call) = closures::function_for(scenario);
        let add = |method: &Method| (method.name, add(method.clone(), &classes).unwrap().scoped());
        let mut methods: HashMap<_, _> = scenario.methods.iter().map(add).collect();
        for step in &scenario.steps {
            match step {
                Step::Call(arguments, expected) => {
                    check(number, call, &classes, arguments, expected)
                }
                Step::Add(method) => methods.extend([add(method)]),
                Step::Remove(name) => drop(methods.remove(name).unwrap()),
            }
        }
    }
}
