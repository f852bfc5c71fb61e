//! What generated code calls. None of it is part of the public API.

pub use std::any::type_name;
pub use std::borrow::ToOwned;
pub use std::boxed::Box;
pub use std::vec::Vec;

pub use fixed_class_macros::{
    Configured, erase, generate_symbol_name, inherit, lower_fields, make, match_class,
    rename_function,
};
#[cfg(feature = "serde")]
pub use serde;

pub use crate::access::fields::{
    ChainLink, Guard as FieldGuard, Marker as FieldMarker, OpaqueInstance, ReadOnlySlot,
    WritableSlot, access_exclusive, access_shared, check_class_reference, get_markers,
    migrate_if_outdated,
};
pub use crate::access::{borrow_slots, borrow_slots_mut, get, get_mut, set, store};
pub use crate::class::{Access, Cell, InlineCache};
pub use crate::dispatch::self_dispatch::{ClassIf, is_zero_sized_result};
pub use crate::dispatch::standard_traits::{format_instance, get_error_source};
pub use crate::dispatch::{
    ActiveChain, AfterIsImpossible, Batch, BeforeIsImpossible, BoxedFuture, CallFuture,
    CloneArgument, ClosureSymbol, CompiledMethod, CopyArgument, Form, Function, GenericStatics,
    HandleRef, HasGeneric, InstanceIsConsumed, KeyRef, Link, MethodDescriptor, MethodEntry,
    MethodFuture, MethodSymbol, Never, NextIsImpossible, OnlyInStandard, Open, Owned,
    OwnedFallback, OwnerRef, Pointer, PoolCursor, RawBound, RawNext, SendIf, Signature,
    SourceLocation, Specializer, StaticChain, ThinRef, Thunks, TryCallFuture, call, call_all,
    call_link, cast_same_type, check_form, must_share, name_pool_thunk, name_thunk,
    require_send_if, try_call,
};
pub use crate::placement::{AccessFrequency, AutoFix, IndexConstraint, Plan, SlotSpec};
#[cfg(feature = "reload")]
pub use crate::reload::private::*;
#[cfg(feature = "serde")]
pub use crate::serialization::{SaveWith, serialize};
pub use crate::support::registration::submit;
pub use crate::tracking::CallSite;
pub use crate::typed::make::{Complete, Given, Gives, Make, NotAbstract, SlotName, slot_names};
pub use crate::typed::position::*;
pub use crate::typed::select::{IntoScrutinee, bind_arm, test_arm};
pub use crate::typed::{
    Builder, Compiled, Concat, Description, DropHookOf, FunctionsOf, Implementor, Implements,
    Inherited, Inherits, InheritsMixin, Key, NamedTrait, ObjectKey, OwnSlotTypes, Probe,
    ProbeFallback, Same, SameTrait, Shape, SlotOf, Statics, UniqueShared, construct, derive,
    into_values, require_class_trait, require_declaration, same_ancestor, try_construct,
};
pub use crate::value::Derives;
pub use crate::{
    __fixed_class_debug_expression as debug_expression, __fixed_class_not_a_class as not_a_class,
    __fixed_class_register as register,
    to_write_your_own_new_rename_this_one_with_class_option_new,
};
