//! Which slots of a partial instance have a value.

/// A flag for each slot. Those of most classes need no allocation.
pub(crate) enum FilledFlags {
    Inline(u8, [bool; Self::INLINE_CAPACITY]),
    Heap(Box<[bool]>),
}

impl FilledFlags {
    const INLINE_CAPACITY: usize = 22;

    #[inline]
    pub(super) fn new(count: usize) -> Self {
        if count <= Self::INLINE_CAPACITY {
            Self::Inline(count as u8, [false; Self::INLINE_CAPACITY])
        } else {
            Self::Heap(vec![false; count].into())
        }
    }
}

impl AsRef<[bool]> for FilledFlags {
    #[inline]
    fn as_ref(&self) -> &[bool] {
        match self {
            Self::Inline(count, flags) => &flags[..usize::from(*count)],
            Self::Heap(flags) => flags,
        }
    }
}

impl AsMut<[bool]> for FilledFlags {
    #[inline]
    fn as_mut(&mut self) -> &mut [bool] {
        match self {
            Self::Inline(count, flags) => &mut flags[..usize::from(*count)],
            Self::Heap(flags) => flags,
        }
    }
}
