//! Agreement with CLOS, on scenarios whose results come from SBCL.

use std::collections::HashMap;

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind};

use super::slot_names;

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').filter(|&item| item != "-")
}

fn slots(text: &str) -> impl Iterator<Item = (&str, i64)> {
    let pairs = list(text).map(|slot| slot.split_once('=').unwrap());
    pairs.map(|(name, default)| (name, default.parse().unwrap()))
}

fn or_missing<T>(result: Result<T, Error>) -> Option<T> {
    result
        .map_err(|error| assert_eq!(error.kind(), ErrorKind::MissingSlot))
        .ok()
}

#[derive(Default)]
struct World<'a> {
    classes: HashMap<&'a str, Class>,
    instances: HashMap<&'a str, Obj<Object>>,
}

impl<'a> World<'a> {
    /// Whether the step gives the result that is written in it.
    fn agrees(&mut self, step: &'a str) -> Result<bool, Error> {
        let Self { classes, instances } = self;
        match Vec::from_iter(step.split(' '))[..] {
            ["class", name, parents, own] => {
                let define = Class::define(name).parents(list(parents).map(|name| classes[name]));
                let define =
                    slots(own).fold(define, |define, (name, default)| define.slot(name, default));
                classes.insert(name, define.commit()?);
            }
            ["redefine", name, parents, own] => {
                let class = classes[name];
                let mut edit = class
                    .redefine()
                    .parents(list(parents).map(|name| classes[name]));
                for slot in class.slots() {
                    if slot.owner() == class && slots(own).all(|(name, _)| name != slot.name()) {
                        edit = edit.remove(slot.name());
                    }
                }
                slots(own)
                    .fold(edit, |edit, (name, default)| edit.slot(name, default))
                    .commit()?;
            }
            ["make", instance, class] => _ = instances.insert(instance, classes[class].make()?),
            ["change_class", instance, class] => {
                Obj::change_class(instances.get_mut(instance).unwrap(), classes[class])?;
            }
            ["get", instance, slot, result] => {
                return Ok(or_missing(instances[instance].slot::<i64>(slot).copied())
                    == result.parse().ok());
            }
            ["set", instance, slot, value, ref error @ ..] => {
                let instance = instances.get_mut(instance).unwrap();
                let outcome = instance.set_slot(slot, value.parse::<i64>().unwrap());
                return Ok(or_missing(outcome).is_some() == error.is_empty());
            }
            ["slots", instance, result] => {
                let mut names = slot_names(instances[instance].class());
                names.sort_unstable();
                return Ok(list(result).eq(names));
            }
            ["is_a", instance, class, result] => {
                return Ok(instances[instance].is_a(classes[class]).to_string() == result);
            }
            _ => panic!("unknown step `{step}`"),
        }
        Ok(true)
    }
}

fn run_all(after_each_step: impl Fn(&mut Obj<Object>)) {
    let text = include_str!("clos_scenarios.txt").replace('\r', "");
    let scenarios = Vec::from_iter(text.split("\n\n").skip(1));
    assert_eq!(scenarios.len(), 200);
    for (number, scenario) in scenarios.iter().enumerate() {
        let mut world = World::default();
        for step in scenario.lines() {
            let outcome = world.agrees(step);
            assert!(
                matches!(outcome, Ok(true)),
                "scenario {number}, `{step}`: {outcome:?}"
            );
            world.instances.values_mut().for_each(&after_each_step);
        }
    }
}

#[test]
fn instances_that_catch_up_lazily_agree_with_sbcl() {
    run_all(|_| ());
}

#[test]
fn instances_that_are_migrated_at_once_agree_with_sbcl() {
    run_all(|instance| Obj::migrate(instance).unwrap());
}
