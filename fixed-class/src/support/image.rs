//! An image is the executable or a plugin. Each has its own statics, type IDs and standard library.
//!
//! Without the `reload` feature there is one image, and all of this compiles to nothing.

use std::any::Any;

use super::features::{Disabled, Reload};
use super::unwind::{Caught, catch};

pub(crate) type PanicPayload = Box<dyn Any + Send>;

/// The operations that differ in a process that may have several images.
pub(crate) trait ImageHooks {
    type Handle: Copy + PartialEq;
    type CatchGuard;

    /// Not a constant, which in Rust 1.88 cannot refer to a mutable static.
    fn get_current() -> Self::Handle;

    /// Whether the process has more than one image.
    fn has_plugins() -> bool {
        false
    }

    fn is_plugin(_: Image) -> bool {
        false
    }

    /// Whether two different images mean the same type by `type_name`.
    fn is_same_type(_: Image, _: Image, _type_name: &'static str) -> bool {
        true
    }

    /// Records that this image has the thread's innermost `catch`, until the guard is dropped.
    fn enter_catch() -> Self::CatchGuard;

    /// Runs `run`, and catches the panics that the code of `image` raises.
    fn catch_in(_image: Image, run: &mut dyn FnMut()) -> Caught {
        catch(run)
    }

    /// Hides a payload from other images, which could downcast it to a type that has changed.
    fn seal_payload(payload: PanicPayload) -> PanicPayload {
        payload
    }

    fn unseal_payload(payload: PanicPayload) -> PanicPayload {
        payload
    }
}

impl ImageHooks for Disabled {
    type Handle = ();
    type CatchGuard = Image;

    #[inline(always)]
    fn get_current() {}

    #[inline(always)]
    fn enter_catch() -> Image {
        Image::get_current()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Image(pub(crate) <Reload as ImageHooks>::Handle);

impl Image {
    #[inline(always)]
    #[allow(clippy::unit_arg, reason = "the handle is `()` only without `reload`")]
    pub(crate) fn get_current() -> Self {
        Self(Reload::get_current())
    }

    /// Whether both images mean the same type by `type_name`.
    pub(crate) fn is_type_compatible(self, other: Self, type_name: &'static str) -> bool {
        self == other || Reload::is_same_type(self, other, type_name)
    }
}

impl PartialEq for Image {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        PartialEq::eq(&self.0, &other.0)
    }
}

impl Default for Image {
    fn default() -> Self {
        Self::get_current()
    }
}
