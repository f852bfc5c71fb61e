//! The pseudorandom number generator from which every program creates its input.

/// A 32-bit linear congruential generator. `peers/programs.lisp` produces the same sequence.
pub struct Random {
    state: u32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        Self { state: seed }
    }

    /// Returns a number in `0..limit`.
    pub fn generate_below(&mut self, limit: u32) -> u32 {
        self.state = self
            .state
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        ((u64::from(self.state) * u64::from(limit)) >> 32) as u32
    }
}
