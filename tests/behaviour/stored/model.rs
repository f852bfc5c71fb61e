//! Seeded redefinitions, compared with a model: live instances, `make!` on a base, and files that
//! were saved at every earlier step.

use std::any::Any;
use std::collections::BTreeMap;

use fastrand::Rng;
use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind, Redefine, SlotValue, explain};
use serde::{Deserialize, Serialize};

#[class]
#[derive(Clone, Serialize, Deserialize)]
pub struct Parent<const SEED: u64> {
    pub a: i64,
    pub b: i64,
}

#[class(extends(Parent<SEED>))]
#[derive(Clone, Serialize, Deserialize)]
pub struct Child<const SEED: u64> {
    pub c: i64,
    pub d: i64,
}

const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];
/// The slots that `make!` gives, and the number that it gives them.
const GIVEN_NAMES: [&str; 2] = ["a", "d"];
const GIVEN_NUMBER: u16 = 500;
const COMMIT_COUNT: usize = 30;

/// Each slot holds a number below 1,000, in one of these types.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Kind {
    I64,
    I32,
    U32,
    Text,
}

macro_rules! with_converter {
    ($kind:expr, |$convert:ident| $body:expr) => {
        match $kind {
            Kind::I64 => with_converter!(@ $convert = i64::from, $body),
            Kind::I32 => with_converter!(@ $convert = i32::from, $body),
            Kind::U32 => with_converter!(@ $convert = u32::from, $body),
            Kind::Text => with_converter!(@ $convert = |number: u16| number.to_string(), $body),
        }
    };
    (@ $convert:ident = $function:expr, $body:expr) => {{
        let $convert = $function;
        $body
    }};
}

/// `make!` can pass an empty string to a migration, which must not panic on a target that aborts.
fn read_number(value: SlotValue<'_>) -> Result<u16, Error> {
    let number = format!("{value:?}").trim_matches('"').parse::<u16>();
    number.map_err(Error::custom)
}

fn migrate_number(number: u16) -> u16 {
    (3 * number + 1) % 1000
}

type Numbers = BTreeMap<&'static str, u16>;

fn read_numbers(instance: &Instance) -> Numbers {
    let values = instance.slot_values().map(Result::unwrap);
    Numbers::from_iter(values.map(|value| (value.slot().name(), read_number(value).unwrap())))
}

#[derive(Clone, Copy, Debug)]
struct ModelSlot {
    /// 0 for the parent and 1 for the child.
    owner: usize,
    kind: Kind,
    /// The number that follows from the given ones alone, if the slot descends from one of them.
    given_number: Option<u16>,
    /// The slot is a copy of another, or has a given slot's name and type, so `make!` may take
    /// its value from either source.
    has_two_sources: bool,
}

/// What one commit does to the value of one slot.
#[derive(Clone, Copy, Debug)]
enum Source {
    Kept(&'static str),
    Migrated(&'static str),
    Default(u16),
}

struct Model {
    random: Rng,
    classes: [Class; 2],
    slots: BTreeMap<&'static str, ModelSlot>,
}

impl Model {
    /// Commits a random edit, and returns the source of each slot that it leaves.
    fn commit_edit(&mut self) -> BTreeMap<&'static str, Source> {
        let random = &mut self.random;
        let (&name, &slot) = random.choice(&self.slots).unwrap();
        let free_names =
            Vec::from_iter(NAMES.into_iter().filter(|it| !self.slots.contains_key(it)));
        let kind = random
            .choice([Kind::I64, Kind::I32, Kind::U32, Kind::Text])
            .unwrap();
        let (default, other_owner) = (random.u16(..1000), random.usize(..2));
        let mut sources = BTreeMap::from_iter(self.slots.keys().map(|&it| (it, Source::Kept(it))));
        let mut slots = self.slots.clone();
        let mut edit = self.classes[slot.owner].redefine();

        let mut remove = |edit: Redefine| {
            sources.remove(name);
            slots.remove(name);
            edit.remove(name)
        };
        // The name, owner, type and source of each slot to declare.
        let mut declared = Vec::new();
        let migrated = Source::Migrated(name);
        match (random.usize(..10), random.choice(free_names)) {
            (0, Some(free)) => declared.push((free, other_owner, kind, Source::Default(default))),
            (1, _) if self.slots.len() > 2 => edit = remove(edit),
            (choice @ (2 | 3), Some(free)) => {
                edit = edit.rename(name, free);
                sources.remove(name);
                slots.remove(name);
                sources.insert(free, Source::Kept(name));
                slots.insert(free, slot);
                let reused = (name, other_owner, kind, Source::Default(default));
                declared.extend((choice == 3).then_some(reused));
            }
            (4, Some(free)) => {
                edit = remove(edit);
                declared.push((free, slot.owner, kind, migrated));
            }
            (5, Some(free)) => declared.push((free, slot.owner, kind, migrated)),
            (6, _) => {
                edit = remove(edit);
                declared.push((name, slot.owner, kind, Source::Default(default)));
            }
            (7 | 8, _) => {
                edit = remove(edit);
                declared.push((name, 1 - slot.owner, slot.kind, Source::Kept(name)));
            }
            _ => declared.push((name, slot.owner, kind, migrated)),
        }

        for (new_name, owner, kind, source) in declared {
            edit = edit.and(self.classes[owner].redefine());
            edit = with_converter!(kind, |convert| {
                let edit = edit.slot(new_name, convert(default));
                match source {
                    Source::Migrated(input) => edit.migrate(new_name, move |old| {
                        Ok(convert(migrate_number(read_number(
                            old.slot_value(input)?,
                        )?)))
                    }),
                    _ => edit,
                }
            });
            let is_copy = new_name != name && slots.contains_key(name);
            let (given_number, has_two_sources) = match source {
                Source::Kept(_) => (slot.given_number, slot.has_two_sources),
                Source::Migrated(_) => (
                    slot.given_number.map(migrate_number),
                    slot.has_two_sources || is_copy,
                ),
                Source::Default(_) => (None, false),
            };
            let is_revived = kind == Kind::I64 && GIVEN_NAMES.contains(&new_name);
            let new_slot = ModelSlot {
                owner,
                kind,
                given_number,
                has_two_sources: has_two_sources || is_revived && given_number.is_none(),
            };
            slots.insert(new_name, new_slot);
            sources.insert(new_name, source);
        }
        match edit.commit() {
            Ok(_) => self.slots = slots,
            // A compiled slot cannot take over the value of another compiled slot.
            Err(error) if error.kind() == ErrorKind::SlotClash => {
                assert!(
                    error.to_string().contains("another compiled slot"),
                    "{error}"
                );
                return self.commit_edit();
            }
            Err(error) => panic!("{error}"),
        }
        sources
    }

    fn write_random_slot(&mut self, instance: &mut Instance, numbers: &mut Numbers) {
        let (&name, slot) = self.random.choice(&self.slots).unwrap();
        let number = self.random.u16(..1000);
        let value = with_converter!(slot.kind, |convert| Box::new(convert(number))
            as Box<dyn Any>);
        instance.set_slot_any(name, value).unwrap();
        numbers.insert(name, number);
    }

    fn check_made_on_base(&self, made: Result<Obj<Object>, Error>, base: &Numbers) {
        let made = match made {
            Ok(made) => read_numbers(&made),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::MissingValue, "{error}");
                return assert!(self.slots.values().any(|slot| slot.has_two_sources));
            }
        };
        for (name, slot) in self.slots.iter().filter(|(_, slot)| !slot.has_two_sources) {
            assert_eq!(
                made[name],
                slot.given_number.unwrap_or(base[name]),
                "{name}"
            );
        }
    }
}

fn apply_sources(sources: &BTreeMap<&'static str, Source>, old: &Numbers) -> Numbers {
    let get_number = |source| match source {
        Source::Kept(name) => old[name],
        Source::Migrated(name) => migrate_number(old[name]),
        Source::Default(number) => number,
    };
    Numbers::from_iter(
        sources
            .iter()
            .map(|(&name, &source)| (name, get_number(source))),
    )
}

type MakeOnBase = fn(&Instance) -> Result<Obj<Object>, Error>;

fn run_model(seed: u64, classes: [Class; 2], mut instance: Obj<Object>, make_on_base: MakeOnBase) {
    let slots = NAMES[..4].iter().enumerate().map(|(index, &name)| {
        let slot = ModelSlot {
            owner: index / 2,
            kind: Kind::I64,
            given_number: GIVEN_NAMES.contains(&name).then_some(GIVEN_NUMBER),
            has_two_sources: false,
        };
        (name, slot)
    });
    let mut model = Model {
        random: Rng::with_seed(seed),
        classes,
        slots: slots.collect(),
    };
    let mut numbers = read_numbers(&instance);
    let mut files = Vec::new();
    for commit_index in 0..COMMIT_COUNT {
        let json = serde_json::to_string(&instance).unwrap();
        files.push((
            json,
            postcard::to_stdvec(&instance).unwrap(),
            numbers.clone(),
        ));

        let sources = model.commit_edit();
        numbers = apply_sources(&sources, &numbers);
        println!("seed {seed}, commit {commit_index}: {sources:?}");
        if model.random.bool() {
            Obj::migrate(&mut instance).unwrap();
        }
        model.write_random_slot(&mut instance, &mut numbers);
        assert_eq!(read_numbers(&instance), numbers);
        model.check_made_on_base(make_on_base(&instance), &numbers);

        for (json, bytes, expected) in &mut files {
            *expected = apply_sources(&sources, expected);
            let sorted = serde_json::from_str(json).unwrap();
            let loaded: [Obj<Object>; 3] = [
                serde_json::from_str(json).unwrap(),
                serde_json::from_value(sorted).unwrap(),
                explain(|| postcard::from_bytes(bytes)).unwrap(),
            ];
            for loaded in loaded {
                assert_eq!(read_numbers(&loaded), *expected, "{json}");
            }
        }
    }
}

fn run_seed<const SEED: u64>() {
    let classes = [Class::of::<Parent<SEED>>(), Class::of::<Child<SEED>>()];
    run_model(
        SEED,
        classes,
        Child::<SEED>::new(1, 2, 3, 4).upcast(),
        |base| {
            let base = base.downcast_ref::<Child<SEED>>().unwrap().to_owned();
            let (a, d) = (GIVEN_NUMBER.into(), GIVEN_NUMBER.into());
            try_make!(Child::<SEED> { a, d, ..base }).map(Obj::upcast)
        },
    );
}

#[test]
fn loaded_and_made_instances_match_model() {
    macro_rules! run_seeds {
        ($($seed:literal)*) => { $(run_seed::<$seed>();)* };
    }
    run_seeds!(1 2 3 4 5 6 7 8 9 10 11 12);
}
