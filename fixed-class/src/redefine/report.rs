//! What a redefinition does to each class.

use std::fmt::{self, Display, Formatter};

use crate::class::{Class, LayoutTransition, ResolvedClass, Transaction, ValueSource};

/// What a commit did, or a dry run would do. It prints one line for each class.
///
/// ```
/// # use fixed_class::prelude::*;
/// let imp = Class::define("Imp").slot("gold", 0_i64).slot("fleas", 9_u8).commit()?;
/// let report = imp.redefine().remove("fleas").slot("horns", 2_u8).commit()?;
/// assert_eq!(report.to_string(), "Imp: kept gold; added horns; dropped fleas");
/// assert_eq!(report.classes()[0].dropped, ["fleas"]);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    classes: Vec<ClassChanges>,
}

/// What happens to the slots of one class's instances; see [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassChanges {
    /// The class, which was edited or descends from one that was.
    pub class: Class,
    /// The slots that keep their name and their value.
    pub kept: Vec<&'static str>,
    /// The slots that keep their value under another name: the old one, then the new.
    pub renamed: Vec<(&'static str, String)>,
    /// The slots that start from their default.
    pub added: Vec<String>,
    /// The slots whose value a migration computes.
    pub converted: Vec<String>,
    /// The slots whose value is discarded. One that is also in `added` prints as reset.
    pub dropped: Vec<&'static str>,
}

impl Report {
    pub(super) fn new(mut classes: Vec<ClassChanges>) -> Self {
        classes.sort_by_key(|changes| changes.class);
        Self { classes }
    }

    /// The edited classes and all their subclasses, sorted by path.
    pub fn classes(&self) -> &[ClassChanges] {
        &self.classes
    }
}

impl Transaction {
    pub(crate) fn create_report(&self) -> Report {
        Report::new(
            self.changed
                .iter()
                .map(|(next, transition)| ClassChanges::new(next, transition))
                .collect(),
        )
    }
}

impl ClassChanges {
    fn new(next: &ResolvedClass, transition: &LayoutTransition) -> Self {
        let class = transition.old_layout.class;
        let mut changes = Self {
            class,
            kept: Vec::new(),
            renamed: Vec::new(),
            added: Vec::new(),
            converted: Vec::new(),
            dropped: Vec::new(),
        };
        for (slot, source) in next.slots.iter().zip(&transition.sources) {
            let name = &*slot.def.name;
            match source {
                ValueSource::Kept(old) if old.name() == name => changes.kept.push(old.name()),
                ValueSource::Kept(old) => changes.renamed.push((old.name(), name.to_owned())),
                ValueSource::Default => changes.added.push(name.to_owned()),
                ValueSource::Migrated(_) => changes.converted.push(name.to_owned()),
            }
        }
        let dropped = transition.list_dropped_slots().map(|old| old.name());
        changes.dropped = dropped
            .filter(|name| !changes.converted.iter().any(|converted| converted == name))
            .collect();
        changes
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.classes.iter().map(ToString::to_string)).join("\n"))
    }
}

impl Display for ClassChanges {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let renamed = Vec::from_iter(
            self.renamed
                .iter()
                .map(|(old, new)| format!("{old} to {new}")),
        );
        let (reset, added): (Vec<_>, Vec<_>) =
            (self.added.iter().map(String::as_str)).partition(|name| self.dropped.contains(name));
        let mut dropped = self.dropped.clone();
        dropped.retain(|name| !reset.contains(name));
        let parts = [
            ("kept", self.kept.join(", ")),
            ("renamed", renamed.join(", ")),
            ("added", added.join(", ")),
            ("reset", reset.join(", ")),
            ("converted", self.converted.join(", ")),
            ("dropped", dropped.join(", ")),
        ];
        let parts = parts.iter().filter(|(_, names)| !names.is_empty());
        let parts = Vec::from_iter(parts.map(|(verb, names)| format!("{verb} {names}")));
        write!(
            f,
            "{}: {}",
            self.class,
            if parts.is_empty() {
                "no slots".to_owned()
            } else {
                parts.join("; ")
            }
        )
    }
}
