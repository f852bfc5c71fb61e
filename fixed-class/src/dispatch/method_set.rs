//! A generic function's methods, indexed by their specializers.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::MAX_ARITY;
use super::method::Method;
use crate::class::{Class, Layout, SpecializerKey};

/// The maximum number of methods that an error message lists.
pub(super) const MAX_LISTED_METHODS: usize = 20;

/// The keys of a method's specializers, padded with the default, which is the lowest.
pub(super) type SpecializerKeys = [SpecializerKey; MAX_ARITY];

pub(super) struct MethodSet {
    /// The class that each dispatched parameter declares.
    pub(super) declared: &'static [Class],
    /// Keyed by specializers and method ID, so methods with a common specializer prefix are adjacent.
    by_specializers: BTreeMap<(SpecializerKeys, u64), Arc<Method>>,
    /// Keyed by method ID.
    closures: BTreeMap<u64, Arc<Method>>,
    compiled: Vec<Arc<Method>>,
    /// The first `MAX_LISTED_METHODS` of `compiled` in tie-break order, once an error needs them.
    listed_compiled: OnceCell<Vec<Arc<Method>>>,
}

/// The classes that a method can be specialized on to apply to `layout`, most specific first, for a
/// parameter that declares `declared`. C3 puts every subclass of `declared` before it.
pub(super) fn list_specializers(layout: &Layout, declared: Class) -> impl Iterator<Item = Class> {
    list_strict_specializers(layout, declared).chain([declared])
}

/// [`list_specializers`] without `declared` itself, which every argument has.
pub(super) fn list_strict_specializers(
    layout: &Layout,
    declared: Class,
) -> impl Iterator<Item = Class> {
    let precedence = layout.precedence.iter().copied();
    precedence.take_while(move |&class| class != declared)
}

fn get_index_key(method: &Method) -> (SpecializerKeys, u64) {
    (method.get_specializer_keys(), method.id)
}

impl MethodSet {
    pub(super) fn new(declared: &'static [Class], compiled: Vec<Arc<Method>>) -> Self {
        let entries = compiled
            .iter()
            .map(|method| (get_index_key(method), Arc::clone(method)));
        Self {
            declared,
            by_specializers: entries.collect(),
            closures: BTreeMap::new(),
            compiled,
            listed_compiled: OnceCell::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.by_specializers.len()
    }

    /// Methods with equal specializers are adjacent.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<Method>> {
        self.by_specializers.values()
    }

    pub(super) fn insert_closure(&mut self, method: &Arc<Method>) {
        self.by_specializers
            .insert(get_index_key(method), Arc::clone(method));
        self.closures.insert(method.id, Arc::clone(method));
    }

    pub(super) fn remove_closure(&mut self, id: u64) -> Option<Arc<Method>> {
        let method = self.closures.remove(&id)?;
        self.by_specializers.remove(&get_index_key(&method))
    }

    pub(super) fn get_compiled(&self) -> &[Arc<Method>] {
        &self.compiled
    }

    /// Returns the methods that this adds or removes.
    pub(super) fn replace_compiled(&mut self, compiled: Vec<Arc<Method>>) -> Vec<Arc<Method>> {
        let new_ids =
            std::collections::BTreeSet::from_iter(compiled.iter().map(|method| method.id));
        let mut changed = std::mem::replace(&mut self.compiled, compiled);
        changed.retain(|method| !new_ids.contains(&method.id));
        for method in &changed {
            self.by_specializers.remove(&get_index_key(method));
        }
        for method in &self.compiled {
            let key = get_index_key(method);
            if self
                .by_specializers
                .insert(key, Arc::clone(method))
                .is_none()
            {
                changed.push(Arc::clone(method));
            }
        }
        self.listed_compiled.take();
        changed
    }

    /// The first `MAX_LISTED_METHODS` in tie-break order.
    pub(super) fn list_first_methods(&self) -> Vec<Arc<Method>> {
        let compiled = self.listed_compiled.get_or_init(|| {
            let mut compiled = Vec::from_iter(&self.compiled);
            compiled.sort_by_key(|method| method.get_tie_break_key());
            compiled
                .into_iter()
                .take(MAX_LISTED_METHODS)
                .cloned()
                .collect()
        });
        let methods = self.closures.values().rev().chain(compiled);
        methods.take(MAX_LISTED_METHODS).cloned().collect()
    }

    /// The methods that apply to `layouts`, each with a rank: lower for a more specific method, and
    /// equal for equal specializers.
    pub(super) fn find_applicable(&self, layouts: &[&Layout]) -> Vec<(usize, &Arc<Method>)> {
        let mut applicable = Vec::with_capacity(8);
        self.collect_applicable(layouts, SpecializerKeys::default(), 0, &mut applicable);
        applicable
    }

    /// Appends the applicable methods whose specializers before `position` are those of `prefix`.
    fn collect_applicable<'a>(
        &'a self,
        layouts: &[&Layout],
        mut prefix: SpecializerKeys,
        position: usize,
        applicable: &mut Vec<(usize, &'a Arc<Method>)>,
    ) {
        for class in list_specializers(layouts[position], self.declared[position]) {
            prefix[position] = class.get_specializer_key();
            let entries = self.by_specializers.range((prefix, 0)..);
            let mut matches =
                entries.take_while(|((keys, _), _)| keys[..=position] == prefix[..=position]);
            if position + 1 == layouts.len() {
                let rank = applicable.len();
                for (_, method) in matches {
                    applicable.push((rank, method));
                }
            } else if matches.next().is_some() {
                self.collect_applicable(layouts, prefix, position + 1, applicable);
            }
        }
    }
}
