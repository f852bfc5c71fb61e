//! Generic functions.
//!
//! An effective method is a *chain* of links, one for each method. Each method's code calls the next
//! link: a before method after running its body, an after method before running it. So there is one
//! calling convention, and a call interprets nothing.
//!
//! Invariants:
//! - All code of one generic function has the type `unsafe fn(*const Link, D, P, Q, T) -> R`, up to
//!   lifetimes: `D` holds the dispatched arguments and the others hold the rest. Only the primary
//!   methods under a [`Combination`](combination::Combination) have another result.
//! - A chain is called only with instances of classes that all its methods apply to.
//! - A chain of compiled methods is never freed. A chain with a closure stays alive while a call holds
//!   a `ChainGuard` for it. The call of an `async` function lasts until its future is dropped.

mod argument;
mod batch;
mod bound;
mod cache;
mod call;
mod chain;
mod chain_cache;
mod chain_guard;
mod check;
mod checked_chain;
pub mod combination;
mod compiled;
mod dependents;
mod explain;
mod form;
mod function;
mod future;
mod group_table;
mod groups;
mod method;
mod method_set;
mod never;
mod next;
mod observers;
mod owned;
mod sealed;
mod select;
pub(crate) mod self_dispatch;
pub mod standard_traits;
mod symbol;
mod table;

pub use argument::{HandleRef, KeyRef, OwnerRef, ThinRef};
pub use batch::{Batch, PoolCursor, call_all};
pub use bound::{Bound, RawBound};
pub use call::{ActiveChain, Thunks, call, call_link, try_call};
pub use chain::Link;
pub(crate) use compiled::get_linked_methods;
pub use compiled::{
    AfterIsImpossible, BeforeIsImpossible, CompiledMethod, Generic, GenericStatics, HasGeneric,
    InstanceIsConsumed, MethodDescriptor, MethodEntry, NextIsImpossible, OnlyInStandard, Open,
    Signature, SourceLocation, Specializer,
};
pub use explain::{ExplainedMethod, Explanation};
pub use form::{Form, check_form};
pub use function::Function;
pub(crate) use function::{FUNCTIONS, invalidate_classes};
pub use future::{BoxedFuture, CallFuture, MethodFuture, SendIf, TryCallFuture, require_send_if};
pub(crate) use method::Method;
pub use method::{MethodGuard, MethodId, Pointer, Qualifier};
pub use never::Never;
pub use next::{Next, RawNext};
pub use owned::{CloneArgument, CopyArgument, Owned, OwnedFallback, must_share};
pub use sealed::{RawStaticChain, StaticChain};
pub use symbol::{ClosureSymbol, MethodSymbol, cast_same_type, name_pool_thunk, name_thunk};

/// The maximum number of dispatched parameters.
const MAX_ARITY: usize = 4;
