//! The differences between the local and thread-safe styles.
//!
//! Each program compiles its `shared_classes.rs` and `shared_plain.rs` twice, with one of these
//! modules imported as `super::ownership`.

pub mod local {
    pub use std::cell::RefCell as Lock;
    pub use std::rc::{Rc as Counted, Weak};

    pub type Handle<T> = Counted<Lock<T>>;
    pub type WeakHandle<T> = Weak<Lock<T>>;

    /// The supertrait of every trait that is used as a trait object.
    pub trait ThreadBound {}
    impl<T> ThreadBound for T {}

    pub fn create_handle<T>(value: T) -> Handle<T> {
        Counted::new(Lock::new(value))
    }

    /// Applies `#[class(local)]`, with any further options, to a struct.
    macro_rules! define_root_class {
        ($(#[class($option:tt)])? pub struct $($definition:tt)*) => {
            #[fixed_class::class(local $(, $option)?)]
            pub struct $($definition)*
        };
    }
    pub(crate) use define_root_class;
}

pub mod thread_safe {
    pub use std::sync::{Arc as Counted, Weak};
    use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

    pub type Handle<T> = Counted<Lock<T>>;
    pub type WeakHandle<T> = Weak<Lock<T>>;

    /// The supertrait of every trait that is used as a trait object.
    pub trait ThreadBound: Send + Sync {}
    impl<T: Send + Sync> ThreadBound for T {}

    /// A `RwLock` with the method names of `RefCell`.
    pub struct Lock<T: ?Sized>(RwLock<T>);

    impl<T: ?Sized> Lock<T> {
        #[inline(always)]
        pub fn borrow(&self) -> RwLockReadGuard<'_, T> {
            self.0.read().unwrap()
        }

        #[inline(always)]
        pub fn borrow_mut(&self) -> RwLockWriteGuard<'_, T> {
            self.0.write().unwrap()
        }
    }

    pub fn create_handle<T>(value: T) -> Handle<T> {
        Counted::new(Lock(RwLock::new(value)))
    }

    /// Applies `#[class]`, with any options, to a struct.
    macro_rules! define_root_class {
        ($(#[class($option:tt)])? pub struct $($definition:tt)*) => {
            #[fixed_class::class($($option)?)]
            pub struct $($definition)*
        };
    }
    pub(crate) use define_root_class;
}
