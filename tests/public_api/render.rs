//! Renders rustdoc JSON as lines that depend on neither private modules nor the order of items.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use public_api::{Builder, PublicItem};

const CRATE_PREFIX: &str = "fixed_class::";

/// Replaces the path of an item that users cannot name.
const PRIVATE: &str = "{private}";

/// Auto traits that stable code cannot name.
const UNSTABLE_AUTO_TRAITS: [&str; 2] = ["core::marker::Freeze", "core::marker::UnsafeUnpin"];

/// Returns one line for each item. A member of an `impl` follows its header, which has the bounds.
pub fn render_api(json_path: &Path) -> BTreeSet<String> {
    // This omits each type's copy of a blanket impl. The crate's own impl is listed once.
    let builder = Builder::from_rustdoc_json(json_path).omit_blanket_impls(true);
    let items = Vec::from_iter(builder.build().unwrap().into_items());
    let canonical_paths = find_canonical_paths(&items);
    let render_item = |item: &PublicItem| rewrite_paths(&item.to_string(), &canonical_paths);
    let impl_headers: HashMap<_, _> = items
        .iter()
        .map(|item| (item.id(), render_item(item)))
        .filter(|(_, text)| text.split([' ', '<']).take(2).any(|word| word == "impl"))
        .collect();

    let mut lines = BTreeSet::new();
    for item in &items {
        let text = render_item(item);
        let parent_header = item.parent_id().and_then(|id| impl_headers.get(&id));
        let is_private = match parent_header.or(impl_headers.get(&item.id())) {
            Some(header) => is_private_impl(header),
            None => is_private_item(&item.to_string(), &canonical_paths),
        };
        if !is_private {
            lines.insert(match parent_header {
                Some(header) => format!("{header} {{ {text} }}"),
                None => erase_private_fields(&text),
            });
        }
    }
    let aliases = canonical_paths.iter();
    let aliases = aliases.filter(|&(alias, path)| alias != path && !is_in_prelude_module(alias));
    lines.extend(aliases.map(|(alias, path)| format!("pub use {path} as {alias}")));
    lines
}

/// Where the prelude re-exports a macro, rustdoc also lists the private module of the same name.
fn is_in_prelude_module(path: &str) -> bool {
    path.strip_prefix("fixed_class::prelude::")
        .is_some_and(|rest| rest.contains("::"))
}

/// No signature names these, and a macro's path can equal that of a private module.
fn is_module_or_external_item(text: &str) -> bool {
    text.starts_with("pub mod ") || text.starts_with("pub use ")
}

fn is_private_item(text: &str, canonical_paths: &HashMap<String, String>) -> bool {
    text.starts_with("pub mod fixed_class::prelude::")
        || split_at_path(text).is_some_and(|(_, path, _)| {
            is_in_prelude_module(path) && resolve_path(path, canonical_paths) == PRIVATE
        })
}

/// Whether users cannot name the trait or the self type of an `impl`.
fn is_private_impl(header: &str) -> bool {
    let private_subjects = ["impl", ">", " for"].map(|prefix| format!("{prefix} {PRIVATE}"));
    let header = header.split(" where ").next().unwrap();
    private_subjects.iter().any(|text| header.contains(text))
        || UNSTABLE_AUTO_TRAITS
            .iter()
            .any(|name| header.contains(name))
}

/// Removes what only private fields determine: their count, and auto trait bounds on their types.
fn erase_private_fields(text: &str) -> String {
    match text.split_once(" where ") {
        Some((header, bounds)) if text.starts_with("impl") && bounds.contains(PRIVATE) => {
            format!("{header} where {PRIVATE}")
        }
        _ if text.contains("pub struct ") => text.replace("(_)", "").replace("(_, _)", ""),
        _ => text.to_owned(),
    }
}

/// Maps each path of a public module-level item to that item's shortest public path.
fn find_canonical_paths(items: &[PublicItem]) -> HashMap<String, String> {
    let modules = items
        .iter()
        .filter(|item| item.to_string().starts_with("pub mod "));
    let module_ids = Vec::from_iter(modules.map(PublicItem::id));
    let mut paths_by_id = HashMap::<_, Vec<String>>::new();
    for item in items {
        if item.parent_id().is_some_and(|id| module_ids.contains(&id))
            && !is_module_or_external_item(&item.to_string())
            && let Some((_, path, _)) = split_at_path(&item.to_string())
        {
            let paths = paths_by_id.entry(item.id()).or_default();
            paths.push(path.to_owned());
        }
    }
    let mut canonical_paths = HashMap::new();
    for paths in paths_by_id.into_values() {
        let public_paths = paths.iter().filter(|path| !is_in_prelude_module(path));
        if let Some(shortest) = public_paths.min_by_key(|&path| (path.len(), path)) {
            canonical_paths.extend(paths.iter().map(|path| (path.clone(), shortest.clone())));
        }
    }
    canonical_paths
}

/// Splits `text` around its first path into the crate.
fn split_at_path(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at(text.find(CRATE_PREFIX)?);
    let is_delimiter = |character: char| !character.is_alphanumeric() && !"_:".contains(character);
    let path = rest.split(is_delimiter).next()?.trim_end_matches(':');
    Some((before, path, &rest[path.len()..]))
}

/// Returns the canonical spelling of the path of an item or of one of its members.
fn resolve_path(path: &str, canonical_paths: &HashMap<String, String>) -> String {
    match (canonical_paths.get(path), path.rsplit_once("::")) {
        (Some(canonical_path), _) => canonical_path.clone(),
        (None, Some((parent, member))) => match resolve_path(parent, canonical_paths) {
            parent if parent == PRIVATE => parent,
            parent => format!("{parent}::{member}"),
        },
        (None, None) => PRIVATE.to_owned(),
    }
}

fn rewrite_paths(text: &str, canonical_paths: &HashMap<String, String>) -> String {
    match split_at_path(text) {
        Some((before, path, after)) if !is_module_or_external_item(text) => {
            let path = resolve_path(path, canonical_paths);
            format!("{before}{path}{}", rewrite_paths(after, canonical_paths))
        }
        _ => text.to_owned(),
    }
}
