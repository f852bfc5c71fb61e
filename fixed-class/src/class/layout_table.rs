//! Every layout by its ID, for readers that have an ID but may not read the instance's header.

use std::sync::OnceLock;

use super::{Layout, LayoutId};
use crate::support::global::Global;

/// Segment `n` has the IDs from `2^n` up to `2^(n + 1)`, so no entry ever moves.
pub(crate) type LayoutTable = [OnceLock<Box<[OnceLock<&'static Layout>]>>; u32::BITS as usize];

pub(crate) static LAYOUTS: Global<LayoutTable> = Global::new([const { OnceLock::new() }; 32]);

impl LayoutId {
    /// It takes no lock.
    #[inline]
    pub(crate) fn get_layout(self) -> &'static Layout {
        self.get_entry()
            .get()
            .expect("a layout is stored before its ID is used")
    }

    #[inline]
    fn get_entry(self) -> &'static OnceLock<&'static Layout> {
        let segment_index = self.0.ilog2() as usize;
        let length = 1 << segment_index;
        let segment =
            LAYOUTS.get()[segment_index].get_or_init(|| vec![OnceLock::new(); length].into());
        &segment[self.0 as usize - length]
    }
}

impl Layout {
    /// Makes the layout permanent, and reachable through its ID.
    pub(super) fn store(self) -> &'static Self {
        self.id
            .get_entry()
            .get_or_init(|| Box::leak(Box::new(self)))
    }
}
