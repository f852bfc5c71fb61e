//! What a type that owns an instance must implement.
//!
//! | Requirement | Purpose | Implemented by | In |
//! |---|---|---|---|
//! | Invariance in the class | Subtyping would change a generic class's `TypeId` | every owner and handle | its `PhantomData` |
//! | `Send` and `Sync` only if the class is | An instance of a `local` class stays on its thread | every owner and handle | its own file |
//! | `Drop` through `destroy` | Runs every class's `Drop` before any slot is dropped | every owner | its own file |
//! | [`Owner`] | Constructors, `make!` and `into_slots` | `Obj`, `Inline` | its own file |
//! | `AsClass`, `AsClassMut` | Arguments of generic functions | `Obj`, `Inline`, the lock guards | `forward` |
//! | The traits that `Box` forwards | Formatting, comparison, hashing, I/O, iteration | `Obj`, `Inline` | `forward`, `forward_io` |
//! | `Clone`, `Default` | The derives of a class | `Obj`, `Inline` | `derive` |
//! | `Serialize`, `Deserialize`, an entry in `OWNERS` | The `serde` feature | every owner and handle | `serialization` |
//! | `SlotType` | The `reload` feature | every owner and handle | `reload::types` |
//!
//! `Shared` and `Pool` take their instances from an [`Owner`], so they need no constructors.
//!
//! Invariant: an owner's storage holds a fully initialised instance of its `Class` or a subclass.
#![allow(unsafe_code)]

use std::ops::Deref;

use super::{ClassType, erase};
use crate::Error;
use crate::instance::{Migrating, PartialInstance, Storage};

/// The sole owner of an instance: an [`Obj`](crate::Obj) or an [`Inline`](crate::Inline).
///
/// ```
/// use fixed_class::{Owner, prelude::*};
///
/// #[class]
/// pub struct Note { pub text: String }
///
/// fn text_of(note: impl Owner<Class = Note>) -> String {
///     Note::into_slots(note).text
/// }
/// assert_eq!(text_of(Note::new("a".into())) + &text_of(Note::inline("b".into())), "ab");
/// ```
pub trait Owner: Deref<Target = <Self as Owner>::Class> + Sized + sealed::Sealed {
    /// The class of the instance, or an ancestor of it.
    type Class: ClassType + ?Sized;

    #[doc(hidden)]
    type Storage: Storage;

    /// # Safety
    /// `storage` holds a fully initialised instance of `Class` or a subclass, and the caller
    /// transfers its ownership.
    #[doc(hidden)]
    unsafe fn from_storage(storage: Self::Storage) -> Self;

    /// Transfers ownership of the slot values to the caller. Dropping the storage frees only its
    /// memory.
    #[doc(hidden)]
    fn into_storage(this: Self) -> Self::Storage;

    /// Migrates an instance that was just constructed in an outdated layout. Errors are ignored.
    #[doc(hidden)]
    fn migrate_new_instance(this: &mut Self);
}

/// Finishes a compiled constructor or `make!`: applies defaults, runs the initialiser hooks, and migrates
/// the instance if the compiled layout is outdated.
///
/// # Safety
/// The layout of `partial` belongs to `O::Class` or a subclass.
pub(crate) unsafe fn finish_construction<O: Owner, F: AsMut<[bool]> + AsRef<[bool]>>(
    partial: PartialInstance<O::Storage, F>,
) -> Result<O, Error> {
    let is_outdated = partial.layout().is_replaced();
    // SAFETY: `finish` initialises every slot, and the caller guarantees the class.
    let mut owner = unsafe { O::from_storage(partial.finish()?) };
    if is_outdated && !Migrating::is_migrating_class(erase(&*owner).class()) {
        O::migrate_new_instance(&mut owner);
    }
    Ok(owner)
}

pub(super) mod sealed {
    pub trait Sealed {}
}
