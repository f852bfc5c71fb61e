//! Adds the fix to the compiler's error for a call such as `range.min()` on an owner.
//!
//! Method resolution finds `Ord::min` on the owner before it dereferences to the slot's accessor, and
//! then reports a missing argument. It prefers these inherent methods, which have the same signatures
//! and behaviour, and it quotes the line that defines the method, including the comment.

use super::{ClassType, Inline, InlineClass, Obj};

#[rustfmt::skip]
macro_rules! define_accessor_hints {
    ($($owner:ident: $bound:ident),*) => {$(
        #[doc(hidden)]
        impl<C: $bound + Ord + ?Sized> $owner<C> {
            #[inline]
            #[must_use]
            pub fn min(self, other: Self) -> Self { // This is `Ord::min`. For the slot, write `YourClass::min(&owner)`.
                Ord::min(self, other)
            }

            #[inline]
            #[must_use]
            pub fn max(self, other: Self) -> Self { // This is `Ord::max`. For the slot, write `YourClass::max(&owner)`.
                Ord::max(self, other)
            }

            #[inline]
            #[must_use]
            #[track_caller]
            pub fn clamp(self, min: Self, max: Self) -> Self { // This is `Ord::clamp`. For the slot, write `YourClass::clamp(&owner)`.
                Ord::clamp(self, min, max)
            }
        }
    )*};
}

define_accessor_hints!(Obj: ClassType, Inline: InlineClass);
