//! The descriptors that `#[generic]` and the method attributes generate.
//!
//! The `unsafe` constructors here establish the first invariant in `dispatch/mod.rs`: all code of a
//! generic function has that function's type.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use super::argument::Dispatched;
use super::group_table::GroupTable;
use super::method::{Method, MethodClass, Origin, Pointer};
use super::table::Table;
use super::{Function, MAX_ARITY, Qualifier, RawStaticChain, Thunks};
use crate::Object;
use crate::support::features::{IS_RELOAD_ENABLED, Reload};
use crate::support::image::{Image, ImageHooks};
use crate::support::registration::collect_entries;
use crate::typed::{ClassType, Compiled};

/// Every compiled method that is linked into this image.
pub(crate) fn get_linked_methods() -> &'static [MethodEntry] {
    collect_entries!(FC_0_1_METHODS, MethodEntry)
}

/// The type that represents a generic function. For `#[generic] fn launch` it is `launch`.
///
/// ```
/// use fixed_class::{Generic, prelude::*};
///
/// #[generic]
/// fn launch(_: &Object) {}
///
/// fn takes<G: Generic>() {}
/// takes::<launch>();
/// ```
///
/// # Safety
/// Only `#[generic]` may implement this. `statics` must return this function's own statics, and all
/// code registered for the function must have its signature.
pub unsafe trait Generic: Sized + 'static {
    /// A tuple with one erased argument for each dispatched parameter.
    #[doc(hidden)]
    type Dispatched: Dispatched;
    /// A transparent wrapper of [`RawNext`](super::RawNext), with the function's own `call`.
    #[doc(hidden)]
    type Next;
    #[doc(hidden)]
    type Bound<'instance>;
    /// An instantiation of [`Form`](super::Form).
    #[doc(hidden)]
    type Form;
    #[doc(hidden)]
    const HANDLE: Self;
    /// A hash of the name, which makes the scan for its methods cheap.
    #[doc(hidden)]
    const KEY: u64;
    /// The code of the default body, if it is a whole effective method that ignores its link.
    #[doc(hidden)]
    const DEFAULT_CODE: Option<Pointer> = None;

    #[doc(hidden)]
    fn statics() -> &'static GenericStatics;
}

/// The run-time state of one `#[generic]` item, in one image.
pub struct GenericStatics {
    pub(super) table: Table,
    /// The function's only method is this image's default body, so calls need no dispatch.
    pub(super) has_only_default: AtomicBool,
    /// Created when `table` reaches its limit.
    pub(super) group_table: OnceLock<Box<GroupTable>>,
    describe: fn() -> Signature,
    attached: OnceLock<(&'static Function, Signature)>,
}

pub struct Signature {
    pub key: u64,
    pub name: &'static str,
    pub module: &'static str,
    pub declared: Vec<Compiled>,
    pub thunks: Thunks,
    /// The code that folds the primary methods' results, and the thunks for calling those.
    pub combiner: Option<(Pointer, Thunks)>,
    /// The default body, or all the methods of a sealed function.
    pub methods: Vec<CompiledMethod>,
    pub fused: Vec<RawStaticChain>,
    /// The name of a tuple of references to the declared classes.
    pub classes: &'static str,
    /// The parts of the signature that type names omit: lifetimes, dispatch and combination.
    pub shape: &'static str,
}

impl Pointer {
    pub const fn new(code: *const ()) -> Self {
        Self(code)
    }
}

impl GenericStatics {
    /// # Safety
    /// `describe` must return the correct `Signature` of the one generic function that uses these
    /// statics.
    pub const unsafe fn new(describe: fn() -> Signature) -> Self {
        Self {
            table: Table::new(),
            has_only_default: AtomicBool::new(false),
            group_table: OnceLock::new(),
            describe,
            attached: OnceLock::new(),
        }
    }

    fn get_or_attach(&'static self) -> &'static (&'static Function, Signature) {
        // A plugin's functions are attached while it loads, possibly on another thread, so wait for
        // that.
        if self.attached.get().is_none() && Reload::is_plugin(Image::get_current()) {
            return self.attached.wait();
        }
        self.attached.get_or_init(|| {
            let signature = (self.describe)();
            let linked = get_linked_methods()
                .iter()
                .filter(|entry| entry.key == signature.key)
                .map(MethodEntry::describe);
            let methods = signature
                .methods
                .iter()
                .copied()
                .chain(linked.filter(|method| std::ptr::eq(method.statics, self)));
            (Function::new(&signature, methods), signature)
        })
    }

    pub(crate) fn describe(&self) -> Signature {
        (self.describe)()
    }

    pub(crate) fn attach(&self, function: &'static Function, signature: Signature) {
        self.attached.get_or_init(|| (function, signature));
    }

    pub fn function(&'static self) -> &'static Function {
        self.get_or_attach().0
    }

    pub(crate) fn get_signature(&'static self) -> &'static Signature {
        &self.get_or_attach().1
    }

    /// Returns the code for a table entry that calls through its `target`.
    pub(super) fn get_enter_code(&'static self) -> *const () {
        self.get_signature().thunks.enter.0
    }
}

/// The registration of a method. It costs one relocation, and runs no code at start-up.
pub struct MethodEntry {
    key: u64,
    describe: fn() -> CompiledMethod,
}

/// A method of `G`.
#[repr(transparent)]
pub struct MethodOf<G>(CompiledMethod, PhantomData<G>);

impl MethodEntry {
    pub(crate) fn describe(&self) -> CompiledMethod {
        (self.describe)()
    }

    pub const fn new<G: Generic>(describe: fn() -> MethodOf<G>) -> Self {
        // SAFETY: `MethodOf<G>` is a `repr(transparent)` wrapper of `CompiledMethod`, so the two
        // function pointer types are ABI-compatible.
        let describe =
            unsafe { std::mem::transmute::<fn() -> MethodOf<G>, fn() -> CompiledMethod>(describe) };
        Self {
            key: G::KEY,
            describe,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Specializer {
    pub(crate) class: fn() -> Compiled,
    pub(super) key: u64,
    /// The keys of the class and its ancestors, as far as the compiler knows them.
    pub(super) precedence: &'static [u64],
    /// Whether the class can have instances only after this exact type is registered. That is false for
    /// a root class, and for a generic class, which another image may have instantiated.
    requires_registration: bool,
    pub(crate) path: Option<fn() -> &'static str>,
}

impl Specializer {
    pub const fn of<C: ClassType + ?Sized>() -> Self {
        Self {
            class: Compiled::of::<C>,
            key: C::SHAPE.key,
            precedence: C::SHAPE.precedence,
            requires_registration: !C::SHAPE.is_generic && C::SHAPE.key > <Object>::SHAPE.key,
            path: if IS_RELOAD_ENABLED {
                Some(std::any::type_name::<C>)
            } else {
                None
            },
        }
    }
}

/// The code of a compiled method of `G`.
pub struct MethodDescriptor<G>(pub(super) RawMethodDescriptor, PhantomData<fn(G) -> G>);

#[derive(Clone, Copy)]
pub(super) struct RawMethodDescriptor {
    pub(super) qualifier: Qualifier,
    pub(super) specializers: [Option<Specializer>; MAX_ARITY],
    pub(super) code: Pointer,
    pub(super) body: Pointer,
    batch_loop: Pointer,
    tracked_code: Pointer,
    pub(super) is_leaf: bool,
}

impl<G> Clone for MethodDescriptor<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for MethodDescriptor<G> {}

impl<G: Generic> MethodDescriptor<G> {
    /// # Safety
    /// - `code` must have the type that `G` requires for `qualifier`, accept any instances of
    ///   `method_specializers`, and read its link's body as an `F`.
    /// - If `is_leaf` is true, `code` must not call the next link.
    /// - `batch_loop` must be null, or run a [`Batch`](super::Batch) with `code`, which must then
    ///   return `G`'s result type.
    pub const unsafe fn new<F: Sync, const N: usize>(
        qualifier: Qualifier,
        method_specializers: [Specializer; N],
        code: *const (),
        batch_loop: *const (),
        body: &'static F,
        is_leaf: bool,
    ) -> Self {
        let (mut specializers, mut index) = ([None; MAX_ARITY], 0);
        while index < N {
            specializers[index] = Some(method_specializers[index]);
            index += 1;
        }
        let (code, body) = (Pointer(code), Pointer(std::ptr::from_ref(body).cast()));
        Self(
            RawMethodDescriptor {
                qualifier,
                specializers,
                code,
                body,
                batch_loop: Pointer(batch_loop),
                tracked_code: Pointer(std::ptr::null()),
                is_leaf: is_leaf && size_of::<F>() == 0,
            },
            PhantomData,
        )
    }

    /// # Safety
    /// `tracked_code` must point to a `&'static dyn` of the trait that `G` passes to
    /// [`Link::get_tracked_code`](super::Link::get_tracked_code), and run the same thunk as `code`.
    pub const unsafe fn with_tracked_code(mut self, tracked_code: *const ()) -> Self {
        self.0.tracked_code = Pointer(tracked_code);
        self
    }

    pub const fn get_code(self) -> Pointer {
        self.0.code
    }

    /// Describes a method that is declared separately from its generic function.
    pub fn open(self, source: SourceLocation) -> MethodOf<G>
    where
        G: Open,
    {
        MethodOf(self.own(source, false), PhantomData)
    }

    /// Describes a default body or a method of a sealed function. Only `Signature::methods` lists
    /// these.
    pub fn own(self, source: SourceLocation, is_default: bool) -> CompiledMethod {
        CompiledMethod {
            statics: G::statics(),
            descriptor: self.0,
            source,
            is_default,
        }
    }
}

#[derive(Clone, Copy)]
pub struct SourceLocation {
    pub name: &'static str,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy)]
pub struct CompiledMethod {
    pub(crate) statics: &'static GenericStatics,
    descriptor: RawMethodDescriptor,
    pub(crate) source: SourceLocation,
    pub(crate) is_default: bool,
}

impl CompiledMethod {
    pub(crate) fn get_qualifier(&self) -> Qualifier {
        self.descriptor.qualifier
    }

    pub(crate) fn list_specializers(&self) -> impl Iterator<Item = Specializer> + use<> {
        self.descriptor.specializers.into_iter().flatten()
    }

    /// Creates the run-time `Method`. It may register a specializer, so the caller must hold no lock.
    pub(super) fn build(self, id: u64, position: usize) -> Method {
        let RawMethodDescriptor {
            qualifier,
            code,
            body,
            batch_loop,
            tracked_code,
            is_leaf,
            ..
        } = self.descriptor;
        Method {
            id,
            qualifier,
            specializers: self
                .list_specializers()
                .map(|specializer| match specializer.requires_registration {
                    true => MethodClass::Compiled(specializer.class),
                    false => MethodClass::Known((specializer.class)().get_class()),
                })
                .collect(),
            code,
            body,
            batch_loop,
            tracked_code,
            is_leaf,
            origin: if self.is_default {
                Origin::Default
            } else {
                Origin::Compiled
            },
            source: self.source,
            statics: self.statics,
            position,
            compiled: IS_RELOAD_ENABLED.then(|| Box::new(self)),
        }
    }
}

/// The generic function in a `#[methods]` block whose name hashes to `NAME`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not declare that generic function",
    note = "name the class whose `#[methods]` block has the `#[generic]`"
)]
pub trait HasGeneric<const NAME: u64> {
    type Function: Generic;
}

#[diagnostic::on_unimplemented(
    message = "this generic function is sealed",
    note = "put the method in its `sealed!` block"
)]
pub trait Open {}

// Nothing implements the traits below. Each is the bound of a kind of method that a function cannot have.

#[diagnostic::on_unimplemented(
    message = "this generic function cannot have after methods: its result or another parameter may keep a `&mut` argument",
    note = "use an around method"
)]
pub trait AfterIsImpossible {}

#[diagnostic::on_unimplemented(
    message = "this generic function cannot have after methods: its primary method consumes the `Obj`",
    note = "use an around method"
)]
pub trait InstanceIsConsumed {}

#[diagnostic::on_unimplemented(
    message = "this generic function cannot have before methods: another parameter may keep a `&mut` argument",
    note = "use an around method, or give the `&mut` a lifetime of its own"
)]
pub trait BeforeIsImpossible {}

#[diagnostic::on_unimplemented(
    message = "only the standard combination has before and after methods",
    note = "use an around method, or a primary one"
)]
pub trait OnlyInStandard {}

#[diagnostic::on_unimplemented(
    message = "under this combination every primary method runs, so none has a next one",
    note = "remove the `Next` parameter, or make it an around method"
)]
pub trait NextIsImpossible {}
