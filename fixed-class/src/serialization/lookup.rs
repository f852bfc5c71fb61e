//! Resolves a stored key to the value that it denoted when the file was saved.

use super::history::{KeyHistory, KeyUse, Mark, get_type_name};
use super::keys::Keys;
use super::save::describe_slot;
use crate::class::matching::MatchPriority;
use crate::class::{Layout, LayoutId, LayoutSlot};
use crate::{Error, ErrorKind};

pub(super) enum KeyMatch {
    Unknown,
    Slot(MatchedSlot),
    /// The key has no mark, and has denoted each of these values, oldest first.
    Ambiguous(Vec<KeyUse>),
}

impl KeyMatch {
    /// Whether a flattened slot can have an entry with this key in a human-readable format.
    pub(super) fn is_available_for_flattening(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::Slot(matched) => matched.slot.def.serde.is_flattened,
            Self::Ambiguous(uses) => uses
                .iter()
                .all(|key_use| key_use.slot.def.serde.is_flattened),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct MatchedSlot {
    /// May belong to any layout of the class.
    pub(super) slot: &'static LayoutSlot,
    pub(super) priority: MatchPriority,
    /// The IDs of the first and the last layout that can have saved the key.
    pub(super) first_layout: LayoutId,
    pub(super) last_layout: LayoutId,
}

impl From<&KeyUse> for MatchedSlot {
    fn from(key_use: &KeyUse) -> Self {
        Self {
            slot: key_use.slot,
            priority: MatchPriority::Current,
            first_layout: key_use.first_layout,
            last_layout: key_use.last_layout,
        }
    }
}

/// Looks `key` up in `live` and in the layouts before it.
pub(super) fn match_key(live: &'static Layout, keys: &Keys, key: &str) -> Result<KeyMatch, Error> {
    if let Some(matched) = keys.find_current(key) {
        return Ok(KeyMatch::Slot(matched));
    }
    let get_uses = |name| KeyHistory::read(live, |history| history.get_uses(name, live).to_vec());
    let uses = get_uses(key);
    let matched = match (&uses[..], Mark::parse_key(key)) {
        ([only], _) => Some(only.into()),
        ([_, ..], _) => return Ok(KeyMatch::Ambiguous(uses)),
        ([], None) => match_alias(live, key)?,
        ([], Some((name, mark))) => match &get_uses(name)[..] {
            [] => {
                let matched = match_alias(live, name)?;
                matched.map_or(Ok(()), |matched| check_mark(live, matched.slot, &mark))?;
                matched
            }
            uses => Some(match_mark(live, uses, &mark)?.into()),
        },
    };
    Ok(matched.map_or(KeyMatch::Unknown, KeyMatch::Slot))
}

/// Selects the element of `uses` that `mark` denotes. `uses` must not be empty.
fn match_mark<'a>(live: &Layout, uses: &'a [KeyUse], mark: &Mark) -> Result<&'a KeyUse, Error> {
    let exact = uses.iter().find(|key_use| key_use.mark == *mark);
    let with_other_token = || {
        let mut non_alias_uses = uses
            .iter()
            .filter(|key_use| !key_use.is_alias && mark.token.is_some());
        non_alias_uses.find(|key_use| {
            key_use.mark.type_name == mark.type_name && key_use.mark.edit_count == mark.edit_count
        })
    };
    if let Some(key_use) = exact.or_else(with_other_token) {
        return Ok(key_use);
    }
    // If `mark` has no token, a reused key denotes the first slot that had it.
    let mut candidates = uses
        .iter()
        .filter(|key_use| key_use.mark.token.is_none() || mark.token.is_some());
    let closest_use = candidates
        .find(|key_use| key_use.mark.type_name == mark.type_name)
        .unwrap_or(&uses[0]);
    check_mark(live, closest_use.slot, mark).map(|()| closest_use)
}

/// Checks that a value with `mark` can be the first value of `slot`.
fn check_mark(live: &Layout, slot: &LayoutSlot, mark: &Mark) -> Result<(), Error> {
    let (saved_type, slot_type) = (&mark.type_name, get_type_name(slot));
    let (kind, problem) = if mark.edit_count != 0 {
        let problem = "was saved after a redefinition that this program has not made; commit it before loading";
        (ErrorKind::Serde, problem.to_owned())
    } else if **saved_type != slot_type && slot.def.serde.load_with.is_none() {
        let problem = format!(
            "was saved as `{saved_type}`, but holds `{slot_type}`; make the redefinition that converts it, or give it a `deserialize_with` that reads the saved value"
        );
        (ErrorKind::WrongType, problem)
    } else {
        return Ok(());
    };
    Err(Error::new(
        kind,
        format!("{} {problem}", describe_slot(live.class, slot)),
    ))
}

/// Matches a `key` that no layout has saved against the declared earlier names. Returns the oldest
/// matching value, so that later migrations apply.
fn match_alias(live: &'static Layout, key: &str) -> Result<Option<MatchedSlot>, Error> {
    let layouts = KeyHistory::read(live, |history| history.list_alias_layouts(key));
    let layouts = layouts.into_iter().flatten();
    for layout in layouts.filter(|layout| layout.id < live.id).chain([live]) {
        if let Some((index, priority)) = Keys::of(layout)?.find(key)? {
            return Ok(Some(MatchedSlot {
                slot: &layout.slots[index],
                priority,
                first_layout: LayoutId::NONE,
                last_layout: LayoutId::MAX,
            }));
        }
    }
    Ok(None)
}
