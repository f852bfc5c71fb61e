//! Instances in a `#[serde(flatten)]` field, which share one map with the other fields.
//!
//! Serde removes an entry from that map only for a deserializer that lists its keys as `'static`
//! names, as a struct or an enum does. So each class has such a list, of all its subclasses' names.
//!
//! Invariant: no buffer of a `NameList` is ever freed, and its initialised elements are never written.
#![allow(unsafe_code)]

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::ManuallyDrop;
use std::sync::{Mutex, PoisonError};

use super::names::list_spellings;
use crate::class::{ChangeCursor, Class, ClassId, Registry};
use crate::typed::register_linked_classes;

/// Whether `D` is serde's deserializer for flattened fields. Only its type name reveals that.
pub(super) fn is_flattened<D>() -> bool {
    let path = type_name::<D>().split('<').next();
    path.is_some_and(|path| path.ends_with("::FlatMapDeserializer"))
}

/// An append-only list that returns `'static` slices of its contents.
#[derive(Default)]
struct NameList {
    names: ManuallyDrop<Vec<&'static str>>,
    /// The previous buffers of `names`, which stay reachable. Their capacities double.
    replaced: Vec<&'static [&'static str]>,
    known: BTreeSet<&'static str>,
}

impl NameList {
    fn push(&mut self, name: String) {
        if self.known.contains(&*name) {
            return;
        }
        let name = &*name.leak();
        self.known.insert(name);
        if self.names.len() == self.names.capacity() {
            let mut new_buffer = Vec::with_capacity(2 * self.names.len() + 1);
            new_buffer.extend_from_slice(&self.names);
            let old_buffer = self.get_names();
            self.replaced.push(old_buffer);
            self.names = ManuallyDrop::new(new_buffer);
        }
        self.names.push(name);
    }

    fn get_names(&self) -> &'static [&'static str] {
        // SAFETY: `ManuallyDrop` never frees the buffer, and `push` replaces a full buffer instead of
        // reallocating it. `push` writes only beyond the length, so these elements never change.
        unsafe { std::slice::from_raw_parts(self.names.as_ptr(), self.names.len()) }
    }
}

/// The names under which `bound` and its subclasses may be stored.
pub(super) fn list_class_names(bound: Class) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeMap<ClassId, (NameList, ChangeCursor)>> = Mutex::new(BTreeMap::new());
    register_linked_classes();
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    let (list, cursor) = lists
        .entry(bound.id())
        .or_insert_with(|| (NameList::default(), ChangeCursor::START));
    // A commit can give a class other parents or names.
    for class in Registry::lock().list_changed_classes(cursor) {
        if class.is_subclass_of(bound) {
            list_spellings(class).for_each(|name| list.push(name));
        }
    }
    list.get_names()
}
