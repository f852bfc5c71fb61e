//! `Serialize` and `Deserialize` for `Pool` and `Key`.
//!
//! A pool is stored with its vacant entries, so that a stale key stays stale. Since every entry is
//! written out, no allocation depends on an untrusted size in the input.

use std::fmt::{self, Formatter};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use serde::de::{self, DeserializeSeed, SeqAccess, Unexpected, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DeserializeClass;
use super::format_error::preserve_format_errors;
use super::load::{read_element, to_deserialize_error};
use super::scope::{add_save_context, clear_cause, report_with_context};
use crate::pool::{RawKey, Vacancy};
use crate::typed::ClassType;
use crate::{Error, ErrorKind, Key, Obj, Pool};

const NULL: &str = "null";

/// Text such as `3v1`, so that it can be the key of a map in any format.
impl<C: ?Sized> Serialize for Key<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_null() {
            return serializer.serialize_str(NULL);
        }
        let RawKey { index, generation } = self.raw;
        serializer.serialize_str(&format!("{index}v{generation}"))
    }
}

impl<'de, C: ?Sized> Deserialize<'de> for Key<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(KeyVisitor(PhantomData))
    }
}

struct KeyVisitor<C: ?Sized>(PhantomData<C>);

impl<C: ?Sized> Visitor<'_> for KeyVisitor<C> {
    type Value = Key<C>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, r#"a pool's key, such as "3v1" or "{NULL}""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Key<C>, E> {
        let key = text.split_once('v').and_then(|(index, generation)| {
            let (index, generation) = (index.parse().ok()?, generation.parse::<NonZeroU32>().ok()?);
            Some(RawKey { index, generation }.into_typed())
        });
        key.or((text == NULL).then(Key::null)).ok_or_else(|| {
            let error: de::value::Error = de::Error::invalid_value(Unexpected::Str(text), &self);
            to_deserialize_error(Error::new(ErrorKind::Serde, error))
        })
    }
}

/// A loaded pool has the same keys in the same order, and allocates the same keys next.
impl<C: ClassType + Serialize + ?Sized> Serialize for Pool<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (Entries(self), self.list_vacancies()).serialize(serializer)
    }
}

fn describe_entry<C: ?Sized>(key: Key<C>) -> String {
    format!("at {key:?} of a pool")
}

struct Entries<'a, C: ClassType + ?Sized>(&'a Pool<C>);

impl<C: ClassType + Serialize + ?Sized> Serialize for Entries<'_, C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        clear_cause();
        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for entry in self.0 {
            let fail = |error| add_save_context(describe_entry(entry.0), error);
            list.serialize_element(&entry).map_err(fail)?;
        }
        list.end()
    }
}

impl<'de, C: DeserializeClass + ?Sized> Deserialize<'de> for Pool<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        preserve_format_errors(PoolVisitor(PhantomData), deserializer)
    }
}

struct PoolVisitor<C: ?Sized>(PhantomData<C>);

impl<'de, C: DeserializeClass + ?Sized> DeserializeSeed<'de> for PoolVisitor<C> {
    type Value = Pool<C>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Pool<C>, D::Error> {
        deserializer.deserialize_tuple(2, self)
    }
}

impl<'de, C: DeserializeClass + ?Sized> Visitor<'de> for PoolVisitor<C> {
    type Value = Pool<C>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a `Pool`: a list of keys with their instances, then a list of vacant entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Pool<C>, A::Error> {
        let List::<Entry<C>>(entries) = read_element(&mut pair, 0, &self)?;
        let List::<Vacancy>(vacancies) = read_element(&mut pair, 1, &self)?;
        let keys = Vec::from_iter(entries.iter().map(|entry| entry.0));
        let instances = entries.into_iter().map(|entry| entry.1);
        Pool::restore(keys, instances, &vacancies)
            .map_err(|error| to_deserialize_error(Error::new(ErrorKind::Serde, error.to_string())))
    }
}

struct Entry<C: ClassType + ?Sized>(Key<C>, Obj<C>);

impl<'de, C: DeserializeClass + ?Sized> Deserialize<'de> for Entry<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, EntryVisitor(PhantomData))
    }
}

struct EntryVisitor<C: ?Sized>(PhantomData<C>);

impl<'de, C: DeserializeClass + ?Sized> Visitor<'de> for EntryVisitor<C> {
    type Value = Entry<C>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a pool's key, then its instance")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Entry<C>, A::Error> {
        let key = read_element(&mut pair, 0, &self)?;
        let instance = read_element(&mut pair, 1, &self);
        let fail = |error| de::Error::custom(report_with_context(describe_entry(key), error));
        Ok(Entry(key, instance.map_err(fail)?))
    }
}

/// A `Vec` that ignores the input's size hint, and grows only as elements are read.
struct List<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a list of a pool's entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(item) = list.next_element()? {
            self.0.push(item);
        }
        Ok(self)
    }
}
