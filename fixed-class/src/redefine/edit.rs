//! The builders that collect edits to a class. Nothing happens until they are committed.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::revision::{Edit, Revision};
use super::{NewSlot, Report};
use crate::class::{
    Class, ClassId, Commit, Definition, Kind, Migration, Old, Placement, Registry, Transaction,
};
use crate::support::signal::Watch;
use crate::support::unwind::drop_on_error;
use crate::typed::register_linked_classes;
use crate::value::Supplier;
use crate::{Error, ErrorKind};

/// A builder for a new class, from [`Class::define`]. The class supports casts and dispatch like a
/// compiled one.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Actor { pub health: i64 }
///
/// let goblin = Class::define("Goblin")
///     .docs("Small and greedy.")
///     .parents([Class::of::<Actor>()])
///     .default("health", 5_i64)
///     .slot("gold", 3_i64)
///     .slot_with("loot", Vec::<String>::new)
///     .commit()?;
/// assert_eq!(format!("{:?}", goblin.make()?), "Goblin { health: 5, gold: 3, loot: [] }");
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[must_use = "nothing is defined until `commit`"]
pub struct Define {
    pub(crate) definition: Definition,
    edits: Vec<Edit>,
}

/// Changes to a class, from [`Class::redefine`]. They apply in order, and atomically.
///
/// A commit modifies no instance. Each instance migrates lazily on its next use, and keeps its
/// address and its values.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Timer { pub minutes: i64, pub label: String }
///
/// let timer = Timer::new(3, "tea".to_owned());
/// let edit = Class::of::<Timer>()
///     .redefine()
///     .rename("label", "title")
///     .remove("minutes")
///     .slot("seconds", 0_i64)
///     .migrate("seconds", |old| Ok(old.slot::<i64>("minutes")? * 60));
/// assert_eq!(edit.dry_run()?, edit.commit()?);
/// assert_eq!(format!("{:?}", timer.upcast::<Object>()), r#"Timer { title: "tea", seconds: 180 }"#);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[must_use = "nothing changes until `commit`"]
pub struct Redefine {
    class: Class,
    edits: Vec<Edit>,
    /// The other classes that change in the same commit.
    other_class_edits: Vec<(Class, Vec<Edit>)>,
    allows_key_changes: bool,
}

impl Class {
    /// Starts a new class; see [`Define`]. Names may repeat, and may be paths such as `mod::Imp`.
    pub fn define(name: impl Into<String>) -> Define {
        let path: String = name.into();
        let name = path.rsplit("::").next().unwrap_or_default().to_owned();
        let definition = Definition {
            name: name.into(),
            path: path.into(),
            ..Definition::default()
        };
        Define {
            definition,
            edits: vec![Edit::Parents(Vec::new())],
        }
    }

    /// Starts a change to this class and all its subclasses; see [`Redefine`].
    pub fn redefine(self) -> Redefine {
        Redefine {
            class: self,
            edits: Vec::new(),
            other_class_edits: Vec::new(),
            allows_key_changes: false,
        }
    }

    /// Calls `callback` after each redefinition of this class or of an ancestor, until the guard
    /// is dropped.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// let class = Class::define("Imp").commit()?;
    /// let (sender, changes) = std::sync::mpsc::channel();
    /// let _watch = class.watch(move || sender.send(class.slots().len()).unwrap());
    /// class.redefine().slot("gold", 0_i64).commit()?;
    /// assert_eq!(changes.try_recv(), Ok(1));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn watch(self, callback: impl Fn() + Send + Sync + 'static) -> Watch {
        self.0.redefinition_signal.watch(callback)
    }
}

macro_rules! impl_common_edits {
    ($($builder:ident),*) => {$(
        impl $builder {
            fn push_edit(mut self, edit: Edit) -> Self {
                self.edits.push(edit);
                self
            }

            /// Sets the direct parents. If `parents` is empty, the parent is
            /// [`Object`](crate::Object), unless the class is local. A redefinition must not change
            /// the compiled ancestors.
            pub fn parents(self, parents: impl IntoIterator<Item = Class>) -> Self {
                self.push_edit(Edit::Parents(parents.into_iter().collect()))
            }

            /// Adds a slot that starts as a clone of `default`. For a type without these traits,
            /// use [`add`](Self::add).
            ///
            /// If the class already declares the name with this type, only its default changes.
            /// With another type, the slot is retyped, which needs a migration or a removal first.
            pub fn slot<T>(self, name: impl Into<String>, default: T) -> Self
            where
                T: Any + Clone + Debug + PartialEq + Send + Sync,
            {
                self.slot_with(name, move || default.clone())
            }

            /// [`slot`](Self::slot), with a default that is computed for each instance.
            pub fn slot_with<T>(self, name: impl Into<String>, default: impl Fn() -> T + Send + Sync + 'static) -> Self
            where
                T: Any + Clone + Debug + PartialEq + Send + Sync,
            {
                self.add(NewSlot::new(name).default_with(default).with_clone().with_debug().with_partial_eq())
            }

            /// [`slot`](Self::slot), with all the options of a [`NewSlot`].
            #[allow(clippy::should_implement_trait)]
            pub fn add<T: ?Sized>(self, slot: NewSlot<T>) -> Self {
                self.push_edit(Edit::Add(Arc::new(slot.0)))
            }

            /// Changes the default of a slot, or overrides an inherited one. Instances keep their values.
            pub fn default<T: Any + Clone + Send + Sync>(self, name: impl Into<String>, value: T) -> Self {
                self.default_with(name, move || value.clone())
            }

            /// [`default`](Self::default), computed for each instance.
            pub fn default_with<T: Any>(
                self,
                name: impl Into<String>,
                create_default: impl Fn() -> T + Send + Sync + 'static,
            ) -> Self {
                self.push_edit(Edit::Default(name.into(), Supplier::new(create_default)))
            }
        }
    )*};
}

impl_common_edits!(Define, Redefine);

impl Define {
    /// Sets the text that [`Class::docs`] returns.
    pub fn docs(mut self, docs: impl Into<String>) -> Self {
        self.definition.docs = docs.into().into();
        self
    }

    /// As `#[class(was = "..")]`: an earlier name, accepted when the class is deserialized.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// Class::define("Imp").was("Gremlin").commit()?;
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn was(mut self, name: impl Into<String>) -> Self {
        self.definition.former_names.push(name.into());
        self
    }

    /// As `#[class(abstract)]`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert!(Class::define("Shape").r#abstract().commit()?.make().is_err());
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn r#abstract(mut self) -> Self {
        self.definition.kind.is_abstract = true;
        self
    }

    /// As `#[class(local)]`. A class with local parents is local without this.
    pub fn local(mut self) -> Self {
        self.definition.kind.is_local = true;
        self
    }

    /// Registers the class.
    pub fn commit(self) -> Result<Class, Error> {
        Ok(drop_on_error(self.run_transaction(), self)?.0)
    }

    fn run_transaction(&self) -> Result<Class, Error> {
        if self.definition.name.is_empty() {
            return Err(Error::new(ErrorKind::InvalidName, "a class needs a name"));
        }
        let parents = self
            .edits
            .iter()
            .rev()
            .find_map(Edit::get_parents)
            .unwrap_or_default();
        let is_local =
            self.definition.kind.is_local || parents.iter().any(|parent| parent.is_local());
        let definition = Definition {
            kind: Kind {
                is_local,
                ..self.definition.kind
            },
            ..self.definition.clone()
        };

        let mut registry = Registry::lock();
        let (id, mut commit) = (
            registry.get_next_class_id(),
            Commit {
                placement: Placement::Stable,
                ..Commit::default()
            },
        );
        commit.definitions.insert(id, Arc::new(definition));
        Revision::apply(&mut registry, &mut commit, [(id, &*self.edits)])?;
        let actions = Transaction::prepare(&registry, commit)?.apply(&mut registry);
        let class = registry.get_class(id);
        actions.run(registry);
        Ok(class)
    }
}

impl Redefine {
    /// Removes a public slot that the class itself declares. Instances retain its value, hidden from
    /// lookups, until they are [migrated](crate::Obj::migrate).
    pub fn remove(self, name: impl Into<String>) -> Self {
        self.push_edit(Edit::Remove(name.into()))
    }

    /// Renames a public slot that the class itself declares. Values are kept, compiled accessors
    /// still work, and files that were saved with the old name still load.
    pub fn rename(self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.push_edit(Edit::Rename(from.into(), to.into()))
    }

    /// Computes the slot's value for each instance that is older than this redefinition, from the
    /// slots as they were. `name` is a slot that the class declares once all edits are made.
    ///
    /// `migrate` runs when the instance next needs the value, on that thread and with no lock held.
    /// If it fails or panics, the instance is unchanged, and its next use retries the migration.
    pub fn migrate<T: Any>(
        self,
        name: impl Into<String>,
        migrate: impl Fn(&Old<'_>) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Self {
        self.push_edit(Edit::Migrate(name.into(), Migration::new(migrate)))
    }

    /// Adds the edits of `other`, so that both commit atomically. Later edits apply to the class of
    /// `other`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// let base = Class::define("Base").commit()?;
    /// let leaf = Class::define("Leaf").parents([base]).slot("x", 1_u8).commit()?;
    /// let object = leaf.make()?;
    /// leaf.redefine().remove("x").and(base.redefine().slot("x", 2_u8)).commit()?;
    /// assert_eq!(object.slot::<u8>("x")?, &1);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn and(mut self, other: Redefine) -> Self {
        self.other_class_edits.push((self.class, self.edits));
        self.other_class_edits.extend(other.other_class_edits);
        Self {
            other_class_edits: self.other_class_edits,
            allows_key_changes: self.allows_key_changes || other.allows_key_changes,
            ..other
        }
    }

    /// Lets the commit change the derived hash or order of instances. Without this, removing or
    /// converting a slot is an error once an instance of its class has been hashed or ordered.
    ///
    /// Rebuild each map, set or heap that has such instances as keys after the commit.
    ///
    /// ```
    /// # use fixed_class::{ErrorKind, prelude::*};
    /// # use std::collections::HashSet;
    /// #[class]
    /// #[derive(PartialEq, Eq, Hash)]
    /// pub struct Tile { pub index: u32, pub height: u8 }
    ///
    /// let tiles = HashSet::from([Tile::new(1, 5)]);
    /// let edit = Class::of::<Tile>().redefine().remove("height");
    /// assert_eq!(edit.dry_run().unwrap_err().kind(), ErrorKind::KeyChanged);
    ///
    /// edit.allow_key_changes().commit()?;
    /// let tiles: HashSet<_> = tiles.into_iter().collect();
    /// assert!(tiles.contains(&Tile::new(1, 0)));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn allow_key_changes(mut self) -> Self {
        self.allows_key_changes = true;
        self
    }

    /// Returns what `commit` would return now, without changing anything.
    pub fn dry_run(&self) -> Result<Report, Error> {
        self.run_transaction(false)
    }

    /// Applies the edits.
    pub fn commit(self) -> Result<Report, Error> {
        let result = self.run_transaction(true);
        // If a closure's `Drop` panicked in the implicit drop of `self`, the result would leak.
        drop(self);
        result
    }

    /// `self` keeps every closure alive until the lock is released, so that none is dropped under it.
    fn run_transaction(&self, should_commit: bool) -> Result<Report, Error> {
        // Subclasses that have not been used yet must be checked against the edits too.
        register_linked_classes();
        let mut registry = Registry::lock();
        let mut commit = Commit {
            placement: Placement::Stable,
            ..Commit::default()
        };
        let other_class_edits = self
            .other_class_edits
            .iter()
            .map(|(class, edits)| (*class, &**edits));
        let edit_lists = other_class_edits.chain([(self.class, &*self.edits)]);
        let is_root = |class: &Class| [ClassId::INSTANCE, ClassId::OBJECT].contains(&class.id());
        if let Some(root) = edit_lists.clone().map(|(class, _)| class).find(is_root) {
            let message = format!("`{root}` cannot be redefined");
            return Err(Error::new(ErrorKind::BadInheritance, message));
        }
        let edit_lists = edit_lists.map(|(class, edits)| (class.id(), edits));
        Revision::apply(&mut registry, &mut commit, edit_lists)?;
        let transaction = Transaction::prepare(&registry, commit)?;
        if !self.allows_key_changes {
            transaction.check_keys_unchanged("Redefine::allow_key_changes")?;
        }
        let report = transaction.create_report();
        if should_commit {
            transaction.apply(&mut registry).run(registry);
        }
        Ok(report)
    }
}
