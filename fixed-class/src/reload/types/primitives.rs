//! The defaults and lossless conversions of the primitive types, whose IDs are equal in every image.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ptr::NonNull;

use crate::value::Supplier;

/// # Safety
/// The first pointer is to a value of the source type, and the second to memory for the target type.
pub(super) type Widen = unsafe fn(NonNull<u8>, NonNull<u8>);

pub(super) fn find_default(id: TypeId) -> Option<Supplier> {
    macro_rules! find_among {
        ($($ty:ty)*) => {$(
            if id == TypeId::of::<$ty>() {
                return Some(Supplier::new(<$ty>::default));
            }
        )*};
    }
    find_among!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    None
}

/// The conversion that `From` provides between two numeric types. It keeps every value.
pub(super) fn find_widening(from: TypeId, to: TypeId) -> Option<Widen> {
    unsafe fn widen<S: Copy, T: From<S>>(source: NonNull<u8>, destination: NonNull<u8>) {
        // SAFETY: the caller guarantees an `S` at `source`, and memory for a `T` at `destination`.
        unsafe { destination.cast().write(T::from(source.cast::<S>().read())) }
    }
    macro_rules! find_among {
        ($($source:ty => $($target:ty)*;)*) => {$($(
            if (from, to) == (TypeId::of::<$source>(), TypeId::of::<$target>()) {
                return Some(widen::<$source, $target>);
            }
        )*)*};
    }
    find_among! {
        u8 => u16 u32 u64 u128 usize i16 i32 i64 i128 isize f32 f64;
        u16 => u32 u64 u128 usize i32 i64 i128 f32 f64;
        u32 => u64 u128 i64 i128 f64;
        u64 => u128 i128;
        i8 => i16 i32 i64 i128 isize f32 f64;
        i16 => i32 i64 i128 isize f32 f64;
        i32 => i64 i128 f64;
        i64 => i128;
        f32 => f64;
    }
    None
}
