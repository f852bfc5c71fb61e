//! Parses a text repeatedly, and modifies and traverses each resulting document.

use super::input::generate_text;
use super::parser::{ValueFactory, parse_text};

const PARSE_COUNT: usize = 5;
const SCALE_FACTORS: [f64; 3] = [4.0, -1.0, 3.0];

pub trait JsonDocument: ValueFactory + Default {
    /// Multiplies every number in the document by `factor`.
    fn scale_numbers(&mut self, root: &Self::Value, factor: f64);

    /// Returns `checksum` updated with every value in the document, in preorder.
    fn hash_values(&self, root: &Self::Value, checksum: u64) -> u64;
}

pub fn run_program<D: JsonDocument>(record_count: usize) -> u64 {
    let text = generate_text(record_count);
    let mut checksum = 0;
    for _ in 0..PARSE_COUNT {
        let mut document = D::default();
        let root = parse_text(&text, &mut document).expect("the generated text is valid JSON");
        for factor in SCALE_FACTORS {
            document.scale_numbers(&root, factor);
            checksum = document.hash_values(&root, checksum);
        }
    }
    checksum
}
