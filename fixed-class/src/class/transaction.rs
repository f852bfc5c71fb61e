//! Transactions, the only way to add or change classes: check every change, then publish them all.

use super::{
    ClassId, Commit, KeyUsage, LayoutTransition, PostCommitActions, Registry, ResolvedClass,
    Resolver, SlotInitializers, StaticInterface,
};
use crate::{Error, ErrorKind};

/// A commit that has been checked against a registry, whose lock is still held.
pub(crate) struct Transaction {
    commit: Commit,
    /// In the order of their IDs.
    new: Vec<ResolvedClass>,
    /// The later layouts of new classes whose first layout is already outdated, in order.
    outdated: Vec<(ResolvedClass, SlotInitializers)>,
    pub(crate) changed: Vec<(ResolvedClass, LayoutTransition)>,
}

impl Transaction {
    /// The commit's classes with IDs that the registry does not have yet are new.
    pub(crate) fn prepare(registry: &Registry, commit: Commit) -> Result<Self, Error> {
        let (existing, new): (Vec<ClassId>, Vec<ClassId>) = commit
            .definitions
            .keys()
            .partition(|&&id| id < registry.get_next_class_id());
        let mut resolver =
            Resolver::new(commit.placement, |id| commit.get_definition(registry, id));
        let new = new
            .into_iter()
            .map(|id| resolver.resolve(id))
            .collect::<Result<_, _>>()?;
        let changed = registry.list_descendants(existing).into_iter().map(|id| {
            let (old_layout, next) = (registry.get_class(id).layout(), resolver.resolve(id)?);
            StaticInterface::from_layout(old_layout)
                .check_unchanged(&StaticInterface::from_resolved(&next))?;
            let transition = LayoutTransition::new(old_layout, &next, &commit.initializers)?;
            Ok((next, transition))
        });
        let changed = changed.collect::<Result<_, Error>>()?;
        Ok(Self {
            commit,
            new,
            outdated: Vec::new(),
            changed,
        })
    }

    /// Adds a compiled class. `original` has its ancestors as they were compiled, and each of their
    /// redefinitions is then replayed on the class.
    pub(crate) fn prepare_compiled(
        registry: &Registry,
        original: ResolvedClass,
    ) -> Result<Self, Error> {
        Ok(Self {
            commit: Commit::default(),
            outdated: registry.replay_commits(&original)?,
            new: vec![original],
            changed: Vec::new(),
        })
    }

    /// Makes `first`, the compiled version of a new class, its first layout. Its version with the
    /// ancestors' live definitions follows as a transition.
    pub(crate) fn set_first_layout(
        &mut self,
        registry: &Registry,
        first: ResolvedClass,
    ) -> Result<(), Error> {
        let mut new = self.new.iter_mut();
        let live = new.find(|class| class.precedence[0] == first.precedence[0]);
        let live = live.expect("the class is new");
        let mut initializers = SlotInitializers::new();
        for def in live.slots.iter().map(|slot| &slot.def) {
            if first.list_locations().any(|(id, _)| id == def.id) {
                continue;
            }
            let migration = registry.find_past_migration(def.id);
            if migration.is_none() && def.default.is_none() {
                return Err(crate::class::create_missing_value_error(
                    &first.definitions[0].name,
                    def,
                ));
            }
            initializers.insert(def.id, migration);
        }
        self.outdated
            .push((std::mem::replace(live, first), initializers));
        Ok(())
    }

    /// Rejects a commit that would change a hash or an order that has been computed. `opt_in` names
    /// the method that allows it.
    pub(crate) fn check_keys_unchanged(&self, opt_in: &str) -> Result<(), Error> {
        for (_, transition) in &self.changed {
            if let Some((slot, usage)) = transition.find_changed_key_slot() {
                let (name, class) = (slot.name(), transition.old_layout.class);
                let result = match usage {
                    KeyUsage::Hashed => "hash",
                    KeyUsage::Ordered => "order",
                };
                let message = format!(
                    "removing or converting slot `{name}` would change the {result} of instances of `{class}`, so collections would no longer find them; use `{opt_in}`, and rebuild those collections"
                );
                return Err(Error::new(ErrorKind::KeyChanged, message));
            }
        }
        Ok(())
    }

    pub(crate) fn apply(self, registry: &mut Registry) -> PostCommitActions {
        // New classes come first: until an existing class names one, no other thread can see it.
        let added = Vec::from_iter(
            self.new
                .iter()
                .map(|class| registry.add_class(class.definitions[0].clone())),
        );
        for (class, resolved) in added.into_iter().zip(self.new) {
            registry.install_layout(class, resolved, None);
        }
        for (live, initializers) in self.outdated {
            let class = registry.get_class(live.precedence[0]);
            let transition = LayoutTransition::for_new_class(class.layout(), &live, initializers);
            registry.install_layout(class, live, Some(transition));
        }
        let mut actions = PostCommitActions::default();
        if !self.changed.is_empty() {
            registry.record_commit(self.commit);
        }
        for (resolved, transition) in self.changed {
            let old_layout = transition.old_layout;
            let layout = registry.install_layout(old_layout.class, resolved, Some(transition));
            actions.record_change(old_layout, layout);
        }
        actions
    }
}
