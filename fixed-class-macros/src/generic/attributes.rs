//! Distributes the attributes of a `fn` among the items that it expands to.

use proc_macro2::{TokenStream, TokenTree};
use syn::Attribute;

/// The generated item on which an attribute has its usual effect.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// The function that users call.
    Declaration,
    /// The function that contains the user's body.
    Body,
    /// Each item that contains the user's tokens.
    Everywhere,
    /// An attribute macro, which may read the function's name and parameters.
    Macro,
}

impl Placement {
    pub fn classify(attr: &Attribute) -> Self {
        let path = attr.path();
        let first_segment = path.segments.first().map(|first| first.ident.to_string());
        match (first_segment.as_deref(), path.segments.len()) {
            (Some("doc" | "must_use" | "deprecated"), 1) => Self::Declaration,
            (Some("inline" | "cold" | "track_caller" | "expect"), 1) => Self::Body,
            (Some("cfg" | "allow" | "warn" | "deny" | "forbid"), 1) => Self::Everywhere,
            (Some("rustfmt" | "clippy"), 2..) => Self::Everywhere,
            _ => Self::Macro,
        }
    }

    /// Returns the attributes of this placement, and those of `Everywhere`.
    pub fn select(self, attrs: &[Attribute]) -> Vec<Attribute> {
        let is_selected =
            |attr: &&Attribute| [self, Self::Everywhere].contains(&Self::classify(attr));
        attrs.iter().filter(is_selected).cloned().collect()
    }
}

pub fn has_attribute_macro(attrs: &[Attribute]) -> bool {
    (attrs.iter()).any(|attr| Placement::classify(attr) == Placement::Macro)
}

pub fn find_attribute<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().is_ident(name))
}

/// `#[rename_function(name)]`. It follows the user's attribute macros, so they see the original name.
pub fn rename_function(name: TokenStream, function: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(function);
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == "fn");
    if let Some(keyword_index) = tokens.iter().position(is_keyword)
        && keyword_index + 1 < tokens.len()
    {
        tokens.splice(keyword_index + 1..keyword_index + 2, name);
    }
    tokens.into_iter().collect()
}
