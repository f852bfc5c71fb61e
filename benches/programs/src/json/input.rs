//! Generates the text of a JSON document.

use std::fmt::Write;

use crate::random::Random;

const NESTING_DEPTH: u32 = 3;
const MEMBER_NAMES: [&str; 8] = [
    "id",
    "name",
    "position",
    "tags",
    "enabled",
    "style",
    "children",
    "description",
];
const STRING_FRAGMENTS: [&str; 8] = [
    "button", "row ", "left", "_", "café", r"\n", r#"\""#, r"\u00e9",
];

/// Returns an array of `record_count` objects.
pub fn generate_text(record_count: usize) -> String {
    let mut generator = Generator {
        text: String::from("["),
        random: Random::new(3),
    };
    for index in 0..record_count {
        if index > 0 {
            generator.text.push_str(",\n");
        }
        generator.write_object(NESTING_DEPTH);
    }
    generator.text + "]"
}

struct Generator {
    text: String,
    random: Random,
}

impl Generator {
    /// Writes a value that contains at most `depth` levels of arrays and objects.
    fn write_value(&mut self, depth: u32) {
        match self.random.generate_below(if depth == 0 { 8 } else { 12 }) {
            0 => self.text.push_str("null"),
            1 => self.text.push_str("true"),
            2 => self.text.push_str("false"),
            3 | 4 => write!(self.text, "{}", self.random.generate_below(10_000)).unwrap(),
            5 => write!(self.text, "-{}.25", self.random.generate_below(100)).unwrap(),
            6 | 7 => self.write_string(),
            8 | 9 => self.write_array(depth - 1),
            _ => self.write_object(depth - 1),
        }
    }

    fn write_string(&mut self) {
        self.text.push('"');
        for _ in 0..=self.random.generate_below(3) {
            self.text
                .push_str(STRING_FRAGMENTS[self.random.generate_below(8) as usize]);
        }
        self.text.push('"');
    }

    fn write_array(&mut self, depth: u32) {
        self.text.push('[');
        for index in 0..self.random.generate_below(8) {
            if index > 0 {
                self.text.push(',');
            }
            self.write_value(depth);
        }
        self.text.push(']');
    }

    fn write_object(&mut self, depth: u32) {
        self.text.push('{');
        let member_count = 2 + self.random.generate_below(7) as usize;
        for (index, name) in MEMBER_NAMES[..member_count].iter().enumerate() {
            self.text
                .extend([if index > 0 { ", \"" } else { "\"" }, name, "\": "]);
            self.write_value(depth);
        }
        self.text.push('}');
    }
}
