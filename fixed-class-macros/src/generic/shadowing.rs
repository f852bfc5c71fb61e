//! Warns about a plain `fn` that shadows an inherited generic function instead of overriding it.
//!
//! A class has a deprecated marker method for each of its generic functions. The check calls the
//! marker of the plain function's name: `Deref` leads to an ancestor's, or else to a fallback.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, ImplItem, Type, Visibility};

use super::impl_block::Block;
use crate::support::{get_unraw_name, is_rust_analyzer, make_generated_span};

fn make_marker_name(function: &Ident) -> Ident {
    format_ident!(
        "__generic_{}",
        get_unraw_name(function),
        span = make_generated_span(function.span())
    )
}

/// An item for the `impl` of the class that declares the function.
pub fn expand_marker(class: &Type, vis: &Visibility, function: &Ident) -> TokenStream {
    // An editor would offer the marker as a completion.
    if is_rust_analyzer() {
        return TokenStream::new();
    }
    let (marker, class) = (make_marker_name(function), class.to_token_stream());
    let note = format!(
        "this shadows the generic function and does not override it; add `#[method({}::{function})]`, or rename it",
        class.to_string().replace(' ', "")
    );
    quote!(#[doc(hidden)] #[deprecated = #note] #vis fn #marker(&self) {})
}

pub fn expand_shadowing_checks(block: &Block, members: &[ImplItem]) -> TokenStream {
    let (class, public) = (&block.class, block.runtime.get_public_path());
    let checks = members.iter().filter_map(|member| {
        let ImplItem::Fn(function) = member else {
            return None;
        };
        function.sig.receiver()?;
        let marker = make_marker_name(&function.sig.ident);
        let attrs = filter_cfgs_and_allows(&function.attrs);
        Some(quote! {
            #attrs
            const _: fn(&#class) = |instance| {
                trait __Fallback { fn #marker(&self) {} }
                impl __Fallback for #public::Instance {}
                instance.#marker();
            };
        })
    });
    let attrs = filter_cfgs_and_allows(&block.attrs);
    quote!(#attrs #[allow(dead_code, non_snake_case)] const _: () = { #(#checks)* };)
}

fn filter_cfgs_and_allows(attrs: &[Attribute]) -> TokenStream {
    let is_retained =
        |attr: &&Attribute| attr.path().is_ident("cfg") || attr.path().is_ident("allow");
    let retained = attrs.iter().filter(is_retained).map(|attr| &attr.meta);
    quote!(#(#[#retained])*)
}
