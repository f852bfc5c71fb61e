//! Seeded runs of every operation, against a map.

use std::collections::BTreeMap;

use fastrand::Rng;
use fixed_class::prelude::*;
use fixed_class::{Error, Key, Pool};

use super::{Census, Token};

#[class]
#[derive(Clone)]
pub struct Item {
    pub value: u64,
    pub token: Token,
}

#[class(extends(Item))]
#[derive(Clone)]
pub struct Boxed {
    #[fixed_index(0)]
    pub boxed: Token,
}

struct Run {
    random: Rng,
    census: Census,
    /// Its instances have one more token, under a name that keeps changing.
    changing: Class,
    version: u32,
    pool: Pool<Item>,
    /// Each instance's class and value.
    model: BTreeMap<Key<Item>, (Class, u64)>,
    /// Every key that was ever given out.
    keys: Vec<Key<Item>>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let census = Census::new();
        let class = Class::define(format!("Changing{seed}")).parents([Class::of::<Item>()]);
        Self {
            random: Rng::with_seed(seed),
            census,
            changing: class
                .slot_with("extra0", move || census.token(false))
                .commit()
                .unwrap(),
            version: 0,
            pool: Pool::new(),
            model: BTreeMap::new(),
            keys: vec![Key::null()],
        }
    }

    /// Mostly a recent one, which is likelier to be live.
    fn any_key(&mut self) -> Key<Item> {
        let recent = self.keys.len().saturating_sub(self.random.usize(1..100));
        self.keys[self.random.usize(recent..self.keys.len())]
    }

    fn insert(&mut self) {
        let (value, census) = (self.random.u64(..), self.census);
        let token = census.token(false);
        let key = match self.random.u8(..3) {
            0 => self.pool.insert(Item::inline(value, token)),
            1 => self
                .pool
                .insert(Boxed::inline(value, token, census.token(false)))
                .upcast(),
            _ => {
                let draft = self
                    .changing
                    .instantiate()
                    .set("value", value)
                    .set("token", token);
                self.pool.insert(draft.finish_as::<Item>().unwrap())
            }
        };
        assert!(!self.keys.contains(&key), "{key:?} was given out twice");
        self.keys.push(key);
        self.model.insert(key, (self.pool[key].class(), value));
    }

    /// Swaps the extra token for a new one, whose migration fails at first for some instances.
    fn redefine(&mut self) {
        let (old, census) = (format!("extra{}", self.version), self.census);
        self.version += 1;
        let new = format!("extra{}", self.version);
        let edit = self
            .changing
            .redefine()
            .remove(old)
            .slot_with(new.clone(), move || census.token(false));
        let migration = move |old: &fixed_class::Old<'_>| match old.slot::<u64>("value")? % 4 {
            0 if FAILING.get() => Err(Error::custom("not yet")),
            _ => Ok(census.token(false)),
        };
        edit.migrate(new, migration).commit().unwrap();
    }

    fn step(&mut self) {
        let (key, other) = (self.any_key(), self.any_key());
        match self.random.u8(..100) {
            0..45 => self.insert(),
            45..55 => assert_eq!(self.pool.delete(key), self.model.remove(&key).is_some()),
            55..65 => {
                let removed = self
                    .pool
                    .remove(key)
                    .map(|item| (item.class(), *item.value()));
                assert_eq!(removed, self.model.remove(&key));
            }
            65..85 => {
                let pair = self.pool.get_pair_mut(key, other);
                let are_live = self.model.contains_key(&key) && self.model.contains_key(&other);
                assert_eq!(pair.is_some(), are_live && key != other);
                if let Some((first, second)) = pair {
                    *first.value_mut() ^= *second.value();
                    self.model.get_mut(&key).unwrap().1 ^= self.model[&other].1;
                }
            }
            85..88 => {
                let divisor = self.random.u64(1..12);
                self.pool.retain(|_, item| item.value() % divisor != 0);
                self.model.retain(|_, (_, value)| *value % divisor != 0);
            }
            88..91 => self.redefine(),
            91..94 => {
                FAILING.set(true);
                let _ = self.pool.migrate();
                FAILING.set(false);
            }
            94..96 => self.migrate_and_count(),
            96 => self.pool = self.pool.clone(),
            97 => self.pool.reserve(self.changing, self.random.usize(..50)),
            _ => self.pool.shrink_to_fit(),
        }
    }

    fn migrate_and_count(&mut self) {
        self.pool.migrate().unwrap();
        let tokens = |&(class, _): &(Class, u64)| if class == Class::of::<Item>() { 1 } else { 2 };
        assert_eq!(
            self.census.alive(),
            self.model.values().map(tokens).sum::<isize>()
        );
    }

    fn check(&self) {
        let seen = |item: &Item| (item.class(), *item.value());
        let mut all = Vec::from_iter(self.pool.iter().map(|(key, item)| (key, seen(item))));
        assert!(
            all.chunk_by(|a, b| a.1.0 == b.1.0).count() <= 3,
            "a class is split up"
        );
        all.sort();
        assert_eq!(all, Vec::from_iter(self.model.clone()));
        assert_eq!(self.pool.len(), all.len());
        for key in &self.keys {
            assert_eq!(self.pool.get(*key).map(seen).as_ref(), self.model.get(key));
        }
    }
}

thread_local! {
    static FAILING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Returns the keys in their final order.
fn run(seed: u64) -> Vec<Key<Item>> {
    let mut run = Run::new(seed);
    for _ in 0..500 {
        run.step();
        run.check();
    }
    let order = run.pool.keys().collect();
    drop(run.pool);
    assert_eq!(run.census.alive(), 0, "seed {seed}");
    order
}

#[test]
fn a_pool_agrees_with_a_map_and_drops_each_value_once() {
    let survivors: usize = (0..24).map(|seed| run(seed).len()).sum();
    assert!(survivors > 100);
}

#[test]
fn the_same_calls_give_the_same_keys_in_the_same_order() {
    assert_eq!(run(100), run(100));
}
