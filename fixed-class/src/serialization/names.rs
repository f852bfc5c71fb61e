//! The name under which a class is stored, and the class that a stored name means.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::class::{ChangeCursor, Class, Registry};
use crate::support::error::suggest_name;
use crate::typed::register_linked_classes;
use crate::value::{Derives, TypePath, normalize_type_name, strip_lifetimes};
use crate::{Error, ErrorKind};

impl TypePath<'_> {
    /// How many modules the two have in common, from the innermost out.
    fn count_shared_modules(self, other: Self) -> usize {
        let pairs = self.modules.rsplit("::").zip(other.modules.rsplit("::"));
        pairs.take_while(|(a, b)| a == b).count()
    }

    /// Whether `stored` can denote this name. Module paths within arguments are ignored, and a name
    /// without arguments matches a class that has become generic.
    fn matches_stored(self, stored: Self) -> bool {
        self.base == stored.base
            && (self.arguments == stored.arguments
                || stored.arguments.is_empty()
                || normalize_type_name(self.arguments) == normalize_type_name(stored.arguments))
    }
}

/// Every name that denotes `class`. The first is the one that it is saved under.
fn list_names(class: Class) -> impl Iterator<Item = TypePath<'static>> {
    let (definition, class_path) = (
        class.layout().get_definition(),
        TypePath::parse(class.path()),
    );
    let parse_with_defaults = move |text, modules| {
        let name = TypePath::parse(text);
        TypePath {
            modules: if name.modules.is_empty() {
                modules
            } else {
                name.modules
            },
            arguments: if name.arguments.is_empty() {
                class_path.arguments
            } else {
                name.arguments
            },
            ..name
        }
    };
    let renamed = definition
        .serde
        .rename
        .map(|text| parse_with_defaults(text, ""));
    let earlier = definition
        .former_names
        .iter()
        .map(move |text| parse_with_defaults(text, class_path.modules));
    renamed.into_iter().chain([class_path]).chain(earlier)
}

fn get_current_name(class: Class) -> TypePath<'static> {
    list_names(class).next().expect("a class has a path")
}

/// The name that `class` is saved under.
pub(super) fn get_stored_name(class: Class) -> Cow<'static, str> {
    let name = get_current_name(class);
    if class.layout().get_definition().serde.rename.is_none() && !name.arguments.contains('\'') {
        return class.path().into();
    }
    [name.modules, name.base, &strip_lifetimes(name.arguments)]
        .concat()
        .into()
}

/// Each name of the class, with and without its modules and its lifetimes.
pub(super) fn list_spellings(class: Class) -> impl Iterator<Item = String> {
    list_names(class).flat_map(|name| {
        let arguments = [name.arguments.to_owned(), strip_lifetimes(name.arguments)];
        arguments.into_iter().flat_map(move |arguments| {
            [name.modules, ""].map(|modules| [modules, name.base, &arguments].concat())
        })
    })
}

/// [`get_stored_name`], without modules or arguments.
pub(super) fn get_short_name(class: Class) -> &'static str {
    get_current_name(class).base
}

/// The `candidates` that match `stored` best. The criteria, in order: identical modules, being a
/// subclass of `bound`, deriving either serde trait, the most modules in common, a current name
/// rather than an earlier one, and identical arguments.
pub(super) fn find_best_matches(
    stored: &str,
    candidates: &[Class],
    bound: Option<Class>,
) -> Vec<Class> {
    let stored = TypePath::parse(stored);
    let rank = |class: Class| {
        let is_within = bound.is_none_or(|bound| class.is_subclass_of(bound));
        let derives = class.layout().derives;
        let is_stored =
            derives.contains(Derives::Serialize) || derives.contains(Derives::Deserialize);
        let matching_names = list_names(class)
            .enumerate()
            .filter(|(_, name)| name.matches_stored(stored));
        let ranks = matching_names.map(|(name_index, name)| {
            let has_same_modules = !name.modules.is_empty() && name.modules == stored.modules;
            let same_arguments = name.arguments == stored.arguments
                || strip_lifetimes(name.arguments) == strip_lifetimes(stored.arguments);
            let shared = if stored.modules.is_empty() {
                usize::from(name.modules.is_empty())
            } else {
                name.count_shared_modules(stored)
            };
            (
                has_same_modules,
                is_within,
                is_stored,
                shared,
                name_index == 0,
                same_arguments,
            )
        });
        Some((ranks.max()?, class))
    };
    let ranked = Vec::from_iter(candidates.iter().copied().filter_map(rank));
    let best = ranked.iter().map(|&(rank, _)| rank).max();
    ranked
        .into_iter()
        .filter(|&(rank, _)| Some(rank) == best)
        .map(|(_, class)| class)
        .collect()
}

/// The classes by the base of each name that they have or had, in the order of their IDs.
struct NameIndex {
    cursor: ChangeCursor,
    by_base: BTreeMap<&'static str, Vec<Class>>,
}

static INDEX: Mutex<NameIndex> = Mutex::new(NameIndex {
    cursor: ChangeCursor::START,
    by_base: BTreeMap::new(),
});

fn find_indexed_matches(stored: &str, bound: Class) -> Vec<Class> {
    register_linked_classes();
    let index = &mut *INDEX.lock().unwrap_or_else(PoisonError::into_inner);
    let registry = Registry::lock();
    // A reload can give a class other names.
    for class in registry.list_changed_classes(&mut index.cursor) {
        for name in list_names(class) {
            let classes = index.by_base.entry(name.base).or_default();
            if let Err(position) = classes.binary_search_by_key(&class.id(), |class| class.id()) {
                classes.insert(position, class);
            }
        }
    }
    drop(registry);
    let candidates = index.by_base.get(TypePath::parse(stored).base);
    match candidates.map_or(&[][..], Vec::as_slice) {
        &[only] if only.path() == stored => vec![only],
        candidates => find_best_matches(stored, candidates, Some(bound)),
    }
}

/// The subclass of `bound` that the name `stored` denotes.
pub(super) fn find_class(stored: &str, bound: Class) -> Result<Class, Error> {
    let (kind, message) = match find_indexed_matches(stored, bound)[..] {
        [] => (
            ErrorKind::MissingClass,
            describe_unknown_class(stored, bound),
        ),
        [class, ..] if !class.is_subclass_of(bound) => (
            ErrorKind::UnrelatedClass,
            format!("class `{stored}` is not a subclass of `{bound}`"),
        ),
        [class] => return Ok(class),
        ref matches => {
            let paths = Vec::from_iter(matches.iter().map(|class| class.path())).join("`, `");
            let message = format!(
                "the stored name `{stored}` matches several classes: `{paths}`; give each a unique name, and declare with `was` which class had this name"
            );
            (ErrorKind::AmbiguousClass, message)
        }
    };
    Err(Error::new(kind, message))
}

fn describe_unknown_class(stored: &str, bound: Class) -> String {
    let hint = if TypePath::parse(stored).arguments.is_empty() {
        let is_loadable = |class: &Class| {
            class.is_subclass_of(bound) && class.layout().derives.contains(Derives::Deserialize)
        };
        suggest_name(
            TypePath::parse(stored).base,
            Class::all()
                .into_iter()
                .filter(is_loadable)
                .map(get_short_name),
        )
    } else {
        "; an instantiation of a generic class exists from its first use, such as `Class::of`"
            .to_owned()
    };
    format!("there is no class `{stored}`{hint}")
}
