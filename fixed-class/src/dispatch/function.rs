//! A generic function's methods, and the tables that cache their combinations.
//!
//! No user code runs under the lock: a removed closure is dropped after the lock is released.
//!
//! The `unsafe` code relies on the invariants in `dispatch/mod.rs` and `chain_guard.rs`.
#![allow(unsafe_code)]

use std::panic::Location;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::cache::DispatchCache;
use super::chain_guard::ChainGuard;
use super::method::{Method, MethodClass, Origin, Pointer};
use super::method_set::MethodSet;
use super::observers::{ObserverStatuses, StaleClasses};
use super::{
    CompiledMethod, GenericStatics, MAX_ARITY, MethodId, Qualifier, Signature, SourceLocation,
};
use crate::class::{Class, Layout, LayoutId};
use crate::support::global::Global;
use crate::support::signal::{Callbacks, Signal, Watch};
use crate::support::unwind::drop_on_error;
use crate::{Error, ErrorKind};

/// The untyped part of a generic function.
pub struct Function {
    name: &'static str,
    pub(super) declared: &'static [Class],
    state: Mutex<State>,
    pub(super) stale_classes: StaleClasses,
    changed: Signal,
}

pub(super) struct State {
    pub(super) methods: MethodSet,
    /// Compiled methods of which a newer image has a version.
    shadowed: Vec<Arc<Method>>,
    last_method_id: u64,
    /// One for each image that has called the function.
    caches: Vec<DispatchCache>,
    pub(super) observer_statuses: ObserverStatuses,
}

impl Function {
    pub(crate) fn new(
        signature: &Signature,
        methods: impl Iterator<Item = CompiledMethod>,
    ) -> &'static Self {
        let methods: Vec<_> = (0..)
            .zip(methods)
            .map(|(id, method)| Arc::new(method.build(id, id as usize)))
            .collect();
        let declared = &*Box::<[Class]>::leak(
            signature
                .declared
                .iter()
                .map(|class| class.get_class())
                .collect(),
        );
        let function = &*Box::leak(Box::new(Self {
            name: signature.name,
            declared,
            state: Mutex::new(State {
                last_method_id: methods.len() as u64,
                methods: MethodSet::new(declared, methods),
                shadowed: Vec::new(),
                caches: Vec::new(),
                observer_statuses: ObserverStatuses::new(&declared[..1]),
            }),
            stale_classes: StaleClasses::default(),
            changed: Signal::new(),
        }));
        lock_functions().push(function);
        function
    }

    pub(crate) fn get_name(&self) -> &'static str {
        self.name
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Selects the effective method for instances of the physical `layouts`, and caches it.
    ///
    /// # Safety
    /// `statics` must belong to the current image.
    pub(super) unsafe fn resolve(
        &self,
        statics: &'static GenericStatics,
        layouts: &mut [&'static Layout],
    ) -> Result<ChainGuard, Error> {
        let (mut state, mut layout_ids) = (self.lock(), [LayoutId::NONE; MAX_ARITY]);
        // Read the live layouts under the lock, so that a concurrent redefinition is either visible
        // here or resets the entry afterwards.
        for (layout_id, layout) in layout_ids.iter_mut().zip(&mut *layouts) {
            (*layout_id, *layout) = (layout.id, layout.get_live());
        }
        let State {
            methods, caches, ..
        } = &mut *state;
        let index = caches
            .iter()
            .position(|cache| ptr::eq(cache.statics, statics));
        let index = index.unwrap_or_else(|| {
            caches.reserve_exact(1);
            let cache = DispatchCache::new(statics, self.declared);
            cache.update_default_flag(methods);
            caches.push(cache);
            caches.len() - 1
        });
        // SAFETY: the cache is that of `statics`, which the caller guarantees is in this image.
        let outcome = unsafe { caches[index].resolve(methods, layout_ids, layouts) };
        drop(state);
        outcome.map_err(|failure| failure.describe(self.name, layouts))
    }

    /// Adds a closure as a method.
    ///
    /// # Safety
    /// `code` must have the type that the function requires for `qualifier`, accept the declared
    /// classes, and read its link's body as an `F`. `statics` must be the function's statics in the
    /// image that contains `code`. `tracked_code` must be null, or valid for
    /// `MethodDescriptor::with_tracked_code`.
    #[track_caller]
    pub unsafe fn add<F: Send + Sync + 'static>(
        statics: &'static GenericStatics,
        qualifier: Qualifier,
        classes: &[Class],
        code: *const (),
        tracked_code: *const (),
        closure: F,
    ) -> Result<MethodId, Error> {
        let (function, closure, location) =
            (statics.function(), Arc::new(closure), Location::caller());
        let ((), closure) = drop_on_error(function.check_classes(classes), closure)?;
        let method = Method {
            id: 0,
            qualifier,
            specializers: classes.iter().copied().map(MethodClass::Known).collect(),
            code: Pointer(code),
            body: Pointer(Arc::as_ptr(&closure).cast()),
            batch_loop: Pointer(ptr::null()),
            tracked_code: Pointer(tracked_code),
            is_leaf: false,
            origin: Origin::Closure(closure),
            source: SourceLocation {
                name: "(closure)",
                module: "",
                file: location.file(),
                line: location.line(),
                column: location.column(),
            },
            statics,
            position: usize::MAX,
            compiled: None,
        };
        let mut state = function.lock();
        state.last_method_id += 1;
        let id = state.last_method_id;
        let method = Arc::new(Method { id, ..method });
        state.methods.insert_closure(&method);
        function
            .finish_change(state, &[method], Callbacks::default())
            .run();
        Ok(MethodId { function, id })
    }

    /// Removes a method that was added at run time.
    pub fn remove(&self, method: MethodId) -> Result<(), Error> {
        let mut state = self.lock();
        let is_own = ptr::eq(self, method.function);
        let Some(removed) = is_own
            .then(|| state.methods.remove_closure(method.id))
            .flatten()
        else {
            let message = format!(
                "`{}` does not have {method:?}; it was removed, or belongs to another function",
                self.name
            );
            return Err(Error::new(ErrorKind::MissingMethod, message));
        };
        self.finish_change(state, &[removed], Callbacks::default())
            .run();
        Ok(())
    }

    /// Calls `callback` after each change of the function's methods.
    pub fn watch(&self, callback: impl Fn() + Send + Sync + 'static) -> Watch {
        self.changed.watch(callback)
    }

    pub(super) fn check_classes(&self, classes: &[Class]) -> Result<(), Error> {
        match classes
            .iter()
            .zip(self.declared)
            .find(|(class, declared)| !class.is_subclass_of(**declared))
        {
            None => Ok(()),
            Some((class, declared)) => {
                let message = format!(
                    "`{}` declares that parameter as `{declared}`, and `{class}` is not a subclass of it",
                    self.name
                );
                Err(Error::new(ErrorKind::UnrelatedClass, message))
            }
        }
    }

    /// Invalidates the cached results that `changed_methods` apply to, and releases the lock. The
    /// caller then drops those methods and runs the returned callbacks with no lock held.
    fn finish_change(
        &self,
        mut state: MutexGuard<'_, State>,
        changed_methods: &[Arc<Method>],
        mut callbacks: Callbacks,
    ) -> Callbacks {
        for method in changed_methods {
            for cache in &mut state.caches {
                cache.invalidate_method(method);
            }
            self.stale_classes
                .reset_statuses(&mut state.observer_statuses, method);
        }
        for cache in &state.caches {
            cache.update_default_flag(&state.methods);
        }
        self.changed.mark(&mut callbacks);
        drop(state);
        self.stale_classes.clear_slot_caches();
        callbacks
    }
}

impl Function {
    /// Returns the compiled methods, including the shadowed ones.
    pub(crate) fn list_compiled_methods(&self) -> Vec<Arc<Method>> {
        let state = self.lock();
        [state.methods.get_compiled(), &state.shadowed].concat()
    }

    /// Creates the run-time `Method`s for one image's `methods`, and assigns their IDs.
    pub(crate) fn build_methods(&self, methods: Vec<CompiledMethod>) -> Vec<Arc<Method>> {
        let first_id = {
            let mut state = self.lock();
            let first_id = state.last_method_id + 1;
            state.last_method_id += methods.len() as u64;
            first_id
        };
        let methods = methods.into_iter().enumerate();
        methods
            .map(|(index, method)| Arc::new(method.build(first_id + index as u64, index)))
            .collect()
    }

    pub(crate) fn replace_compiled(
        &self,
        active: Vec<Arc<Method>>,
        shadowed: Vec<Arc<Method>>,
        callbacks: &mut Callbacks,
    ) {
        let mut state = self.lock();
        let changed_methods = state.methods.replace_compiled(active);
        state.shadowed = shadowed;
        *callbacks = self.finish_change(state, &changed_methods, std::mem::take(callbacks));
    }
}

/// Every generic function that has been used.
pub(crate) static FUNCTIONS: Global<Mutex<Vec<&'static Function>>> =
    Global::new(Mutex::new(Vec::new()));

fn lock_functions() -> MutexGuard<'static, Vec<&'static Function>> {
    FUNCTIONS
        .get()
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Resets the entries of `classes`, whose precedence lists have changed. The cached results of
/// `has_methods_for` stay valid: they are per layout, and each of these classes has a new layout.
pub(crate) fn invalidate_classes(classes: &[Class]) {
    let functions = lock_functions().clone();
    for function in functions {
        for cache in &mut function.lock().caches {
            cache.invalidate_classes(classes);
        }
    }
}
