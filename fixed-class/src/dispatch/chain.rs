//! An effective method, represented as an array of links.
//!
//! The `unsafe` code relies on the invariants in `dispatch/mod.rs`, and on every chain ending with a
//! link whose `code` is null.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::method::{Method, Pointer};
use super::{GenericStatics, Qualifier};

/// One method of a chain. Links are contiguous, and the last one, the *end link*, has a null `code`.
#[derive(Clone, Copy)]
pub struct Link {
    pub(super) code: *const (),
    pub(super) body: *const (),
    /// The method's loop for a [`Batch`](super::Batch), or null. Only a method that never calls the
    /// next link has one.
    pub(super) batch_loop: *const (),
    /// For a `#[track_caller]` function, points to a trait object that runs `code` with the caller's
    /// location. It is null if the method is in a different image from its caller.
    pub(super) tracked_code: *const (),
    /// Set if the method is in a different image from its caller, in which case `code` is the caller's
    /// `bridge`. Holds the `catch_panic` thunk of the method's image, and the method's own code.
    pub(super) foreign: [*const (); 2],
    /// In the first link: the chain's last method may call a next method that does not exist. In the
    /// end link: the chain is a `CheckedChain`, which receives that error through `body`.
    pub(super) may_lack_next: bool,
}

// SAFETY: a link points only to code, to `Sync` bodies, and to the `Mutex` of a `CheckedChain`.
unsafe impl Send for Link {}
// SAFETY: a shared link is immutable, and everything that it points to is `Sync`.
unsafe impl Sync for Link {}

#[allow(missing_docs)]
impl Link {
    pub(super) const END: Self = Self::new(Pointer(ptr::null()), Pointer(ptr::null()));

    pub(super) const fn new(code: Pointer, body: Pointer) -> Self {
        Self {
            code: code.0,
            body: body.0,
            batch_loop: ptr::null(),
            tracked_code: ptr::null(),
            foreign: [ptr::null(); 2],
            may_lack_next: false,
        }
    }

    /// # Safety
    /// `link` must be the link passed to the code of a method whose body has type `F`, and `'a` must
    /// not outlast that call.
    #[inline(always)]
    pub unsafe fn body<'a, F>(link: *const Self) -> &'a F {
        // SAFETY: a dangling pointer is valid for a zero-sized `F`, which includes every leaf method,
        // whose `link` may not be a real link. Otherwise the caller guarantees that `link.body` is an
        // `F`, which the chain keeps alive during the call.
        unsafe {
            if size_of::<F>() == 0 {
                NonNull::dangling().as_ref()
            } else {
                &*(*link).body.cast()
            }
        }
    }

    /// # Safety
    /// `link` must be in a live chain of the generic function whose tracked code has the type `Code`.
    #[inline(always)]
    pub unsafe fn get_tracked_code<Code: ?Sized>(link: *const Self) -> Option<&'static Code> {
        // SAFETY: the caller guarantees that `link` is alive. Its `tracked_code` is null or points to a
        // constant `&'static Code`, as `MethodDescriptor::with_tracked_code` requires.
        unsafe { (*link).tracked_code.cast::<&Code>().as_ref().copied() }
    }

    /// Whether the link's method is in a different image from its caller.
    ///
    /// # Safety
    /// `link` must be in a live chain.
    #[inline(always)]
    pub unsafe fn is_foreign(link: *const Self) -> bool {
        // SAFETY: the caller guarantees that `link` is alive.
        unsafe { !(*link).foreign[0].is_null() }
    }

    /// Iterates over the links between `link` and the end link. After a combiner's link, these are the
    /// primary methods.
    ///
    /// # Safety
    /// `link` must not be an end link, and its chain must outlive the iterator.
    #[inline(always)]
    pub unsafe fn following(mut link: *const Self) -> impl Iterator<Item = *const Self> {
        // SAFETY: `link` is initially not the end link, as the caller guarantees, and never advances to
        // it, so `link.add(1)` is within the chain.
        std::iter::from_fn(move || unsafe {
            (!(*link.add(1)).code.is_null()).then(|| {
                link = link.add(1);
                link
            })
        })
    }
}

pub(super) struct Chain {
    pub(super) links: Box<[Link]>,
    /// Keeps the closures alive.
    _methods: Box<[Arc<Method>]>,
}

impl Chain {
    /// Builds the chain of `methods` for calls from the image that contains `statics`.
    pub(super) fn new(statics: &'static GenericStatics, methods: &[&Arc<Method>]) -> Self {
        let combiner = statics.get_signature().combiner.as_ref();
        let mut links = Vec::with_capacity(methods.len() + 2);
        let (arounds, inner) = methods
            .split_at(methods.partition_point(|method| method.qualifier == Qualifier::Around));
        let mut caller = statics;
        for method in arounds
            .iter()
            .chain(inner.iter().filter(|_| combiner.is_none()))
        {
            links.push(create_link(method, caller, |image| {
                &image.get_signature().thunks
            }));
            caller = method.statics;
        }
        // Use the calling image's combiner, so that it needs no bridge.
        if let Some((code, _)) = &caller.get_signature().combiner {
            links.push(Link::new(*code, Pointer(ptr::null())));
            let get_item_thunks = |image: &'static GenericStatics| {
                &image
                    .get_signature()
                    .combiner
                    .as_ref()
                    .expect("every image declares the same combination")
                    .1
            };
            links.extend(
                inner
                    .iter()
                    .map(|method| create_link(method, caller, get_item_thunks)),
            );
        }
        links[0].may_lack_next =
            combiner.is_none() && methods.last().is_some_and(|last| !last.is_leaf);
        links.push(Link::END);
        Self {
            links: links.into(),
            _methods: methods.iter().copied().cloned().collect(),
        }
    }
}

fn create_link(
    method: &Method,
    caller: &'static GenericStatics,
    get_thunks: impl Fn(&'static GenericStatics) -> &'static super::Thunks,
) -> Link {
    if ptr::eq(method.statics, caller) {
        return Link {
            batch_loop: method.batch_loop.0,
            tracked_code: method.tracked_code.0,
            ..Link::new(method.code, method.body)
        };
    }
    Link {
        foreign: [get_thunks(method.statics).catch_panic.0, method.code.0],
        ..Link::new(get_thunks(caller).bridge, method.body)
    }
}
