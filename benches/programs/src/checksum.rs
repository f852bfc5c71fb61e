//! The order-dependent checksum of a program's results.

/// A checksum has 48 bits, so that every intermediate value is a fixnum in `peers/programs.lisp`.
const MASK: u64 = (1 << 48) - 1;

/// Returns `checksum` updated with each of `values` in order.
#[inline]
pub fn mix_values<const N: usize>(checksum: u64, values: [u32; N]) -> u64 {
    values.into_iter().fold(checksum, |checksum, value| {
        (checksum * 1021 + u64::from(value)) & MASK
    })
}
