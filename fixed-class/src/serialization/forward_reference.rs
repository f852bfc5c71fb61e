//! Weak handles to an instance that is later in the input.
//!
//! Invariant: `bounds` has the class of every handle to the cell but `creator`, and the handles are
//! not for both a local class and an `Object`.
#![allow(unsafe_code)]

use std::collections::HashMap;

use crate::Error;
use crate::class::{Class, Instance};
use crate::typed::{ClassType, Obj, Shared, Weak, get_static_locality};

/// Its handles cannot be upgraded until it is resolved.
pub(crate) struct ForwardReference {
    creator: Weak<Instance>,
    is_local: Option<bool>,
    /// For the class of each handle, the check that another class is that one or a subclass.
    bounds: HashMap<Class, CheckSubclass>,
}

type CheckSubclass = fn(Class) -> Result<(), Error>;

impl ForwardReference {
    pub(crate) fn new() -> Self {
        Self {
            creator: Weak::allocate(),
            is_local: None,
            bounds: HashMap::new(),
        }
    }

    pub(crate) fn create_handle<C: ClassType + ?Sized>(&mut self) -> Weak<C> {
        self.bounds
            .insert(Class::of::<C>(), Class::check_subclass_of::<C>);
        if let Some(is_local) = get_static_locality::<C>()
            && *self.is_local.get_or_insert(is_local) != is_local
        {
            // No class is within both bounds, so `resolve` fails.
            return Weak::new();
        }
        // SAFETY: `resolve` checks `bounds`, and the locality of `C` is that of the earlier handles.
        unsafe { self.creator.clone_as() }
    }

    pub(crate) fn resolve(self, object: Obj<Instance>) -> Result<Shared<Instance>, Error> {
        let checked = self
            .bounds
            .values()
            .try_for_each(|check| check(object.class()));
        let ((), object) = crate::support::unwind::drop_on_error(checked, object)?;
        // SAFETY: `creator` is from `allocate`, and `object` is within the class of every handle.
        Ok(unsafe { self.creator.publish(object) })
    }
}
