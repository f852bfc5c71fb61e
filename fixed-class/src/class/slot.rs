//! Reflection on one slot, and the errors of slot lookups.

use std::any::{Any, TypeId};
use std::fmt::{self, Debug, Formatter};

use super::{Access, Class, Layout, LayoutSlot};
use crate::support::error::suggest_name;
use crate::support::features::Reload;
use crate::support::image::ImageHooks;
use crate::{Error, ErrorKind};

/// A snapshot of a slot of a class. A later redefinition does not change this value.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Door {
///     /// In centimetres.
///     #[fixed_index(1)]
///     pub width: u32,
/// }
///
/// let slot = Class::of::<Door>().slot("width")?;
/// assert_eq!((slot.name(), slot.docs(), slot.type_name()), ("width", "In centimetres.", "u32"));
/// assert_eq!((slot.index(), slot.offset()), (Some(1), Some(8)));
/// assert_eq!((slot.owner(), slot.type_id()), (Class::of::<Door>(), std::any::TypeId::of::<u32>()));
/// assert!(slot.is::<u32>() && slot.is_fixed() && slot.is_writable());
/// assert!(!slot.is_boxed() && !slot.has_default());
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Slot(pub(crate) &'static LayoutSlot);

impl Slot {
    /// The name, without any `r#`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The doc comment.
    pub fn docs(self) -> &'static str {
        &self.0.def.docs
    }

    /// The class that declares it.
    pub fn owner(self) -> Class {
        self.0.owner
    }

    /// The name of its type, as [`std::any::type_name`] gives it.
    pub fn type_name(self) -> &'static str {
        self.0.ty.name()
    }

    /// The ID of its type. It is not reliable for a plugin's slot; use [`is`](Self::is).
    pub fn type_id(self) -> TypeId {
        self.0.ty.id()
    }

    /// Whether it holds a `T`.
    pub fn is<T: Any>(self) -> bool {
        self.0.ty.is::<T>()
    }

    /// The cell in which it starts. An unfixed slot of size zero has none.
    pub fn index(self) -> Option<usize> {
        self.offset().map(|_| self.0.location.index())
    }

    /// Its offset from the start of the slot vector, in bytes.
    pub fn offset(self) -> Option<usize> {
        let occupies_bytes = self.is_fixed() || self.is_boxed() || self.0.ty.size() != 0;
        occupies_bytes.then(|| self.0.location.offset())
    }

    /// Whether its index is the same in every subclass and every later version.
    pub fn is_fixed(self) -> bool {
        self.0.location.is_fixed()
    }

    /// Whether its cell holds a pointer to the value.
    pub fn is_boxed(self) -> bool {
        self.0.location.boxed
    }

    /// Whether it can be written by name.
    pub fn is_writable(self) -> bool {
        self.0.def.access == Access::Writable
    }

    /// Whether an instance can be made without a value for it.
    pub fn has_default(self) -> bool {
        self.0.def.default.is_some()
    }
}

impl Debug for Slot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Slot({}::{}: {})",
            self.owner(),
            self.name(),
            self.type_name()
        )
    }
}

/// The error for a `name` that is not a public slot of `layout`.
#[cold]
pub(crate) fn create_missing_slot_error(layout: &'static Layout, name: &str) -> Error {
    if let Some(slot) = layout.slots.iter().find(|slot| slot.name() == name) {
        return slot.create_private_error(layout.class);
    }
    let name = name.to_owned();
    Error::lazy(ErrorKind::MissingSlot, move |f| {
        let suggestion = suggest_name(&name, layout.list_public_slots().map(LayoutSlot::name));
        write!(
            f,
            "class `{}` has no slot `{name}`{suggestion}",
            layout.class
        )
    })
}

#[cold]
pub(crate) fn create_wrong_type_error(
    class: Class,
    slot: &'static LayoutSlot,
    requested_type: &'static str,
) -> Error {
    if slot.ty.name() == requested_type && Reload::has_plugins() {
        let message = format!(
            "slot `{}` of class `{class}` holds a `{requested_type}` that cannot be verified to be the same type as in this code: it has changed, or does not derive `SlotType`",
            slot.name()
        );
        return Error::new(ErrorKind::UnprovenType, message);
    }
    Error::lazy(ErrorKind::WrongType, move |f| {
        write!(
            f,
            "slot `{}` of class `{class}` holds `{}`, not `{requested_type}`",
            slot.name(),
            slot.ty.name()
        )
    })
}

impl LayoutSlot {
    #[cold]
    pub(crate) fn create_private_error(&'static self, class: Class) -> Error {
        Error::lazy(ErrorKind::PrivateSlot, move |f| {
            let (name, owner) = (self.name(), self.owner);
            write!(
                f,
                "slot `{name}` of class `{class}` is private to `{owner}`; make it `pub` or `#[slot(reflect)]`"
            )
        })
    }

    #[cold]
    pub(crate) fn create_read_only_error(&'static self, class: Class) -> Error {
        Error::lazy(ErrorKind::ReadOnlySlot, move |f| {
            write!(
                f,
                "slot `{}` of class `{class}` is read-only outside `{}`",
                self.name(),
                self.owner
            )
        })
    }

    /// Checks that it holds a `T`.
    #[inline(always)]
    pub(crate) fn check_type<T: Any>(&'static self, class: Class) -> Result<&'static Self, Error> {
        if self.ty.is::<T>() {
            Ok(self)
        } else {
            Err(create_wrong_type_error(
                class,
                self,
                std::any::type_name::<T>(),
            ))
        }
    }

    /// Checks that code outside its class may change it.
    pub(crate) fn check_writable(&'static self, class: Class) -> Result<&'static Self, Error> {
        match self.def.access {
            Access::Private => Err(self.create_private_error(class)),
            Access::ReadOnly => Err(self.create_read_only_error(class)),
            Access::Writable => Ok(self),
        }
    }
}
