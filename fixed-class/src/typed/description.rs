//! The description of a class that `#[class]` passes to the library.
//!
//! A description is built by code on first use. As static data, each name and function in it would
//! cost a relocation at start-up.
//!
//! Invariant: only [`ClassType::describe`] receives a [`Description`], so the safety contract of
//! `ClassType` guarantees that the types passed to these methods are those of the class and its
//! slots.
#![allow(unsafe_code, missing_docs)]

use std::any::Any;
use std::error::Error as StdError;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;

use super::{
    ClassType, Compiled, HasLineage, Obj, Owner, RegistrationHooks, SlotOf, ThreadSafe, erase,
    get_binding,
};
use crate::Error;
use crate::class::{
    Access, ClassId, CloneHook, DefaultInputs, Definition, DependentDefault, Instance, Migration,
    SlotDef, SlotDefault,
};
use crate::support::features::Reload;
use crate::support::unwind::{Caught, catch};
use crate::value::{Derives, OpsOf, Supplier};

pub struct Description {
    pub(crate) definition: Definition,
    pub(crate) root: Option<ClassId>,
    pub(crate) parents: Vec<Compiled>,
    /// In the order of their slots.
    pub(crate) ancestors: Vec<Compiled>,
    pub(crate) slots: Vec<SlotDef>,
    /// Overrides of inherited slots, by class and position. Only their defaults and traits are used.
    pub(crate) overrides: Vec<(Compiled, usize, SlotDef)>,
    pub(crate) register_types: <Reload as RegistrationHooks>::TypeRegistration,
}

impl Description {
    pub(crate) fn default() -> Self {
        Self {
            definition: Definition::default(),
            root: None,
            parents: Vec::new(),
            ancestors: Vec::new(),
            slots: Vec::new(),
            overrides: Vec::new(),
            register_types: Default::default(),
        }
    }

    /// `get_declaration` returns an ancestor's class ID, and its definition as it was compiled.
    pub(crate) fn into_definition(
        self,
        get_declaration: impl Fn(Compiled) -> (ClassId, Arc<Definition>),
    ) -> Definition {
        let mut definition = self.definition;
        definition.parents = self
            .parents
            .iter()
            .map(|&parent| get_declaration(parent).0)
            .collect();
        if definition.parents.is_empty() && !definition.kind.is_local {
            definition.parents.push(ClassId::OBJECT);
        }
        if let Some(hook) = definition.clone.as_mut().and_then(Arc::get_mut) {
            let ancestors = self.ancestors.iter();
            hook.ancestors = ancestors.map(|&class| get_declaration(class).0).collect();
        }
        definition.slots = self.slots.into_iter().map(Arc::new).collect();
        for (class, position, changes) in self.overrides {
            let slot_override =
                definition.get_or_insert_override(get_declaration(class).1.slots[position].id);
            (slot_override.default, slot_override.ops) = (changes.default, changes.ops);
        }
        definition
    }

    /// Starts the description. It is not generic, so that it is not compiled again for each class.
    pub fn class(
        &mut self,
        name: &'static str,
        path: &'static str,
        docs: &'static str,
        drop_hook: DropHook,
    ) {
        // The defaults must be those of the class's own image, in which this function runs.
        *self = Self::default();
        let definition = &mut self.definition;
        (definition.name, definition.path, definition.docs) =
            (name.into(), path.into(), docs.into());
        definition.kind.is_compiled = true;
        definition.drop = drop_hook.0;
    }

    pub fn kind(&mut self, is_abstract: bool, is_final: bool, is_local: bool) {
        let kind = &mut self.definition.kind;
        (kind.is_abstract, kind.is_final, kind.is_local) = (is_abstract, is_final, is_local);
    }

    pub fn generic(&mut self, family: &'static str) {
        self.definition.family = Some(family);
    }

    pub fn was(&mut self, name: &'static str) {
        self.definition.former_names.push(name);
    }

    pub fn derive(&mut self, derive: Derives) {
        self.definition.derives = self.definition.derives.union(derive);
    }

    pub fn parent<P: HasLineage<DIGEST> + ?Sized, const DIGEST: u64>(&mut self) {
        self.parents.push(Compiled::of::<P>());
    }

    pub fn ancestor(&mut self, ancestor: Compiled) {
        self.ancestors.push(ancestor);
    }

    pub fn init<C: ClassType + ?Sized, R: HookResult + 'static>(&mut self, hook: fn(&mut C) -> R) {
        self.definition.init = Some(Arc::new(move |instance| {
            // SAFETY: `Definition::init` is called with exclusive access to an instance of its class,
            // `C`.
            catch(|| hook(unsafe { &mut *C::from_erased(instance.as_ptr()) }).into_result())
        }));
    }

    pub fn clone_with<C: ClassType + ?Sized>(&mut self, function: fn(&C) -> Obj<C>) {
        let function = Box::new(move |original: &Instance| {
            catch(|| {
                let original = original
                    .downcast_ref()
                    .expect("the hook is of the instance's class");
                let clone = function(original);
                let (expected, actual) = (get_binding::<C>().layout.class, erase(&*clone).class());
                assert!(
                    actual == expected,
                    "the `clone` function of class `{expected}` returned an instance of `{actual}`; it must return one of exactly `{expected}`"
                );
                ManuallyDrop::new(Obj::into_storage(clone)).0
            })
        });
        self.definition.clone = Some(Arc::new(CloneHook {
            function,
            ancestors: Vec::new(),
        }));
    }

    pub fn override_slot<D: SlotOf<I> + ?Sized, const I: usize>(
        &mut self,
    ) -> SlotDescription<'_, D::Type> {
        self.overrides
            .push((Compiled::of::<D>(), I, SlotDef::new::<D::Type>("".into())));
        SlotDescription(
            &mut self.overrides.last_mut().expect("just pushed").2,
            PhantomData,
        )
    }

    fn add_slot<T: Any>(
        &mut self,
        name: &'static str,
        is_thread_safe: bool,
    ) -> SlotDescription<'_, T> {
        self.slots.push(SlotDef {
            is_compiled: true,
            is_thread_safe,
            ..SlotDef::new::<T>(name.into())
        });
        SlotDescription(self.slots.last_mut().expect("just pushed"), PhantomData)
    }
}

/// Runs the `Drop` of a class, if it has one.
pub struct DropHook(Option<unsafe fn(NonNull<Instance>) -> Caught>);

pub struct DropHookOf<C: ?Sized>(PhantomData<C>);

impl<C: ClassType + ?Sized> DropHookOf<C> {
    pub const HOOK: DropHook = DropHook(if std::mem::needs_drop::<C>() {
        Some(Self::run_drop)
    } else {
        None
    });

    /// # Safety
    /// `instance` is an initialised `C` that is being destroyed.
    unsafe fn run_drop(instance: NonNull<Instance>) -> Caught {
        // SAFETY: the caller guarantees that `instance` is a `C`. `ClassType` guarantees that `C`
        // has no drop glue, so only its `Drop` runs.
        catch(|| unsafe { C::from_erased(instance.as_ptr()).drop_in_place() })
    }
}

pub struct SlotDescription<'a, T>(pub(crate) &'a mut SlotDef, PhantomData<fn(T) -> T>);

impl<'a, T: Any> SlotDescription<'a, T> {
    pub fn docs(self, docs: &'static str) -> Self {
        self.0.docs = docs.into();
        self
    }

    /// Without this call, the slot is `Access::Writable`.
    pub fn access(self, access: Access) -> Self {
        self.0.access = access;
        self
    }

    pub fn default(self, create_default: fn() -> T) -> Self {
        self.0.default = Some(SlotDefault::Independent(Supplier::new(create_default)));
        self
    }

    pub fn dependent_default(self, compute: fn(&DefaultInputs<'_>) -> Result<T, Error>) -> Self {
        let migration = Migration {
            reads_added_slots: true,
            ..Migration::new(move |old| old.compute_default(compute))
        };
        let default = DependentDefault::new(compute, migration);
        self.0.default = Some(SlotDefault::Dependent(Arc::new(default)));
        self
    }

    /// Clones the slot with `F`, in place of the `Clone` of its type.
    pub fn clone_with<F: Fn(&T) -> T + Copy>(self, _: F) -> Self {
        /// # Safety
        /// A value of `F` exists, `source` is a borrowed `T`, and `destination` is memory for one.
        unsafe fn clone<T, F: Fn(&T) -> T + Copy>(source: NonNull<u8>, destination: NonNull<u8>) {
            // SAFETY: the caller guarantees a value of `F`, a `T` at `source`, and memory for one at
            // `destination`.
            unsafe {
                let value = create_zero_sized::<F>()(source.cast().as_ref());
                destination.cast().write(value);
            }
        }
        // SAFETY: the slot has the type `T`, and `clone_with` received a value of `F`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops).set_clone(clone::<T, F>) };
        self
    }

    pub fn reader<C: ClassType + ?Sized, F: Fn(&C) -> &T + Copy>(self, _: F) -> Self {
        self.0.wrappers.reader = Some(|instance| {
            // SAFETY: `Wrappers::reader` is called with an instance of the slot's class, `C`.
            let this = unsafe { &*C::from_erased((&raw const *instance).cast_mut()) };
            // SAFETY: `reader` received a value of `F`.
            catch(|| NonNull::from(unsafe { create_zero_sized::<F>() }(this)).cast())
        });
        self
    }

    pub fn writer<C: ClassType + ?Sized, F: Fn(&mut C, T) -> Result<(), Error> + Copy>(
        self,
        _: F,
    ) -> Self {
        self.0.wrappers.writer = Some(|instance, value| {
            // SAFETY: `Wrappers::writer` is called with an instance of the slot's class, `C`, and a
            // value of the slot's type, `T`. `writer` received a value of `F`.
            catch(|| unsafe {
                create_zero_sized::<F>()(&mut *C::from_erased(instance), value.into_unchecked())
            })
        });
        self
    }

    pub fn was(self, name: &'static str) -> Self {
        self.0.former_names.push(name);
        self
    }

    pub fn ops(self) -> OpsOf<'a, T> {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::new(&mut self.0.ops) }
    }
}

impl DefaultInputs<'_> {
    /// The value of slot `I` of the class `D`.
    pub fn get_input<D: SlotOf<I> + ?Sized, const I: usize>(&self) -> Result<&D::Type, Error> {
        let value = self.get_value(get_binding::<D>().get_slot(I))?;
        // SAFETY: `SlotOf<I>` guarantees that the compiled slot has the type `D::Type`. `get_value`
        // returns a value of that type, which is borrowed for as long as `self`.
        Ok(unsafe { value.cast().as_ref() })
    }
}

/// Creates a value of the zero-sized closure type `F`, so that a function pointer can call it.
///
/// # Safety
/// A value of `F` exists.
unsafe fn create_zero_sized<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` is zero-sized and `Copy`, and the caller guarantees that it is inhabited.
    unsafe { NonNull::dangling().read() }
}

/// Declares a slot, with `Debug` if its type has it, so that an inspector can print any class.
///
/// `Probe::<T>::slot` resolves to the inherent function if `T: Debug`, and otherwise to
/// `ProbeFallback::slot`.
pub struct Probe<T>(PhantomData<T>);

impl<T: Any + Debug> Probe<T> {
    pub fn slot<'a>(class: &'a mut Description, name: &'static str) -> SlotDescription<'a, T>
    where
        T: ThreadSafe,
    {
        class.add_slot(name, true).with_debug()
    }

    pub fn local_slot<'a>(
        class: &'a mut Description,
        name: &'static str,
    ) -> SlotDescription<'a, T> {
        class.add_slot(name, false).with_debug()
    }
}

impl<T: Any + Debug> SlotDescription<'_, T> {
    fn with_debug(self) -> Self {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops) }.Debug();
        self
    }
}

pub trait ProbeFallback<T: Any> {
    fn slot<'a>(class: &'a mut Description, name: &'static str) -> SlotDescription<'a, T>
    where
        T: ThreadSafe,
    {
        class.add_slot(name, true)
    }

    fn local_slot<'a>(class: &'a mut Description, name: &'static str) -> SlotDescription<'a, T> {
        class.add_slot(name, false)
    }
}

impl<T: Any> ProbeFallback<T> for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "an `init` hook cannot return `{Self}`",
    note = "return `()`, or `Result<(), E>` with an error type or a string for `E`"
)]
pub trait HookResult {
    fn into_result(self) -> Result<(), Error>;
}

impl HookResult for () {
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

impl<E: Into<Box<dyn StdError + Send + Sync>>> HookResult for Result<(), E> {
    fn into_result(self) -> Result<(), Error> {
        self.map_err(|error| {
            error
                .into()
                .downcast()
                .map_or_else(Error::custom, |error| *error)
        })
    }
}
