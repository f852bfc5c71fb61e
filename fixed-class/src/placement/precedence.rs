//! C3 linearization.

/// Merges the parents' precedence lists, and the list of parents itself, into one order that
/// is consistent with all of them. If there is none, returns the conflicting heads of the lists.
pub(crate) fn merge<T: Copy + PartialEq>(mut lists: Vec<&[T]>) -> Result<Vec<T>, Vec<T>> {
    let mut merged = Vec::new();
    loop {
        lists.retain(|list| !list.is_empty());
        if let [] | [_] = lists[..] {
            merged.extend(lists.concat());
            return Ok(merged);
        }
        let heads = lists.iter().map(|list| list[0]);
        let is_ready = |head: &T| lists.iter().all(|list| !list[1..].contains(head));
        let Some(next) = heads.clone().find(is_ready) else {
            return Err(heads.collect());
        };
        merged.push(next);
        for list in &mut lists {
            *list = list.strip_prefix(&[next]).unwrap_or(list);
        }
    }
}
