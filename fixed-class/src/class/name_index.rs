//! The classes by each name that [`Class::find`](super::Class::find) accepts.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use super::ClassId;
use crate::value::{TypePath, normalize_type_name};

pub(super) struct NameIndex(
    HashMap<Cow<'static, str>, Vec<ClassId>, BuildHasherDefault<DefaultHasher>>,
);

/// Splits `a::Holder<b::Pair<u8, u8>>` into `a::Holder` and `<Pair<u8,u8>>`.
fn split_arguments(path: &str) -> (&str, Option<String>) {
    let arguments = TypePath::parse(path).arguments;
    let normalized = (!arguments.is_empty()).then(|| normalize_type_name(arguments));
    (&path[..path.len() - arguments.len()], normalized)
}

impl NameIndex {
    pub(super) const fn new() -> Self {
        Self(HashMap::with_hasher(BuildHasherDefault::new()))
    }

    /// Indexes `name`, and each suffix of `path` with and without its generic arguments.
    pub(super) fn insert(&mut self, class: ClassId, name: &'static str, path: &'static str) {
        let (base, arguments) = split_arguments(path);
        let separators = base.match_indices(':').map(|(index, _)| &base[index..]);
        for suffix in separators
            .filter_map(|rest| rest.strip_prefix("::"))
            .chain([base])
        {
            self.insert_key(suffix.into(), class);
            if let Some(arguments) = &arguments {
                self.insert_key(format!("{suffix}{arguments}").into(), class);
            }
        }
        if name != path {
            self.insert_key(name.into(), class);
        }
    }

    fn insert_key(&mut self, key: Cow<'static, str>, class: ClassId) {
        let classes = self.0.entry(key).or_default();
        if classes.last() != Some(&class) {
            classes.push(class);
        }
    }

    /// The classes that `name` matches, in the order of their IDs.
    pub(super) fn find(&self, name: &str) -> &[ClassId] {
        let key = match split_arguments(name) {
            (base, Some(arguments)) => Cow::Owned(format!("{base}{arguments}")),
            (base, None) => Cow::Borrowed(base),
        };
        self.0.get(&*key).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_matches_path_suffixes_with_optional_arguments() {
        let mut index = NameIndex::new();
        index.insert(ClassId(0), "Holder", "app::Holder<alloc::string::String>");
        index.insert(ClassId(1), "Holder", "app::Holder<(u8, u8)>");
        index.insert(ClassId(2), "mods::Door", "mods::Door");
        let cases: [(&str, &[usize]); 9] = [
            ("Holder", &[0, 1]),
            ("app::Holder", &[0, 1]),
            ("Holder<String>", &[0]),
            ("app::Holder<alloc::string::String>", &[0]),
            ("Holder<(u8,u8)>", &[1]),
            ("Door", &[2]),
            ("oor", &[]),
            ("mods", &[]),
            ("String>", &[]),
        ];
        for (name, expected) in cases {
            let found = Vec::from_iter(index.find(name).iter().map(|class| class.0));
            assert_eq!(found, expected, "{name}");
        }
    }
}
