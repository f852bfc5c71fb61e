//! Finding a slot by a name that is known only at run time.

/// A name's length and its first and last eight bytes. For up to 16 bytes that is the whole name,
/// so the usual lookup compares three words and reads no string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct NameKey {
    head: u64,
    tail: u64,
    len: usize,
}

impl NameKey {
    #[inline(always)]
    pub(crate) fn new(name: &str) -> Self {
        let bytes = name.as_bytes();
        let len = bytes.len();
        let (head, tail) =
            if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
                (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
            } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
                (
                    u32::from_le_bytes(*head).into(),
                    u32::from_le_bytes(*tail).into(),
                )
            } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
                (
                    u16::from_le_bytes([first, bytes[len / 2]]).into(),
                    last.into(),
                )
            } else {
                (0, 0)
            };
        Self { head, tail, len }
    }

    /// Whether equal keys mean equal names.
    #[inline(always)]
    pub(crate) fn is_exact(&self) -> bool {
        self.len <= 16
    }

    #[inline(always)]
    fn compute_hash(&self, name: &str) -> u64 {
        let ends = (self.head ^ self.tail.rotate_left(29)).wrapping_add(self.len as u64);
        if self.is_exact() {
            ends
        } else {
            hash_long_name(name, ends)
        }
    }
}

fn hash_long_name(name: &str, ends: u64) -> u64 {
    let (words, _) = name.as_bytes()[8..].as_chunks();
    words.iter().fold(ends, |hash, word| {
        hash.wrapping_mul(GOLDEN_RATIO).rotate_left(29) ^ u64::from_le_bytes(*word)
    })
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
const VACANT: u16 = u16::MAX;
/// With eight buckets per name, a few attempts find a collision-free multiplier for 32 names.
const BUCKETS_PER_NAME: usize = 8;
const MAX_ATTEMPTS: usize = 16;

/// An open-addressing hash table from names to slot indices.
pub(crate) struct NameTable {
    multiplier: u64,
    /// The length is a power of two, and most buckets are vacant.
    buckets: Box<[u16]>,
}

impl NameTable {
    /// Of equal names, the one given first is found first.
    pub(crate) fn new<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let hashes: Vec<_> = names
            .map(|(slot, name)| (slot as u16, NameKey::new(name).compute_hash(name)))
            .collect();
        let size = (hashes.len() * BUCKETS_PER_NAME).next_power_of_two();
        let mut table = Self {
            multiplier: GOLDEN_RATIO,
            buckets: vec![VACANT; size].into(),
        };
        let mut best = (usize::MAX, GOLDEN_RATIO);
        for _ in 0..MAX_ATTEMPTS {
            match table.fill_buckets(&hashes) {
                0 => return table,
                collisions => best = best.min((collisions, table.multiplier)),
            }
            table.multiplier = table.multiplier.wrapping_mul(GOLDEN_RATIO);
        }
        table.multiplier = best.1;
        table.fill_buckets(&hashes);
        table
    }

    fn fill_buckets(&mut self, hashes: &[(u16, u64)]) -> usize {
        self.buckets.fill(VACANT);
        let mut collisions = 0;
        for &(slot, hash) in hashes {
            let mut bucket = self.get_first_bucket(hash);
            while self.buckets[bucket] != VACANT {
                bucket = self.wrap_index(bucket + 1);
                collisions += 1;
            }
            self.buckets[bucket] = slot;
        }
        collisions
    }

    #[inline(always)]
    fn wrap_index(&self, bucket: usize) -> usize {
        bucket & (self.buckets.len() - 1)
    }

    #[inline(always)]
    fn get_first_bucket(&self, hash: u64) -> usize {
        self.wrap_index((hash.wrapping_mul(self.multiplier) >> 48) as usize)
    }

    #[inline(always)]
    pub(crate) fn get_first_candidate(&self, key: NameKey, name: &str) -> Option<usize> {
        Some(usize::from(
            *self
                .buckets
                .get(self.get_first_bucket(key.compute_hash(name)))?,
        ))
    }

    /// The first candidate that `is_match` accepts. A vacant bucket ends the search.
    #[inline(always)]
    pub(crate) fn find<'a, T>(
        &self,
        slots: &'a [T],
        name: &str,
        is_match: impl Fn(&T, NameKey) -> bool,
    ) -> Option<&'a T> {
        let key = NameKey::new(name);
        let mut bucket = self.get_first_bucket(key.compute_hash(name));
        loop {
            let candidate = slots.get(usize::from(*self.buckets.get(bucket)?))?;
            if is_match(candidate, key) {
                return Some(candidate);
            }
            bucket = self.wrap_index(bucket + 1);
        }
    }
}
