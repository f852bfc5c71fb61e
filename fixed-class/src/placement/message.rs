//! Text assembled during constant evaluation, where `format!` is not available.

const CAPACITY: usize = 768;

/// A message for a compile error. A part that exceeds the remaining capacity is omitted entirely.
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(crate) const fn new(start: &str) -> Self {
        Self {
            bytes: [0; CAPACITY],
            len: 0,
        }
        .text(start)
    }

    pub(crate) const fn text(self, text: &str) -> Self {
        self.append_bytes(text.as_bytes())
    }

    pub(crate) const fn number(self, number: usize) -> Self {
        let leading = if number >= 10 {
            self.number(number / 10)
        } else {
            self
        };
        leading.append_bytes(&[b'0' + (number % 10) as u8])
    }

    const fn append_bytes(mut self, bytes: &[u8]) -> Self {
        if let Some((destination, _)) = self
            .bytes
            .split_at_mut(self.len)
            .1
            .split_at_mut_checked(bytes.len())
        {
            destination.copy_from_slice(bytes);
            self.len += bytes.len();
        }
        self
    }

    /// The text so far.
    pub const fn as_str(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
