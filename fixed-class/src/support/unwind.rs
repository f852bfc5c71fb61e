//! Panics as values.
//!
//! Type-erased user code (a default, a hook) catches its own panic and returns it. The
//! caller finishes its bookkeeping in straight-line code and resumes the panic afterwards. It is
//! also the only way across a plugin's boundary: catching another image's panic aborts.

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use super::features::Reload;
use super::image::{Image, ImageHooks};

/// What erased user code returns: its result, or its panic.
pub type Caught<T = ()> = Result<T, Panic>;

/// The payload of a panic. Dropping it never unwinds, though the payload's own `Drop` may panic,
/// so a second panic can be discarded while an instance is partly moved.
pub struct Panic(Box<dyn Any + Send>);

impl Panic {
    pub(crate) fn is<T: Any>(&self) -> bool {
        self.0.is::<T>()
    }

    /// The text that `panic!` was given.
    pub(crate) fn message(&self) -> &str {
        let formatted = self.0.downcast_ref::<String>().map(String::as_str);
        let literal = self.0.downcast_ref::<&str>().copied();
        formatted.or(literal).unwrap_or("no message")
    }

    fn take_payload(&mut self) -> Box<dyn Any + Send> {
        mem::replace(&mut self.0, Box::new(()))
    }

    #[cold]
    fn resume(mut self) -> ! {
        panic::resume_unwind(Reload::unseal_payload(self.take_payload()))
    }
}

impl Drop for Panic {
    #[cold]
    fn drop(&mut self) {
        let payload = self.take_payload();
        // If the drop panics, the new payload is leaked, because its drop could panic too.
        mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}

/// Runs user code, in the image that instantiates this function.
#[inline]
pub fn catch<T>(run: impl FnOnce() -> T) -> Caught<T> {
    let _innermost = Reload::enter_catch();
    panic::catch_unwind(AssertUnwindSafe(run))
        .map_err(|payload| Panic(Reload::seal_payload(payload)))
}

/// Runs `run`, whose user code is in `image`.
#[inline]
pub(crate) fn catch_in<T>(image: Image, run: impl FnOnce() -> T) -> Caught<T> {
    #[cold]
    #[inline(never)]
    fn catch_in_other_image<T>(image: Image, run: impl FnOnce() -> T) -> Caught<T> {
        let (mut run, mut result) = (Some(run), None);
        Reload::catch_in(image, &mut || result = run.take().map(|run| run()))?;
        Ok(result.expect("`catch_in` calls its closure once"))
    }
    if image == Image::get_current() {
        catch(run)
    } else {
        catch_in_other_image(image, run)
    }
}

/// Returns the value, or resumes the panic. The panic hook does not run again.
#[inline]
pub fn resume<T>(caught: Caught<T>) -> T {
    match caught {
        Ok(value) => value,
        Err(panic) => panic.resume(),
    }
}

/// Pairs a successful `result` with `value`, or drops `value` and returns the error.
///
/// If a local's destructor panics after a function has computed its return value, the compiler leaks
/// that return value. So a function that owns user values passes them through here before each `?`.
#[inline(always)]
pub(crate) fn drop_on_error<T, V, E>(result: Result<T, E>, value: V) -> Result<(T, V), E> {
    match result {
        Ok(output) => Ok((output, value)),
        Err(error) => Err(drop_before_error(value, error)),
    }
}

/// The error case of [`drop_on_error`], for a caller that must not move `value` in the usual case.
#[inline(always)]
pub(crate) fn drop_before_error<V, E>(value: V, error: E) -> E {
    drop(value);
    error
}

/// Runs every step, even after a panic, and returns the first panic.
#[inline]
pub(crate) fn run_all(steps: impl Iterator<Item = Caught>) -> Caught {
    steps.fold(Ok(()), Result::and)
}
