//! Clicks at random points of a widget tree, and updates the layout after each click.

use super::geometry::{Point, Size};
use super::input::{WidgetSpec, generate_widgets};
use crate::checksum::mix_values;
use crate::random::Random;

const CLICKS_PER_FORM: usize = 128;

/// An event that bubbles from the clicked widget to the root.
#[derive(Clone, Copy)]
pub struct Click {
    /// The horizontal position, relative to the widget that is handling the event.
    pub x: i32,
    /// Whether an earlier handler has changed the value of a control.
    pub has_changed_value: bool,
}

impl Click {
    #[inline]
    pub fn new(point: Point) -> Self {
        Self {
            x: point.x,
            has_changed_value: false,
        }
    }

    #[inline]
    pub fn mark_changed(self) -> Self {
        Self {
            has_changed_value: true,
            ..self
        }
    }

    /// Returns the event for the parent of the widget at `origin`.
    #[inline]
    pub fn translate_to_parent(self, origin: Point) -> Self {
        Self {
            x: self.x + origin.x,
            ..self
        }
    }
}

pub trait WidgetTree {
    fn from_specs(specs: &[WidgetSpec]) -> Self;

    /// Lays out the widgets whose layout is invalid, and returns the size of the root.
    fn update_layout(&mut self) -> Size;

    /// Sends a click to the innermost visible widget that contains `point`.
    fn dispatch_click(&mut self, point: Point);

    /// Returns `checksum` updated with the state of every widget, in preorder.
    fn hash_widgets(&self, checksum: u64) -> u64;
}

pub fn run_program<T: WidgetTree>(form_count: usize) -> u64 {
    let mut tree = T::from_specs(&generate_widgets(form_count));
    let mut random = Random::new(5);
    let mut checksum = 0;
    for _ in 0..form_count * CLICKS_PER_FORM {
        let size = tree.update_layout();
        let extent = [size.width as u32, size.height as u32];
        checksum = mix_values(checksum, extent);
        let [x, y] = extent.map(|length| random.generate_below(length) as i32);
        tree.dispatch_click(Point { x, y });
    }
    tree.hash_widgets(checksum)
}

/// Returns `checksum` updated with the state that every widget has.
#[inline]
pub fn hash_common_state(checksum: u64, origin: Point, size: Size, click_count: i32) -> u64 {
    hash_integers(
        checksum,
        [origin.x, origin.y, size.width, size.height, click_count],
    )
}

#[inline]
pub fn hash_integers<const N: usize>(checksum: u64, values: [i32; N]) -> u64 {
    mix_values(checksum, values.map(i32::cast_unsigned))
}
