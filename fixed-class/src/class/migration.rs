//! A migration, and the view of an instance that it is given.
//!
//! Invariant: `Migration::write` is called only with writable memory for a value of `Migration::ty`.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::Arc;

use super::{ClassId, Instance, Layout, LayoutSlot, ValueId};
use crate::Error;
use crate::support::unwind::Caught;
use crate::value::ValueType;

/// Computes a slot's first value from an instance as it was before a redefinition.
#[derive(Clone)]
pub(crate) struct Migration {
    /// Shared, since a commit keeps a copy of the migration for each class and for its history.
    pub(crate) ty: Arc<ValueType>,
    /// The class whose private slots it may read.
    pub(crate) accessing_class: Option<super::ClassId>,
    /// It may also read the slots that the same commit adds, which adds their values to the instance.
    pub(crate) reads_added_slots: bool,
    /// Writes a value of type `ty` to the pointer if and only if it succeeds.
    pub(crate) write: Arc<MigrationFn>,
}

impl Migration {
    pub(crate) fn new<T: std::any::Any>(
        migrate: impl Fn(&Old<'_>) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Self {
        let write = move |old: &Old<'_>, destination: NonNull<u8>| {
            crate::support::unwind::catch(|| {
                // SAFETY: the only caller, `PendingSlot::migrate`, requires `destination` to be
                // writable memory for the slot's type, which is `ty`, that is `T`.
                migrate(old).map(|value| unsafe { destination.cast().write(value) })
            })
        };
        Self {
            ty: Arc::new(ValueType::of::<T>()),
            accessing_class: None,
            reads_added_slots: false,
            write: Arc::new(write),
        }
    }
}

type MigrationFn = dyn Fn(&Old<'_>, NonNull<u8>) -> Caught<Result<(), Error>> + Send + Sync;

/// An instance as it was before a redefinition, which is what a migration is given.
///
/// ```
/// use fixed_class::{Error, Old, prelude::*};
///
/// #[class]
/// pub struct Timer { pub minutes: i64 }
///
/// fn seconds(old: &Old<'_>) -> Result<i64, Error> {
///     Ok(old.slot::<i64>("minutes")? * 60)
/// }
///
/// let timer = Timer::new(3);
/// timer.class().redefine().remove("minutes").slot("seconds", 0_i64).migrate("seconds", seconds).commit()?;
/// assert_eq!(timer.slot::<i64>("seconds")?, &180);
/// # Ok::<(), Error>(())
/// ```
pub struct Old<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) layout: &'static Layout,
    /// The class whose private slots the migration may read.
    pub(crate) accessing_class: Option<ClassId>,
    /// Set while `make!` builds the instance on a base.
    pub(crate) tracer: Option<&'a dyn MigrationInputs>,
}

/// Intercepts the reads of a migration.
pub(crate) trait MigrationInputs {
    /// Records that the migration reads `value_id`, and returns whether that is a derived value.
    fn record_read(&self, value_id: ValueId) -> bool;

    /// The value of `slot` for the migration, or `None` to look for it in the instance.
    fn find_input(&self, slot: &'static LayoutSlot) -> Result<Option<NonNull<u8>>, Error>;
}
