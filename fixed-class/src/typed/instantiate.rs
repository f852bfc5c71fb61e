//! Constructing an instance of a class that is known only at run time.
//!
//! Invariant: a value is written only after its type is checked against the slot's, and an `Obj<C>`
//! is created only after the class is checked to be `C` or a subclass.
#![allow(unsafe_code)]

use std::any::Any;

use super::{ClassType, Obj, Object, Owner};
use crate::class::{Class, Layout, LayoutSlot, create_missing_slot_error};
use crate::instance::PartialInstance;
use crate::support::unwind::{drop_before_error, drop_on_error};
use crate::{Error, ErrorKind};

/// A builder that takes slot values by name, from [`Class::instantiate`]. `finish` returns the first
/// error.
///
/// ```
/// use fixed_class::prelude::*;
///
/// let imp = Class::define("Imp").slot("gold", 0_i64).slot("name", String::new()).commit()?;
/// let object = imp.instantiate().set("gold", 5_i64).set_any("name", Box::new("Ix".to_owned())).finish()?;
/// assert_eq!(format!("{object:?}"), r#"Imp { gold: 5, name: "Ix" }"#);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[must_use = "call `finish` to get the instance"]
pub struct Instantiate(Result<PartialInstance, Error>);

impl Class {
    /// An instance with every slot at its default.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// let imp = Class::define("Imp").slot("gold", 3_i64).commit()?;
    /// assert_eq!(imp.make()?.slot::<i64>("gold")?, &3);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn make(self) -> Result<Obj<Object>, Error> {
        PartialInstance::new(self.get_concrete_layout()?).finish_as()
    }

    /// Returns a builder that takes slot values by name; see [`Instantiate`].
    #[inline]
    pub fn instantiate(self) -> Instantiate {
        Instantiate(self.get_concrete_layout().map(PartialInstance::new))
    }

    /// The live layout, or an error if the class is abstract.
    #[inline]
    pub(crate) fn get_concrete_layout(self) -> Result<&'static Layout, Error> {
        if self.is_abstract() {
            let message = format!("class `{self}` is abstract; use one of its subclasses");
            return Err(Error::new(ErrorKind::AbstractClass, message));
        }
        Ok(self.layout())
    }

    /// Checks that an `Obj<C>` can hold this class's instances.
    #[inline]
    pub(crate) fn check_subclass_of<C: ClassType + ?Sized>(self) -> Result<(), Error> {
        match self.layout().id.is::<C>() {
            true => Ok(()),
            false => Err(self.create_unrelated_error(Class::of::<C>())),
        }
    }

    #[cold]
    fn create_unrelated_error(self, expected_class: Self) -> Error {
        let hint = if self.is_local() && !expected_class.is_local() {
            ", because it is local"
        } else {
            ""
        };
        Error::new(
            ErrorKind::UnrelatedClass,
            format!("class `{self}` is not a subclass of `{expected_class}`{hint}"),
        )
    }
}

impl Instantiate {
    /// Sets the public slot `name` to `value`. As in any constructor, no writer methods run.
    #[inline]
    pub fn set<T: Any>(mut self, name: &str, value: T) -> Self {
        let check_type = |slot: &'static LayoutSlot, class, value| {
            drop_on_error(slot.check_type::<T>(class), value).map(|(_, value)| value)
        };
        self.write_slot(name, value, check_type, |partial, index, value| {
            // SAFETY: `check_type` has checked that the slot at `index` holds a `T`.
            unsafe { partial.as_erased().set_typed(index, value) }
        });
        self
    }

    /// [`set`](Self::set), for a type-erased `value`.
    pub fn set_any(mut self, name: &str, value: Box<dyn Any>) -> Self {
        self.write_slot(
            name,
            value,
            LayoutSlot::check_boxed_value,
            |partial, index, value| {
                partial.as_erased().set(index, value);
            },
        );
        self
    }

    /// Calls `write` with the index of the slot `name`, if `check_type` accepts `value` for it.
    #[inline(always)]
    fn write_slot<V, W>(
        &mut self,
        name: &str,
        value: V,
        check_type: impl FnOnce(&'static LayoutSlot, Class, V) -> Result<W, Error>,
        write: impl FnOnce(&mut PartialInstance, usize, W),
    ) {
        let Ok(partial) = &mut self.0 else { return };
        let layout = partial.layout();
        let checked = drop_on_error(find_settable_slot(layout, name), value)
            .and_then(|(slot, value)| Ok((slot, check_type(slot, layout.class, value)?)));
        match checked {
            Ok((slot, value)) => write(partial, layout.get_slot_index(slot), value),
            Err(error) => self.0 = Err(error),
        }
    }

    /// Fills the other slots from their defaults and runs the initialiser hooks.
    #[inline]
    pub fn finish(self) -> Result<Obj<Object>, Error> {
        self.finish_as()
    }

    /// Like [`finish`](Self::finish), but returns an `Obj<C>`. A local class is not an `Object`, so
    /// it needs this method, with [`Instance`](crate::Instance) or a more specific `C`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Actor { pub health: i64 }
    /// let imp = Class::define("Imp").parents([Class::of::<Actor>()]).commit()?;
    /// assert_eq!(imp.instantiate().set("health", 4_i64).finish_as::<Actor>()?.health(), &4);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn finish_as<C: ClassType + ?Sized>(self) -> Result<Obj<C>, Error> {
        self.0?.finish_as()
    }
}

#[inline(always)]
fn find_settable_slot(layout: &'static Layout, name: &str) -> Result<&'static LayoutSlot, Error> {
    let slot = layout
        .find_by_name(name)
        .ok_or_else(|| create_missing_slot_error(layout, name))?;
    // A read-only slot without a default takes its value here, as it does in `new`.
    if !slot.is_directly_writable && slot.def.default.is_some() {
        slot.check_writable(layout.class)?;
    }
    Ok(slot)
}

impl PartialInstance {
    #[inline]
    pub(crate) fn finish_as<C: ClassType + ?Sized>(self) -> Result<Obj<C>, Error> {
        if let Err(error) = self.layout().class.check_subclass_of::<C>() {
            return Err(drop_before_error(self, error));
        }
        // SAFETY: `finish` initialises every slot, and `check_subclass_of` established that the class is `C` or a subclass.
        Ok(unsafe { Obj::from_storage(self.finish()?) })
    }
}
