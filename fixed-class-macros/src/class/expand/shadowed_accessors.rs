//! Warns about an accessor that a method of `Obj`, or of a trait in the prelude, would shadow.
//!
//! Method resolution tries the owner before it dereferences to the class. The accessor still works
//! on a `&Class`, so this is not an error. A macro can only warn by using a deprecated item.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;

use super::Expander;
use crate::class::hierarchy::Derives;
use crate::support::{get_unraw_name, make_generated_span};

/// The trait or type that has the methods, the derive that they need, and their names.
const SHADOWING_METHODS: [(&str, Option<&str>, &[&str]); 10] = [
    ("Obj", None, &["upcast", "downcast"]),
    ("Into", None, &["into"]),
    ("TryInto", None, &["try_into"]),
    ("AsRef", None, &["as_ref"]),
    ("AsMut", None, &["as_mut"]),
    ("Clone", Some("Clone"), &["clone", "clone_from"]),
    ("ToOwned", Some("Clone"), &["to_owned", "clone_into"]),
    ("PartialEq", Some("PartialEq"), &["eq", "ne"]),
    (
        "PartialOrd",
        Some("PartialOrd"),
        &["partial_cmp", "lt", "le", "gt", "ge"],
    ),
    ("Ord", Some("Ord"), &["cmp", "min", "max", "clamp"]),
];

/// The type or trait whose method `accessor` is shadowed by, in a class with `derives`.
fn find_shadowing_item(
    accessor: &str,
    derives: Derives,
) -> Option<(&'static str, Option<&'static str>)> {
    let mut candidates = SHADOWING_METHODS.iter();
    let &(item, derive, _) = candidates.find(|(_, derive, methods)| {
        methods.contains(&accessor) && derive.is_none_or(|derive| derives.contains(derive))
    })?;
    Some((item, derive))
}

fn expand_warning(item: &str, accessor: &str, span: Span) -> TokenStream {
    let note = format!(
        "on an `Obj`, `.{accessor}()` calls `{item}::{accessor}` and not this slot's accessor; rename the accessor with `#[slot(accessor = other_name)]`"
    );
    let usage = Ident::new("shadowed_accessor", make_generated_span(span));
    quote! {
        const _: () = {
            #[deprecated = #note]
            const fn shadowed_accessor() {}
            #usage()
        };
    }
}

impl Expander<'_> {
    pub(super) fn expand_shadowing_warnings(&self) -> TokenStream {
        let (class, mut warnings) = (self.class, TokenStream::new());
        let is_allow = |attr: &&syn::Attribute| attr.path().is_ident("allow");
        let class_allows = Vec::from_iter(class.attrs.iter().filter(is_allow));
        for slot in &class.slots {
            let accessor = get_unraw_name(slot.get_accessor());
            if let Some((item, _)) = find_shadowing_item(&accessor, class.derives) {
                let slot_allows = slot.attrs.iter().filter(is_allow);
                let warning = expand_warning(item, &accessor, slot.get_accessor().span());
                warnings.extend(quote!(#(#class_allows)* #(#slot_allows)* #warning));
            }
        }
        // A derive that no parent has can shadow an inherited accessor.
        let parents = class
            .parents
            .iter()
            .filter_map(|parent| parent.hierarchy.classes.last());
        let new_derives = parents.fold(class.derives, |derives, parent| {
            derives.subtract(parent.derives)
        });
        for (.., slot) in class
            .iter_inherited_slots()
            .filter(|(.., slot)| slot.is_pub)
        {
            if let Some((item, Some(derive))) = find_shadowing_item(&slot.accessor, new_derives) {
                let warning =
                    expand_warning(item, &slot.accessor, class.find_derive_token(derive).span());
                warnings.extend(quote!(#(#class_allows)* #warning));
            }
        }
        warnings
    }
}
