//! The traits in `implements(..)`, which subclasses inherit.

use syn::Path;

use super::ast::Class;
use crate::support::{Errors, get_unraw_name};
use crate::traits::CLONE_MESSAGE;

/// The names in a hierarchy of the two standard traits, whose impls the class's macro emits.
pub const DISPLAY: &str = "std::Display";
pub const ERROR: &str = "std::Error";

/// The name by which a hierarchy identifies the trait at `path`. A macro cannot resolve a path, so
/// `self::Error` is how a user names another trait with a standard trait's name.
pub fn get_trait_name(path: &Path) -> String {
    let segments = Vec::from_iter(
        path.segments
            .iter()
            .map(|segment| get_unraw_name(&segment.ident)),
    );
    match Vec::from_iter(segments.iter().map(String::as_str))[..] {
        ["Display"] | ["fmt", "Display"] | ["std" | "core", "fmt", "Display"] => DISPLAY,
        ["Error"] | ["error", "Error"] | ["std" | "core", "error", "Error"] => ERROR,
        [.., name] => name,
        [] => "",
    }
    .to_owned()
}

pub fn validate_traits(class: &mut Class, errors: &mut Errors) {
    let mut names = Vec::new();
    class.options.implements.retain(|path| {
        let name = get_trait_name(path);
        let message = if path.is_ident("Clone") {
            CLONE_MESSAGE.to_owned()
        } else if names.contains(&name) {
            "a trait with this name is already listed; remove one, or import one under another name"
                .to_owned()
        } else {
            names.push(name);
            return true;
        };
        errors.push_spanned(path, message);
        false
    });
}
