//! Decides whether two types are the same. No other module does.
//!
//! A `TypeId` is reliable only within one image: it stays equal when a field is retyped, and can
//! change when the layout does not. Between images, types are compared by structure.

use std::alloc::Layout;
use std::any::{Any, TypeId, type_name};

use crate::support::image::Image;

#[derive(Clone, Copy)]
pub(crate) struct TypeKey {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) memory_layout: Layout,
    pub(crate) image: Image,
}

impl TypeKey {
    #[inline]
    pub(crate) fn of<T: Any>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            memory_layout: Layout::new::<T>(),
            image: Image::get_current(),
        }
    }

    #[inline]
    pub(crate) fn is<T: Any>(&self) -> bool {
        if is_built_in::<T>() || self.image == Image::get_current() {
            self.id == TypeId::of::<T>()
        } else {
            self.is_same_type(&Self::of::<T>())
        }
    }

    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        if self.image == other.image {
            return self.id == other.id;
        }
        (self.name, self.memory_layout) == (other.name, other.memory_layout)
            && self.image.is_type_compatible(other.image, self.name)
    }

    /// Whether this image may be given a value as `dyn Any`, which it can downcast by ID alone.
    pub(crate) fn is_compatible_with_current_image(&self) -> bool {
        self.image
            .is_type_compatible(Image::get_current(), self.name)
    }
}

/// Every image has the same compiler, so these types need no compatibility check. The optimiser folds
/// the test.
#[inline(always)]
fn is_built_in<T: Any>() -> bool {
    macro_rules! any_of {
        ($($ty:ty),*) => { $(TypeId::of::<T>() == TypeId::of::<$ty>())||* };
    }
    cfg!(not(debug_assertions))
        && (any_of!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize)
            || any_of!(f32, f64, bool, char, String))
}
