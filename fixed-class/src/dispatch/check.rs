//! Finds the classes for which a call would fail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::method::Method;
use super::method_set::{SpecializerKeys, list_specializers};
use super::select::are_duplicates;
use super::{Function, Qualifier};
use crate::class::{Class, SpecializerKey};

/// The specializers of one or more primary methods.
#[derive(Clone, Copy)]
struct Primary {
    specializers: SpecializerKeys,
    has_duplicates: bool,
}

struct Parameter {
    declared: SpecializerKey,
    /// Each concrete class, with the specializers that apply to it.
    classes: Vec<(Class, Vec<SpecializerKey>)>,
}

impl Function {
    /// Returns the concrete classes for which a call would find no primary method, or duplicate ones.
    pub fn check<const N: usize>(&self) -> Vec<[Class; N]> {
        let mut concrete = Class::all();
        concrete.retain(|class| !class.is_abstract());
        let parameters = Vec::from_iter(self.declared.iter().map(|&declared| {
            let subclasses = concrete
                .iter()
                .filter(|class| class.is_subclass_of(declared));
            let classes = subclasses.map(|&class| {
                let specializers = list_specializers(class.layout(), declared);
                (
                    class,
                    specializers.map(Class::get_specializer_key).collect(),
                )
            });
            Parameter {
                declared: declared.get_specializer_key(),
                classes: classes.collect(),
            }
        }));
        let failing = find_failing_tuples(&parameters, 0, &self.list_primaries());
        failing
            .into_iter()
            .filter_map(|classes| classes.try_into().ok())
            .collect()
    }

    fn list_primaries(&self) -> Vec<Primary> {
        let state = self.lock();
        let is_primary = |method: &&Arc<Method>| method.qualifier == Qualifier::Primary;
        let methods = Vec::from_iter(state.methods.iter().filter(is_primary));
        methods
            .chunk_by(|left, right| left.get_specializer_keys() == right.get_specializer_keys())
            .map(|group| Primary {
                specializers: group[0].get_specializer_keys(),
                has_duplicates: are_duplicates(group.iter().copied()),
            })
            .collect()
    }
}

/// The failing tuples of classes for the parameters from `position` on, where `primaries` apply to
/// the earlier arguments.
fn find_failing_tuples(
    parameters: &[Parameter],
    position: usize,
    primaries: &[Primary],
) -> Vec<Vec<Class>> {
    let covers_remaining = |primary: &Primary| {
        let mut remaining = parameters.iter().zip(primary.specializers).skip(position);
        remaining.all(|(parameter, specializer)| parameter.declared == specializer)
    };
    if primaries.iter().any(covers_remaining)
        && !primaries.iter().any(|primary| primary.has_duplicates)
    {
        return Vec::new();
    }
    let Some(parameter) = parameters.get(position) else {
        return vec![Vec::new()];
    };
    let mut by_specializer = BTreeMap::<_, Vec<Primary>>::new();
    for &primary in primaries {
        by_specializer
            .entry(primary.specializers[position])
            .or_default()
            .push(primary);
    }
    // Classes with the same specializers fail for the same later arguments.
    let (mut suffixes_by_specializers, mut failing) = (BTreeMap::new(), Vec::new());
    for (class, specializers) in &parameter.classes {
        let used = specializers
            .iter()
            .filter(|key| by_specializer.contains_key(key));
        let suffixes = suffixes_by_specializers
            .entry(BTreeSet::from_iter(used))
            .or_insert_with_key(|used| {
                let applicable = used.iter().flat_map(|&key| &by_specializer[key]);
                find_failing_tuples(
                    parameters,
                    position + 1,
                    &Vec::from_iter(applicable.copied()),
                )
            });
        failing.extend(
            suffixes
                .iter()
                .map(|suffix| [&[*class], &suffix[..]].concat()),
        );
    }
    failing
}
