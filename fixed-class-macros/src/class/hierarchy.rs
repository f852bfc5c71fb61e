//! The metadata about a class and its ancestors that the expansion of a subclass needs.
//!
//! It is encoded as one string, which is much cheaper to pass through a `macro_rules` than tokens.
//! It holds no types: a subclass names those through the parent's associated types.

use std::fmt::Write;

use proc_macro2::TokenStream;
use quote::quote;

/// The derives that dispatch on an instance's dynamic class. Each one's bit is its index here.
pub const DERIVES: [&str; 10] = [
    "Debug",
    "Clone",
    "Default",
    "PartialEq",
    "Eq",
    "Hash",
    "PartialOrd",
    "Ord",
    "Serialize",
    "Deserialize",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Derives(u16);

impl Derives {
    fn get_bit(name: &str) -> u16 {
        DERIVES
            .iter()
            .position(|&derive| derive == name)
            .map_or(0, |position| 1 << position)
    }

    pub fn insert(&mut self, name: &str) {
        self.0 |= Self::get_bit(name);
    }

    pub fn remove(&mut self, name: &str) {
        self.0 &= !Self::get_bit(name);
    }

    pub fn contains(self, name: &str) -> bool {
        self.0 & Self::get_bit(name) != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn subtract(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Removes the serde derives, whose requirements depend on each slot's attributes.
    pub fn exclude_serde(self) -> Self {
        Self(self.0 & !(Self::get_bit("Serialize") | Self::get_bit("Deserialize")))
    }

    pub fn iter_names(self) -> impl Iterator<Item = &'static str> {
        DERIVES.into_iter().filter(move |name| self.contains(name))
    }
}

/// Empty for `Object`.
#[derive(Clone, Default)]
pub struct Hierarchy {
    pub is_final: bool,
    pub is_local: bool,
    pub is_pub: bool,
    /// Keys in C3 order, the class's own first.
    pub precedence: Vec<u64>,
    /// In the order of their slots, so the class itself comes last.
    pub classes: Vec<Ancestor>,
}

#[derive(Clone)]
pub struct Ancestor {
    pub key: u64,
    pub crate_key: u64,
    pub name: String,
    pub is_generic: bool,
    /// Includes `Clone` if the `clone` function of a descendant in this hierarchy covers its slots.
    pub derives: Derives,
    /// The names of the traits in its own `implements(..)`.
    pub traits: Vec<String>,
    pub slots: Vec<InheritedSlot>,
}

#[derive(Clone)]
pub struct InheritedSlot {
    /// `ident` and `accessor` keep any `r#` prefix.
    pub ident: String,
    pub accessor: String,
    pub is_pub: bool,
    /// The slot is `pub(crate)`.
    pub is_crate_visible: bool,
    /// Its setter is `pub(crate)`.
    pub is_crate_writable: bool,
    pub is_reachable: bool,
    pub is_read_only: bool,
    /// Includes a default that the class of this hierarchy overrides.
    pub has_default: bool,
}

impl InheritedSlot {
    pub fn get_name(&self) -> &str {
        self.ident.trim_start_matches("r#")
    }

    /// The visibility that a subclass gives the slot, if it can see it.
    pub fn expand_visibility(&self) -> TokenStream {
        if self.is_pub {
            quote!(pub)
        } else {
            quote!(pub(crate))
        }
    }

    /// Whether a subclass that can see the slot can also write it.
    pub fn is_writable(&self) -> bool {
        if self.is_pub {
            !self.is_read_only
        } else {
            self.is_crate_writable
        }
    }
}

impl Hierarchy {
    /// Any code can define the `macro_rules`, so a subclass makes the compiler compare this digest
    /// with the one in its parent's `ClassType`.
    pub fn compute_digest(&self) -> u64 {
        crate::support::compute_hash(self.encode())
    }

    pub fn encode(&self) -> String {
        let mut text = encode_flags([self.is_final, self.is_local, self.is_pub]);
        for key in &self.precedence {
            let _ = write!(text, " {key}");
        }
        for class in &self.classes {
            let _ = write!(
                text,
                ";{} {} {} {} {}",
                class.key,
                class.crate_key,
                class.name,
                encode_flags([class.is_generic]),
                class.derives.0
            );
            for name in &class.traits {
                let _ = write!(text, "+{name}");
            }
            for slot in &class.slots {
                let flags = encode_flags([
                    slot.is_pub,
                    slot.is_crate_visible,
                    slot.is_crate_writable,
                    slot.is_reachable,
                    slot.is_read_only,
                    slot.has_default,
                ]);
                let _ = write!(text, ",{} {} {flags}", slot.ident, slot.accessor);
            }
        }
        text
    }

    pub fn decode(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        let mut parts = text.split(';');
        let mut head = parts.next()?.split(' ');
        let [is_final, is_local, is_pub] = decode_flags(head.next()?)?;
        let precedence = head.map(|key| key.parse().ok()).collect::<Option<_>>()?;
        Some(Self {
            is_final,
            is_local,
            is_pub,
            precedence,
            classes: parts.map(decode_class).collect::<Option<_>>()?,
        })
    }
}

fn decode_class(text: &str) -> Option<Ancestor> {
    let mut parts = text.split(',');
    let mut head = parts.next()?.split('+');
    let [key, crate_key, name, flags, derives] = split_words(head.next()?)?;
    let slots = parts.map(|slot| {
        let [ident, accessor, flags] = split_words(slot)?;
        let [
            is_pub,
            is_crate_visible,
            is_crate_writable,
            is_reachable,
            is_read_only,
            has_default,
        ] = decode_flags(flags)?;
        Some(InheritedSlot {
            ident: ident.into(),
            accessor: accessor.into(),
            is_pub,
            is_crate_visible,
            is_crate_writable,
            is_reachable,
            is_read_only,
            has_default,
        })
    });
    Some(Ancestor {
        key: key.parse().ok()?,
        crate_key: crate_key.parse().ok()?,
        name: name.into(),
        is_generic: decode_flags::<1>(flags)?[0],
        derives: Derives(derives.parse().ok()?),
        traits: head.map(str::to_owned).collect(),
        slots: slots.collect::<Option<_>>()?,
    })
}

fn split_words<const N: usize>(text: &str) -> Option<[&str; N]> {
    Vec::from_iter(text.split(' ')).try_into().ok()
}

fn encode_flags<const N: usize>(flags: [bool; N]) -> String {
    flags
        .iter()
        .map(|&flag| if flag { '1' } else { '0' })
        .collect()
}

fn decode_flags<const N: usize>(text: &str) -> Option<[bool; N]> {
    Some(
        <[u8; N]>::try_from(text.as_bytes())
            .ok()?
            .map(|flag| flag == b'1'),
    )
}

/// The C3 merge, so that a missing order is a compile error. The runtime has its own; the
/// precedence oracle tests both.
pub fn linearize(parents: &[&Hierarchy]) -> Option<Vec<u64>> {
    let direct: Vec<u64> = parents
        .iter()
        .filter_map(|parent| parent.precedence.first().copied())
        .collect();
    let mut lists: Vec<&[u64]> = parents
        .iter()
        .map(|parent| &parent.precedence[..])
        .chain([&direct[..]])
        .collect();
    let mut order = Vec::new();
    while lists.iter().any(|list| !list.is_empty()) {
        let is_in_tail = |key: &u64| {
            lists
                .iter()
                .any(|list| list.iter().skip(1).any(|later| later == key))
        };
        let next = *lists
            .iter()
            .filter_map(|list| list.first())
            .find(|key| !is_in_tail(key))?;
        lists
            .iter_mut()
            .filter(|list| list.first() == Some(&next))
            .for_each(|list| *list = &list[1..]);
        order.push(next);
    }
    Some(order)
}
