//! The types that slots and scripts have in common.

use std::any::{Any, TypeId};

use fixed_class::{Error, NewSlot, Old, Redefine, Slot, SlotValue};
use rhai::Dynamic;

pub type Migration = Box<dyn Fn(&Old<'_>) -> Result<Dynamic, Error> + Send + Sync>;

/// One such type, chosen as the program runs.
pub trait Kind: Sync {
    fn id(&self) -> TypeId;
    fn read(&self, value: SlotValue<'_>) -> Option<Dynamic>;
    fn boxed(&self, name: &str, value: Dynamic) -> Result<Box<dyn Any>, Error>;
    fn new_slot(&self, name: &str, default: Dynamic) -> Result<NewSlot<dyn Any>, Error>;
    fn migrate(&'static self, edit: Redefine, name: &str, migration: Migration) -> Redefine;
}

/// Holds what Rhai calls the type, and how to get it out of a script's value.
struct Of<T>(&'static str, fn(&Dynamic) -> Option<T>);

static KINDS: [&dyn Kind; 4] = [
    &Of("an integer", |value| value.as_int().ok()),
    &Of("a number", |value| {
        let whole = || Some(value.as_int().ok()? as f64);
        value.as_float().ok().or_else(whole)
    }),
    &Of("a boolean", |value| value.as_bool().ok()),
    &Of("a string", |value| value.clone().into_string().ok()),
];

impl<T> Of<T> {
    fn convert(&self, name: &str, value: Dynamic) -> Result<T, Error> {
        let wrong = || format!("slot `{name}` takes {}, and not {value:?}", self.0);
        self.1(&value).ok_or_else(|| Error::custom(wrong()))
    }
}

impl<T: Any + Clone + Into<Dynamic> + Send + Sync> Kind for Of<T> {
    fn id(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn read(&self, value: SlotValue<'_>) -> Option<Dynamic> {
        value.downcast_ref::<T>().cloned().map(T::into)
    }

    fn boxed(&self, name: &str, value: Dynamic) -> Result<Box<dyn Any>, Error> {
        Ok(Box::new(self.convert(name, value)?))
    }

    fn new_slot(&self, name: &str, default: Dynamic) -> Result<NewSlot<dyn Any>, Error> {
        let default = self.convert(name, default)?;
        Ok(NewSlot::new(name).default(default).into_any())
    }

    fn migrate(&'static self, edit: Redefine, name: &str, migration: Migration) -> Redefine {
        let slot = name.to_owned();
        edit.migrate(name, move |old| self.convert(&slot, migration(old)?))
    }
}

fn find(id: TypeId, slot: &str, type_name: &str) -> Result<&'static dyn Kind, Error> {
    let unknown = || format!("slot `{slot}` has the type `{type_name}`, which is not bridged");
    let kind = KINDS.into_iter().find(|kind| kind.id() == id);
    kind.ok_or_else(|| Error::custom(unknown()))
}

impl dyn Kind {
    pub fn of(slot: Slot) -> Result<&'static Self, Error> {
        find(slot.type_id(), slot.name(), slot.type_name())
    }

    /// The type that a new slot takes from its default.
    pub fn of_value(slot: &str, value: &Dynamic) -> Result<&'static Self, Error> {
        let id = if value.is_string() {
            TypeId::of::<String>()
        } else {
            value.type_id()
        };
        find(id, slot, value.type_name())
    }
}

pub fn to_script(value: SlotValue<'_>) -> Result<Dynamic, Error> {
    let kind = <dyn Kind>::of(value.slot())?;
    Ok(kind.read(value).expect("the kind is the slot's"))
}

pub fn to_slot(slot: Slot, value: Dynamic) -> Result<Box<dyn Any>, Error> {
    <dyn Kind>::of(slot)?.boxed(slot.name(), value)
}

pub fn new_slot(name: &str, default: Dynamic) -> Result<NewSlot<dyn Any>, Error> {
    <dyn Kind>::of_value(name, &default)?.new_slot(name, default)
}
