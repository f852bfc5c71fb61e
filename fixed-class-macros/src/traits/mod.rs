//! The forms of `#[methods]` that involve a trait.
//!
//! Each is rewritten to `#[methods]` on an inherent `impl` block, so a trait's methods are ordinary
//! generic functions.

mod asynchronous;
mod declaration;
mod implementation;
mod mixin;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Attribute, FnArg, Item, Pat, ReceiverKind, Signature, Type, parse_quote};

use crate::support::{
    Errors, Runtime, make_local_ident, make_unknown_option_error, parse_crate_path,
};

/// Why a class cannot implement `Clone` as a trait, and the alternative.
pub const CLONE_MESSAGE: &str = "a class is unsized, so it cannot implement `Clone` itself; derive `Clone`, or write `#[class(clone = function)]` with a function from `&Self` to `Obj<Self>`";

pub fn expand_methods(options: TokenStream, item: TokenStream) -> TokenStream {
    let (mixin_option, other_options) = mixin::split_option(options.clone());
    // Parsing is the main cost of this macro, so a plain block is left to `generic` unparsed.
    let is_trait_keyword = |token: TokenTree| match token {
        TokenTree::Ident(keyword) => keyword == "trait" || keyword == "for",
        TokenTree::Group(group) => group.delimiter() == proc_macro2::Delimiter::None,
        _ => false,
    };
    if mixin_option.is_none() && !item.clone().into_iter().any(is_trait_keyword) {
        return crate::generic::expand_methods(options, item);
    }
    let mut errors = Errors::default();
    let expansion = match (syn::parse2(item.clone()), mixin_option) {
        (Ok(Item::Trait(item)), _) => {
            declaration::expand(&parse_runtime(options, &mut errors), item, &mut errors)
        }
        (Ok(Item::Impl(item)), _) if item.trait_.is_some() => {
            implementation::expand(&parse_runtime(options, &mut errors), item, &mut errors)
        }
        (Ok(Item::Impl(block)), Some(mixin_option)) => {
            let mixin = errors.collect_error(mixin::expand(mixin_option, &other_options, &block));
            let block = crate::generic::expand_methods(other_options, item);
            quote!(#block #mixin)
        }
        _ => crate::generic::expand_methods(other_options, item),
    };
    quote!(#errors #expansion)
}

fn parse_runtime(options: TokenStream, errors: &mut Errors) -> Runtime {
    let mut runtime = Runtime::default();
    let parser = syn::meta::parser(|meta| match meta.path.is_ident("crate") {
        true => parse_crate_path(&meta).map(|path| runtime.0 = Some(path)),
        false => Err(make_unknown_option_error(&meta, &["crate"])),
    });
    errors.collect_error(parser.parse2(options));
    runtime
}

fn filter_attributes<'a>(
    attrs: &'a [Attribute],
    names: &'a [&str],
) -> impl Iterator<Item = &'a Attribute> {
    (attrs.iter()).filter(|attr| names.iter().any(|name| attr.path().is_ident(name)))
}

/// A method's signature, prepared for a body that passes its parameters to another function.
struct Forwarder {
    sig: Signature,
    /// The user's `self`, which has the hygiene of the signature.
    receiver: TokenStream,
    is_mut: bool,
    arguments: Vec<TokenStream>,
}

impl Forwarder {
    /// Returns `None` unless the receiver is a reference to `Self`.
    fn new(sig: &Signature) -> Option<Self> {
        let receiver = sig.receiver()?;
        let is_mut = match &receiver.kind {
            ReceiverKind::Reference(_, _, mutability) => mutability.is_some(),
            ReceiverKind::Typed(_, ty) => match &**ty {
                Type::Reference(ty) if ty.elem.to_token_stream().to_string() == "Self" => {
                    ty.mutability.is_some()
                }
                _ => return None,
            },
            _ => return None,
        };
        let (receiver, mut sig, mut arguments) = (
            receiver.self_token.to_token_stream(),
            sig.clone(),
            Vec::new(),
        );
        for (index, input) in sig.inputs.iter_mut().enumerate() {
            let FnArg::Typed(typed) = input else { continue };
            let name = match &*typed.pat {
                Pat::Ident(pattern) => pattern.ident.clone(),
                _ => make_local_ident(&format!("argument_{index}")),
            };
            let cfgs = filter_attributes(&typed.attrs, &["cfg"]);
            arguments.push(quote!(#(#cfgs)* #name));
            *typed.pat = parse_quote!(#name);
        }
        Some(Self {
            sig,
            receiver,
            is_mut,
            arguments,
        })
    }

    /// Converts `instance`, a reference like the receiver, to one to the class `ancestor`.
    fn expand_upcast(
        &self,
        runtime: &Runtime,
        ancestor: &impl ToTokens,
        instance: &TokenStream,
    ) -> TokenStream {
        let public = runtime.get_public_path();
        match self.is_mut {
            true => quote!(#public::ClassType::upcast_mut::<#ancestor>(#instance)),
            false => quote!(#public::ClassType::upcast_ref::<#ancestor>(#instance)),
        }
    }
}
