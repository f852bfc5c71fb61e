//! Random definitions, redefinitions and uses, checked against a model.

mod model;
mod values;

use std::collections::BTreeMap;

use fastrand::Rng;
use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot, Redefine};

use model::{Classes, Definition, Migration, Slot};
use values::{Heap, Kind, Value, with_type};

/// Makes every class of the test `Clone` and `PartialEq`.
#[class]
#[derive(Debug, Clone, PartialEq)]
pub struct Specimen {
    #[slot(default = Heap::new(77))]
    mark: Heap,
}

fn new_slot<T: Value>(name: &str, default: u8) -> NewSlot<T> {
    NewSlot::new(name)
        .default_with(move || T::new(default))
        .with_clone()
        .with_debug()
        .with_partial_eq()
}

struct World {
    random: Rng,
    classes: Vec<Class>,
    model: Classes,
    instances: Vec<(Obj<Specimen>, model::Instance)>,
    next_index: usize,
}

/// How often each outcome came up, to show that none is out of reach.
type Tally = BTreeMap<&'static str, u32>;

impl World {
    /// Few enough that they clash and come back.
    fn name(&mut self) -> String {
        format!("s{}", self.random.u8(..14))
    }

    fn slot(&mut self) -> Slot {
        let kind = self.random.choice(Kind::ALL).unwrap();
        Slot {
            id: self.random.u64(..),
            kind,
            default: self.random.u8(..),
            is_fixed: false,
        }
    }

    /// Later classes first, which always has a C3 order.
    fn parents(&mut self, class: usize) -> (Vec<usize>, Vec<Class>) {
        let parents = Vec::from_iter(
            (0..class)
                .rev()
                .filter(|_| self.random.u8(..3) == 0)
                .take(2),
        );
        let classes = parents.iter().map(|&parent| self.classes[parent]);
        let classes = classes.chain([Class::of::<Specimen>()]).collect();
        (parents, classes)
    }

    fn define(&mut self) -> &'static str {
        let (parents, classes) = self.parents(self.classes.len());
        let (mut define, mut slots) = (Class::define("Random").parents(classes), BTreeMap::new());
        for _ in 0..self.random.u8(..4) {
            slots.insert(
                self.name(),
                Slot {
                    is_fixed: self.random.u8(..5) == 0,
                    ..self.slot()
                },
            );
        }
        for (name, slot) in &slots {
            let index = self.next_index;
            define = with_type!(slot.kind, T => {
                let new = new_slot::<T>(name, slot.default);
                define.add(if slot.is_fixed { new.fixed_index(index) } else { new })
            });
            self.next_index += usize::from(slot.is_fixed) * self.random.usize(1..3);
        }
        let mut next = self.model.clone();
        next.0.push(Definition { parents, slots });
        match define.commit() {
            Err(error) if error.kind() == ErrorKind::BadInheritance => "no order",
            Err(error) => {
                assert!(
                    next.has_clash() && error.kind() == ErrorKind::SlotClash,
                    "{error}"
                );
                "clash"
            }
            Ok(class) => {
                assert!(!next.has_clash());
                self.classes.push(class);
                self.model = next;
                "defined"
            }
        }
    }

    /// Makes one random edit, to the builder and to `next`. Edits of one commit touch different names.
    fn edit(
        &mut self,
        edit: Redefine,
        class: usize,
        name: String,
        next: &mut Definition,
        migration: &mut Option<Migration>,
    ) -> Redefine {
        let (mut new, to) = (self.slot(), self.name());
        let old = next.slots.get(&name).cloned();
        let sources = Vec::from_iter(
            self.model
                .slots(class)
                .into_iter()
                .map(|(name, slot)| (name.clone(), slot.kind)),
        );
        match (old, self.random.u8(..4)) {
            (Some(old), _) if old.is_fixed => edit,
            (Some(_), 0) => {
                next.slots.remove(&name);
                edit.remove(name)
            }
            (Some(old), 1) if !next.slots.contains_key(&to) && to > name => {
                next.slots.remove(&name);
                next.slots.insert(to.clone(), old);
                edit.rename(name, to)
            }
            (old, 2) if migration.is_none() && !sources.is_empty() => {
                let ((source, kind), more) =
                    (self.random.choice(sources).unwrap(), self.random.u8(..));
                new.id = old
                    .filter(|old| old.kind == new.kind)
                    .map_or(new.id, |old| old.id);
                *migration = Some((new.id, source.clone(), more));
                next.slots.insert(name.clone(), new.clone());
                with_type!(new.kind, T => edit.add(new_slot::<T>(&name, new.default)).migrate(name, move |old| {
                    let number = with_type!(kind, S => old.slot::<S>(&source)?.number());
                    Ok(T::new(number.wrapping_add(more)))
                }))
            }
            (Some(old), _) => {
                next.slots.insert(
                    name.clone(),
                    Slot {
                        default: new.default,
                        ..old
                    },
                );
                with_type!(old.kind, T => edit.default_with(name, move || T::new(new.default)))
            }
            (None, _) => {
                next.slots.insert(name.clone(), new.clone());
                with_type!(new.kind, T => edit.add(new_slot::<T>(&name, new.default)))
            }
        }
    }

    fn redefine(&mut self) -> &'static str {
        let class = self.random.usize(..self.classes.len());
        let (mut edit, mut next, mut migration) =
            (self.classes[class].redefine(), self.model.clone(), None);
        if self.random.u8(..4) == 0 {
            let (parents, classes) = self.parents(class);
            (next.0[class].parents, edit) = (parents, edit.parents(classes));
        }
        // From the last name to the first, so that a rename to a later one is the last edit of both.
        let own = Vec::from_iter(next.0[class].slots.keys().cloned());
        let names = self.random.choice(own).into_iter().chain([self.name()]);
        for name in std::collections::BTreeSet::from_iter(names)
            .into_iter()
            .rev()
        {
            edit = self.edit(edit, class, name, &mut next.0[class], &mut migration);
        }
        let moves_fixed = next.fixed_slots() != self.model.fixed_slots();
        let retypes_moved = self.model.retypes_moved_slot(&next, migration.as_ref());
        match edit.commit().map_err(|error| error.kind()) {
            Err(ErrorKind::BadInheritance)
                if next.0[class].parents != self.model.0[class].parents =>
            {
                "no order"
            }
            Err(ErrorKind::SlotClash) if next.has_clash() => "clash",
            Err(ErrorKind::FixedSlotChanged) if moves_fixed => "fixed slot changed",
            Err(ErrorKind::WrongType) if retypes_moved => "moved slot retyped",
            Err(kind) => panic!("refused with {kind:?}"),
            Ok(_) => {
                assert!(!next.has_clash() && !moves_fixed && !retypes_moved);
                for (_, expected) in &mut self.instances {
                    *expected = self.model.follow(&next, expected, migration.as_ref());
                }
                self.model = next;
                if migration.is_some() {
                    "converted"
                } else {
                    "redefined"
                }
            }
        }
    }

    fn make(&mut self) -> &'static str {
        let class = self.random.usize(..self.classes.len());
        let object = self.classes[class].instantiate().finish_as().unwrap();
        self.instances
            .push((object, self.model.make(class, |_, _| None)));
        "made"
    }

    fn use_instance(&mut self) -> &'static str {
        let (at, other) = (
            self.random.usize(..self.instances.len()),
            self.random.usize(..self.classes.len()),
        );
        let (name, number) = (self.name(), self.random.u8(..));
        let (object, expected) = &mut self.instances[at];
        let slots = self.model.slots(expected.class);
        match (self.random.u8(..12), slots.get(&name)) {
            (0..3, Some(slot)) => {
                let found = with_type!(slot.kind, T => SlotKey::<T>::from_name(&name).get(object).unwrap().number());
                assert_eq!(found, expected.values[&name]);
                "read"
            }
            (3..7, Some(slot)) => {
                let old = with_type!(slot.kind, T => match number % 2 {
                    0 => object.replace_slot(&name, T::new(number)),
                    _ => SlotKey::from_name(&name).replace(object, T::new(number)),
                }.unwrap().number());
                assert_eq!(
                    expected.values.insert(name, slot.kind.holds(number)),
                    Some(old)
                );
                "written"
            }
            (0..7, None) => {
                assert_eq!(
                    object.slot_any(&name).unwrap_err().kind(),
                    ErrorKind::MissingSlot
                );
                "missing"
            }
            (7, _) => {
                let is_a = self.model.ancestors(expected.class).contains(&other);
                assert_eq!(object.is_a(self.classes[other]), is_a);
                let (object, expected) = self.instances.swap_remove(at);
                self.instances
                    .push((object.upcast::<Object>().downcast().unwrap(), expected));
                "cast"
            }
            (8, _) => {
                let copy = (object.clone(), expected.clone());
                assert_eq!(copy.0, *object);
                self.instances.push(copy);
                "cloned"
            }
            (9, _) => {
                Obj::migrate(object).unwrap();
                "migrated"
            }
            (10, _) => {
                let is_retyped = |(name, new): (_, &Slot)| {
                    slots.get(name).is_some_and(|old| old.kind != new.kind)
                };
                let fits = !self.model.slots(other).into_iter().any(is_retyped);
                assert_eq!(Obj::change_class(object, self.classes[other]).is_ok(), fits);
                if !fits {
                    return "class kept";
                }
                *expected = self
                    .model
                    .make(other, |name, _| expected.values.get(name).copied());
                "class changed"
            }
            _ => {
                if number % 2 == 0 {
                    check(&self.model, object, expected);
                }
                self.instances.swap_remove(at);
                "dropped"
            }
        }
    }
}

fn check(model: &Classes, object: &Specimen, expected: &model::Instance) {
    let slots = model.slots(expected.class);
    let found = object.slot_values().map(Result::unwrap).map(|value| {
        let name = value.slot().name().to_owned();
        let number =
            with_type!(slots[&name].kind, T => value.downcast_ref::<T>().unwrap().number());
        (name, number)
    });
    assert_eq!(BTreeMap::from_iter(found), expected.values);
    assert_eq!(object.mark().number(), 77);
}

fn run(seed: u64, tally: &mut Tally) {
    let mut world = World {
        random: Rng::with_seed(seed),
        classes: Vec::new(),
        model: Classes::default(),
        instances: Vec::new(),
        next_index: 0,
    };
    for _ in 0..300 {
        let outcome = match world.random.u8(..20) {
            choice if world.classes.len() <= usize::from(choice == 0) * 6 => world.define(),
            0..5 => world.redefine(),
            choice if choice == 5 || world.instances.is_empty() => world.make(),
            _ => world.use_instance(),
        };
        *tally.entry(outcome).or_default() += 1;
    }
    // Once compacted, an instance holds its `mark`, its present slots and nothing else.
    let mut counted = 0;
    for (object, expected) in &mut world.instances {
        check(&world.model, object, expected);
        Obj::migrate(object).unwrap();
        check(&world.model, object, expected);
        let slots = world.model.slots(expected.class);
        counted += 1 + slots
            .values()
            .filter(|slot| slot.kind != Kind::Byte)
            .count();
    }
    assert_eq!(values::alive(), counted);
    drop(world);
    assert_eq!(values::alive(), 0);
}

#[test]
fn random_programs_agree_with_a_map_and_drop_each_value_once() {
    let mut tally = Tally::new();
    for seed in 0..150 {
        println!("seed {seed}");
        run(seed, &mut tally);
    }
    tally.remove("no order");
    assert!(
        tally.len() == 16 && tally.values().all(|&count| count >= 50),
        "{tally:?}"
    );
}
