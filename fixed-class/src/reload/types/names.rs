//! Parses the output of `std::any::type_name`.

use std::any::type_name;

use crate::reload::is_path_within;
use crate::value::{TokenKind, Tokens};
use crate::{Error, ErrorKind};

/// A named type within a type's name.
pub(super) struct NamedType {
    /// `game::Pair`
    pub(super) path: &'static str,
    /// `game::Pair<u8>`
    pub(super) full_name: &'static str,
    /// It is the argument of an `Inline`, whose size then depends on it.
    pub(super) is_inline: bool,
}

const BUILT_IN: [&str; 22] = [
    "bool", "char", "str", "f16", "f32", "f64", "f128", "i8", "i16", "i32", "i64", "i128", "isize",
    "u8", "u16", "u32", "u64", "u128", "usize", "mut", "true", "false",
];

/// The parts of the standard library whose values depend on no image's statics, and hold no
/// function or type ID of the user's.
const PORTABLE: [&str; 34] = [
    "alloc::alloc::Global",
    "alloc::borrow::Cow",
    "alloc::boxed::Box",
    "alloc::collections",
    "alloc::ffi",
    "alloc::rc",
    "alloc::string",
    "alloc::sync",
    "alloc::vec",
    "core::cell",
    "core::cmp",
    "core::convert::Infallible",
    "core::ffi::c_str",
    "core::fmt::Error",
    "core::fmt::Formatter",
    "core::hash::BuildHasherDefault",
    "core::marker",
    "core::net",
    "core::num",
    "core::ops",
    "core::option",
    "core::pin",
    "core::result",
    "core::sync::atomic",
    "core::time",
    "std::collections",
    "std::ffi",
    "std::fs::File",
    "std::hash::random",
    "std::path",
    "std::sync::once",
    "std::sync::once_lock",
    "std::sync::poison",
    "std::time",
];

/// The types in `name` that need a compatibility check. `Err` describes a part that cannot be
/// checked.
pub(super) fn list_named_types(name: &'static str) -> Result<Vec<NamedType>, &'static str> {
    let (mut named_types, mut tokens) = (Vec::new(), Tokens::new(name));
    while let Some((kind, path)) = tokens.next() {
        let start = name.len() - tokens.as_str().len() - path.len();
        match path {
            "*" => return Err("a raw pointer"),
            _ if kind != TokenKind::Word || path.starts_with(|c: char| c.is_ascii_digit()) => {}
            "dyn" => return Err("a trait object"),
            "fn" | "for" | "unsafe" | "extern" => return Err("a function pointer"),
            _ if path.contains('{') => return Err("a closure"),
            _ if BUILT_IN.contains(&path) || is_path_within(path, env!("CARGO_CRATE_NAME")) => {}
            _ if PORTABLE.iter().any(|module| is_path_within(path, module)) => {}
            _ => {
                let arguments = Tokens::new(tokens.as_str()).take_arguments();
                named_types.push(NamedType {
                    path,
                    full_name: &name[start..][..path.len() + arguments.len()],
                    is_inline: name[..start].ends_with("::Inline<"),
                });
            }
        }
    }
    Ok(named_types)
}

/// Checks that type names still parse. Their format is unspecified, and compatibility checks rely on
/// it.
pub(in crate::reload) fn check_type_name_format() -> Result<(), Error> {
    // `Cursor` is an arbitrary type that needs a check. Its module path may change.
    type Sample = Vec<(&'static str, [Option<std::io::Cursor<u8>>; 2])>;
    let is_parsed_correctly = matches!(
        list_named_types(type_name::<Sample>()).as_deref(),
        Ok([cursor]) if cursor.path.ends_with("::Cursor") && cursor.full_name.ends_with("::Cursor<u8>")
    );
    let unverifiable_names = [
        type_name::<Box<dyn Send>>(),
        type_name::<Option<fn(&u8)>>(),
        type_name::<*mut u8>(),
    ];
    if is_parsed_correctly
        && unverifiable_names
            .iter()
            .all(|name| list_named_types(name).is_err())
    {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::IncompatiblePlugin,
        "this compiler uses a type name format that fixed-class cannot parse; update fixed-class",
    ))
}
