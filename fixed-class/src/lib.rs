//! Classes that can change while the program runs, at the speed of plain structs.
//!
//! ```
//! use fixed_class::prelude::*;
//!
//! #[class]
//! pub struct Shape { #[fixed_index(0)] pub sides: u32 }
//!
//! #[class(extends(Shape))]
//! pub struct Star {}
//!
//! #[generic]
//! fn corners(shape: &Shape) -> u32 { shape.sides }
//!
//! #[method(corners)]
//! fn points(star: &Star, next: Next) -> u32 { next.call(star) / 2 }
//!
//! let shape: Obj<Shape> = Star::new(10).upcast();
//! Class::of::<Shape>().redefine().slot("colour", "gold").commit()?;
//! assert_eq!((corners(&shape), shape.slot::<&str>("colour")?), (5, &"gold"));
//! # Ok::<(), fixed_class::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Declare and make classes | [`class`](macro@class), [`make!`] |
//! | Own instances | [`Obj`], [`Inline`], [`Shared`], [`Pool`] |
//! | Reach slots by name | [`Instance`], [`SlotKey`] |
//! | Add behaviour | [`methods`], [`generic`], [`fields`] |
//! | Make or change a class at run time | [`Class::define`], [`Class::redefine`] |
//! | Follow a name that seldom changes | [`Namespace`], [`track!`] |
//!
//! The features are `reload` for plugins and hot reload, `serde` for saving instances, and `rayon`
//! for parallel iteration over pools. None is on by default.

#![deny(unsafe_code)]
// Some of the core is used only by a feature. A build with both finds what is really unused.
#![cfg_attr(
    not(all(feature = "reload", feature = "serde")),
    allow(dead_code, unused_imports)
)]

#[cfg(all(target_family = "wasm", feature = "reload"))]
compile_error!(
    "the `reload` feature of fixed-class needs dynamic libraries, which WebAssembly lacks"
);

// Each layer may use only those before it; `tests/layers` checks that.
mod support;

mod value;

mod placement;

mod class;

mod instance;

mod typed;

pub mod pool;

mod dispatch;

mod access;

mod redefine;

mod tracking;

#[cfg(feature = "serde")]
mod serialization;

#[cfg(feature = "reload")]
pub mod reload;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use access::{SlotKey, SlotWrite, write_slot};
pub use class::{Class, HEADER_SIZE, Instance, Old, Slot};
pub use dispatch::{
    Bound, ExplainedMethod, Explanation, Generic, MethodGuard, MethodId, Next, Qualifier,
    combination,
};
#[doc = include_str!("reload/slot_type.md")]
pub use fixed_class_macros::SlotType;
#[doc = include_str!("dispatch/attributes/after.md")]
pub use fixed_class_macros::after;
#[doc = include_str!("dispatch/attributes/around.md")]
pub use fixed_class_macros::around;
#[doc = include_str!("dispatch/attributes/before.md")]
pub use fixed_class_macros::before;
#[doc = include_str!("typed/attribute.md")]
pub use fixed_class_macros::class;
#[cfg(feature = "reload")]
#[doc = include_str!("reload/export.md")]
pub use fixed_class_macros::export;
#[doc = include_str!("access/fields.md")]
pub use fixed_class_macros::fields;
#[doc = include_str!("dispatch/attributes/generic.md")]
pub use fixed_class_macros::generic;
#[doc = include_str!("dispatch/attributes/method.md")]
pub use fixed_class_macros::method;
#[doc = include_str!("dispatch/attributes/methods.md")]
pub use fixed_class_macros::methods;
#[doc = include_str!("dispatch/attributes/sealed.md")]
pub use fixed_class_macros::sealed;
pub use instance::SlotValue;
pub use placement::CELL_SIZE;
pub use pool::{Key, Pool};
pub use redefine::{ClassChanges, Define, NewSlot, Redefine, Report};
#[cfg(feature = "reload")]
pub use reload::private::SlotType;
#[cfg(feature = "serde")]
pub use serialization::{DeserializeClass, Graph, explain, load_format_1};
pub use support::error::{Error, ErrorKind};
pub use support::signal::Watch;
pub use tracking::{Namespace, Tracked};
pub use typed::{
    AsClass, AsClassMut, ClassTrait, ClassType, CloneClass, DefaultClass, Inline, InlineClass,
    Instantiate, IsA, Obj, Object, Owner, ReadGuard, Shared, Weak, WriteGuard,
};

/// What most code that uses classes needs.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Door { pub open: bool }
///
/// let door: Obj<Door> = make!(Door { open: true });
/// ```
pub mod prelude {
    pub use crate::{
        Class, ClassType, Inline, Instance, IsA, Next, Obj, Object, Shared, SlotKey, after, around,
        before, class, fields, generic, make, match_class, method, methods, sealed, try_make,
    };
}
