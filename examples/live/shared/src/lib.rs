//! What the host and the plugin both know. The host is compiled against it, so edit the plugin.

use fixed_class::prelude::*;

/// The columns of the tank.
pub const WIDTH: f32 = 72.0;
/// The rows of the tank.
pub const DEPTH: f32 = 12.0;

/// Anything in the tank.
#[class(abstract)]
#[derive(Debug)]
pub struct Creature {
    /// Its column.
    pub x: f32,
    /// Its row, from the top.
    pub y: f32,
}

#[methods]
impl Creature {
    /// Lets some time pass.
    #[generic]
    pub fn live(&mut self, _seconds: f32) {}

    /// Its text, and its colour among a terminal's 256.
    #[generic]
    pub fn look(&self) -> (String, u8) {
        ("?".to_owned(), 7)
    }
}

/// The manual's code blocks run as doctests here, where there is the `reload` feature, and a crate
/// called `shared` for them to use.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/hot-reload.md")]
mod manual {}
