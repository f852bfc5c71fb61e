//! The call path. These functions are instantiated once for each generic function.
//!
//! The `unsafe` code relies on the invariants in `dispatch/mod.rs` and `table.rs`.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::mem::transmute;
use std::sync::atomic::Ordering::Relaxed;

use super::argument::Dispatched;
use super::chain_guard::ChainGuard;
use super::checked_chain::CheckedChain;
use super::method::Pointer;
use super::table::Entry;
use super::{Generic, GenericStatics, Link, MAX_ARITY};
use crate::Error;
use crate::class::LayoutId;
use crate::support::features::IS_RELOAD_ENABLED;
use crate::support::image::Image;
use crate::support::unwind::{Caught, catch, drop_on_error, resume};

/// The type of a method's code. `D` holds the dispatched arguments. `P` and `Q` are two ordinary
/// arguments, passed separately so that they use registers. `T` is a tuple of the rest.
pub(super) type Code<D, P, Q, T, R> = unsafe fn(*const Link, D, P, Q, T) -> R;

/// # Safety
/// `code` must be a `Code<D, P, Q, T, R>` whose preconditions `link` and the arguments satisfy.
#[inline(always)]
unsafe fn call_code<D, P, Q, T, R>(
    code: *const (),
    link: *const Link,
    d: D,
    p: P,
    q: Q,
    t: T,
) -> R {
    // SAFETY: the caller guarantees that `code` has this type and accepts `link` and the arguments.
    unsafe { transmute::<*const (), Code<D, P, Q, T, R>>(code)(link, d, p, q, t) }
}

/// # Safety
/// `link` must be in a live chain that applies to `d`, and its code must be a `Code<D, P, Q, T, R>`.
#[inline(always)]
pub unsafe fn call_link<D, P, Q, T, R>(link: *const Link, d: D, p: P, q: Q, t: T) -> R {
    // SAFETY: the caller guarantees that `link` is alive, and that its code has this type and applies
    // to `d`. A link's code expects that same link as its first argument.
    unsafe { call_code((*link).code, link, d, p, q, t) }
}

/// # Safety
/// `entry` must be a generic function's table entry for the layouts of `d`, whose instances must be
/// alive. The type parameters must be that function's types.
#[inline(always)]
pub(super) unsafe fn call_entry<D, P, Q, T, R>(entry: &Entry, d: D, p: P, q: Q, t: T) -> R {
    // SAFETY: the caller guarantees the types, and that `entry` is for the layouts of `d`. An entry's
    // code either ignores its link or is `enter`, which expects the entry in its place.
    unsafe { call_code(entry.code(), std::ptr::from_ref(entry).cast(), d, p, q, t) }
}

/// # Safety
/// `P`, `Q`, `T` and `R` must be `G`'s types, and `d` must hold live references to instances of `G`'s
/// declared classes.
#[inline(always)]
#[track_caller]
pub unsafe fn call<G: Generic, P, Q, T, R>(d: G::Dispatched, p: P, q: Q, t: T) -> R {
    // SAFETY: the caller guarantees that the types are `G`'s and that `d` is live. The default body
    // applies to every instance of the declared classes.
    unsafe {
        if let Some(default_code) = G::DEFAULT_CODE
            && G::statics().has_only_default.load(Relaxed)
        {
            // The code is a constant, so the optimiser can inline it. It ignores its link.
            return call_code(default_code.0, std::ptr::null(), d, p, q, t);
        }
        call_through_table::<G, P, Q, T, R>(d, p, q, t)
    }
}

/// Also fills the table, which `Bound` and `call_all` read.
///
/// # Safety
/// As for [`call`].
#[inline(always)]
#[track_caller]
pub(super) unsafe fn call_through_table<G: Generic, P, Q, T, R>(
    d: G::Dispatched,
    p: P,
    q: Q,
    t: T,
) -> R {
    // SAFETY: the caller guarantees that the types are `G`'s and that `d` is live. An entry with this
    // key is the one for these layouts.
    unsafe {
        let key = d.get_key();
        let entry = G::statics().table.get_first_entry(key);
        let is_hit = if const { G::Dispatched::ARITY > 2 } {
            entry.has::<true>(key)
        } else {
            entry.has::<false>(key)
        };
        if is_hit {
            call_entry(entry, d, p, q, t)
        } else {
            call_by_probing::<G, P, Q, T, R>(d, p, q, t)
        }
    }
}

/// Handles a miss at the first probe. A key displaced by a collision takes this path on every call, so
/// it makes only tail calls.
///
/// # Safety
/// As for [`call`].
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn call_by_probing<G: Generic, P, Q, T, R>(d: G::Dispatched, p: P, q: Q, t: T) -> R {
    // SAFETY: the caller guarantees that the types are `G`'s and that `d` is live. `find` returns the
    // entry for the layouts of `d`, or `None` if the first level has none.
    unsafe {
        match G::statics().table.find(d.get_key()) {
            Some(entry) => call_entry(entry, d, p, q, t),
            None if const { G::Dispatched::ARITY > 1 } => {
                call_by_groups::<G, P, Q, T, R>(d, p, q, t)
            }
            None => call_slow_path::<G, P, Q, T, R>(None, d, p, q, t),
        }
    }
}

/// The second level's fast path: a compiled chain at the first probe. It needs no stack frame.
///
/// # Safety
/// As for [`call`], and the first level has no entry for the arguments.
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn call_by_groups<G: Generic, P, Q, T, R>(d: G::Dispatched, p: P, q: Q, t: T) -> R {
    let load_link = |entry: &Entry| ChainGuard::get_compiled_link(entry.target());
    // SAFETY: the caller guarantees the types and the references. A link that `read_entry` returns
    // starts a permanent chain for the arguments' groups.
    unsafe {
        let groups = G::statics().group_table.get();
        match groups
            .and_then(|groups| groups.read_entry::<true, _>(d.get_layout_ids().as_ref(), load_link))
        {
            Some(link) => call_link(link, d, p, q, t),
            None => call_slow_path::<G, P, Q, T, R>(None, d, p, q, t),
        }
    }
}

/// The code of a table entry, unless its effective method can be called without a link.
///
/// # Safety
/// As for [`call`], and `entry` is the table's entry for the arguments.
unsafe fn enter<G: Generic, P, Q, T, R>(
    entry: *const Link,
    d: G::Dispatched,
    p: P,
    q: Q,
    t: T,
) -> R {
    // SAFETY: the caller guarantees the types, that `d` is live, and that `entry` points to the `Entry`
    // for `d`. Its target therefore applies to `d`, and a compiled chain is never freed.
    unsafe {
        match ChainGuard::get_compiled_link((*entry.cast::<Entry>()).target()) {
            Some(link) => call_link(link, d, p, q, t),
            None => reenter::<G, P, Q, T, R>(d, p, q, t),
        }
    }
}

/// Finds the entry again, which saves `enter` a register move on the path of a compiled chain.
///
/// # Safety
/// As for [`call`].
#[cold]
#[inline(never)]
unsafe fn reenter<G: Generic, P, Q, T, R>(d: G::Dispatched, p: P, q: Q, t: T) -> R {
    // SAFETY: the caller guarantees the types and the references, and the entry has their key.
    unsafe {
        call_slow_path::<G, P, Q, T, R>(G::statics().table.find_likely(d.get_key()), d, p, q, t)
    }
}

/// # Safety
/// As for [`call`], and `entry` is the table's entry for the arguments, if it has one.
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn call_slow_path<G: Generic, P, Q, T, R>(
    entry: Option<&Entry>,
    d: G::Dispatched,
    p: P,
    q: Q,
    t: T,
) -> R {
    // SAFETY: the caller guarantees the types, that `d` is live, and that `entry` is for `d`. The chain
    // therefore applies to `d`, and `guard` keeps it alive during the call.
    unsafe {
        match acquire_chain::<G>(entry, d) {
            Ok(guard) => call_link(guard.get_first_link(), d, p, q, t),
            Err(error) => panic!("{error}"),
        }
    }
}

/// # Safety
/// `d` must hold live references, and `entry` must be `None` or their entry in `G`'s table.
#[inline(always)]
unsafe fn acquire_chain<G: Generic>(
    entry: Option<&Entry>,
    d: G::Dispatched,
) -> Result<ChainGuard, Error> {
    // SAFETY: the caller guarantees that the references are live. Both tables are this image's.
    unsafe {
        let cached = match entry {
            Some(entry) => ChainGuard::load(entry),
            None if const { G::Dispatched::ARITY == 1 } => None,
            None => load_by_groups(G::statics(), d.get_layout_ids()),
        };
        cached.map_or_else(
            || resolve_chain(G::statics(), d.get_layout_ids().as_ref()),
            Ok,
        )
    }
}

/// Looks up the chain for `layout_ids` in the second level. It is instantiated once for each arity.
///
/// # Safety
/// `statics` must belong to the current image.
#[inline(never)]
unsafe fn load_by_groups(
    statics: &GenericStatics,
    layout_ids: impl AsRef<[LayoutId]>,
) -> Option<ChainGuard> {
    // SAFETY: the entry is in a table of `statics`, which the caller guarantees is in this image.
    let load = |entry| unsafe { ChainGuard::load(entry) };
    statics
        .group_table
        .get()?
        .read_entry::<false, _>(layout_ids.as_ref(), load)
}

/// # Safety
/// `statics` must belong to the current image.
unsafe fn resolve_chain(
    statics: &'static GenericStatics,
    layout_ids: &[LayoutId],
) -> Result<ChainGuard, Error> {
    let mut layouts = [layout_ids[0].get_layout(); MAX_ARITY];
    for (layout, layout_id) in layouts.iter_mut().zip(layout_ids).skip(1) {
        *layout = layout_id.get_layout();
    }
    // SAFETY: the caller guarantees that `statics` is in this image.
    unsafe {
        statics
            .function()
            .resolve(statics, &mut layouts[..layout_ids.len()])
    }
}

/// # Safety
/// As for [`call`].
pub unsafe fn try_call<G: Generic, P, Q, T, R>(
    d: G::Dispatched,
    p: P,
    q: Q,
    t: T,
) -> Result<R, Error> {
    // SAFETY: the caller guarantees that the types are `G`'s and that `d` is live. `guard` keeps the
    // chain and its closures alive, and `checked` outlives the call.
    unsafe {
        let guard = acquire_chain::<G>(G::statics().table.find_likely(d.get_key()), d);
        let (guard, (p, q, t)) = drop_on_error(guard, (p, q, t))?;
        match CheckedChain::new(guard.get_first_link()) {
            Some(checked) => checked.run(|| call_link(checked.get_first_link(), d, p, q, t)),
            None => Ok(call_link(guard.get_first_link(), d, p, q, t)),
        }
    }
}

/// The chain of one call. It keeps the chain's closures alive.
pub struct ActiveChain(ChainGuard);

impl ActiveChain {
    /// Panics if `G` has no effective method for `d`.
    ///
    /// # Safety
    /// `d` must hold live references to instances of `G`'s declared classes.
    #[inline]
    #[track_caller]
    pub unsafe fn select<G: Generic>(d: G::Dispatched) -> Self {
        // SAFETY: the caller guarantees that `d` is live.
        match unsafe { Self::try_select::<G>(d) } {
            Ok(chain) => chain,
            Err(error) => panic!("{error}"),
        }
    }

    /// # Safety
    /// `d` must hold live references to instances of `G`'s declared classes.
    #[inline]
    pub(super) unsafe fn try_select<G: Generic>(d: G::Dispatched) -> Result<Self, Error> {
        // SAFETY: the caller guarantees that `d` is live, and the entry has its key.
        unsafe { acquire_chain::<G>(G::statics().table.find_likely(d.get_key()), d) }.map(Self)
    }

    /// Prepares the chain to be held for a long time, on any thread.
    pub(super) fn detach(self) -> Self {
        Self(self.0.detach())
    }

    #[inline]
    pub fn get_first_link(&self) -> *const Link {
        self.0.get_first_link()
    }
}

/// The code that one image has for calling methods with one result type.
pub struct Thunks {
    pub(super) enter: Pointer,
    /// `bridge` and `catch_panic` pass a panic from one image to another as a value.
    pub(super) bridge: Pointer,
    pub(super) catch_panic: Pointer,
    pub(crate) types: TypeNames,
}

/// The type names that a plugin load compares before two images may call each other's code.
pub(crate) struct TypeNames {
    pub(crate) image: Image,
    pub(crate) function: &'static str,
    pub(crate) inputs: &'static str,
    pub(crate) output: &'static str,
}

impl Thunks {
    /// The argument is used only to infer the type parameters.
    pub fn of<G: Generic, P, Q, T, R>(_: Code<G::Dispatched, P, Q, T, R>) -> Self {
        unsafe fn bridge<D, P, Q, T, R>(link: *const Link, d: D, p: P, q: Q, t: T) -> R {
            // SAFETY: `create_link` pairs this code with the other image's `catch_panic` in
            // `foreign[0]`, and the plugin load checked that both images have the same types.
            resume(unsafe {
                call_code::<D, P, Q, T, Caught<R>>((*link).foreign[0], link, d, p, q, t)
            })
        }
        unsafe fn catch_panic<D, P, Q, T, R>(
            link: *const Link,
            d: D,
            p: P,
            q: Q,
            t: T,
        ) -> Caught<R> {
            // SAFETY: only `bridge` calls this, with a link in whose `foreign[1]` `create_link` stored
            // the method's own code, which has these types.
            catch(|| unsafe { call_code((*link).foreign[1], link, d, p, q, t) })
        }
        // Without plugins there is one image, so the two are never needed or compiled.
        let (bridge, catch_panic) = if IS_RELOAD_ENABLED {
            (
                bridge::<G::Dispatched, P, Q, T, R> as *const (),
                catch_panic::<G::Dispatched, P, Q, T, R> as *const (),
            )
        } else {
            (std::ptr::null(), std::ptr::null())
        };
        Self {
            enter: Pointer(enter::<G, P, Q, T, R> as *const ()),
            bridge: Pointer(bridge),
            catch_panic: Pointer(catch_panic),
            types: TypeNames {
                image: Image::get_current(),
                function: get_reload_type_name::<G>(),
                inputs: get_reload_type_name::<(P, Q, T)>(),
                output: get_reload_type_name::<R>(),
            },
        }
    }
}

/// Returns the name of `T`, or `""` without plugin support, so that the binary omits the name.
#[inline(always)]
pub(super) fn get_reload_type_name<T: ?Sized>() -> &'static str {
    if IS_RELOAD_ENABLED {
        std::any::type_name::<T>()
    } else {
        ""
    }
}
