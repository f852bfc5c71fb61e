//! How the core calls the optional features without importing them.
//!
//! A core module declares a trait of hooks and associated data, and implements it for [`Disabled`].
//! The feature's own directory implements it for [`Reload`] or [`Serde`], which are aliases of
//! `Disabled` in a build without the feature. So a hook is resolved at compile time.

pub(crate) const IS_RELOAD_ENABLED: bool = cfg!(feature = "reload");

#[allow(dead_code, reason = "a build with both features does not name it")]
pub(crate) enum Disabled {}

#[cfg(feature = "reload")]
pub(crate) enum Reload {}
#[cfg(not(feature = "reload"))]
pub(crate) type Reload = Disabled;

#[cfg(feature = "serde")]
pub(crate) enum Serde {}
#[cfg(not(feature = "serde"))]
pub(crate) type Serde = Disabled;
