//! Emits a function with a user's attributes and signature, and the expression that names it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{FnArg, ReturnType, parse_quote};

use super::attributes::{Placement, find_attribute, has_attribute_macro};
use super::handle_receiver::{lower_body, lower_signature};
use super::impl_block::Block;
use super::lifetimes::replace_self;
use super::{Expansion, FnItem};
use crate::support::{Runtime, allow_lints, get_unraw_name, make_generated_span};

impl Expansion {
    /// A free function keeps its name in the user's module, unless it has a `private_name`.
    pub(super) fn emit_function(
        &mut self,
        item: FnItem,
        block: Option<&Block>,
        private_name: Option<Ident>,
        runtime: &Runtime,
    ) -> TokenStream {
        let cfgs = item.collect_cfgs();
        let FnItem {
            mut attrs,
            vis,
            mut sig,
            mut body,
        } = item;
        if find_attribute(&attrs, "inline").is_none() && find_attribute(&attrs, "cold").is_none() {
            attrs.insert(0, parse_quote!(#[inline]));
        }
        // As in a trait's impl, the generic function determines the signature.
        let allow_signature_lints = quote! {
            #[allow(
                clippy::boxed_local, clippy::missing_const_for_fn, clippy::needless_pass_by_ref_mut, clippy::needless_pass_by_value,
                clippy::ptr_arg, clippy::ref_option, clippy::too_many_arguments, clippy::trivially_copy_pass_by_ref, clippy::unnecessary_wraps,
                clippy::unused_async
            )]
        };
        let span = make_generated_span(sig.ident.span());
        // Under its own name, an override would be found before the generic function itself.
        let hidden_name = match (block, private_name) {
            (Some(_), _) => format_ident!("__{}", get_unraw_name(&sig.ident), span = span),
            (None, Some(private_name)) => private_name,
            (None, None) => {
                self.items
                    .extend(quote!(#allow_signature_lints #(#attrs)* #vis #sig #body));
                return sig.ident.into_token_stream();
            }
        };
        if has_attribute_macro(&attrs) {
            let private = runtime.get_private_path();
            attrs.push(parse_quote!(#[#private::rename_function(#hidden_name)]));
        } else {
            sig.ident = hidden_name.clone();
        }
        let Some(Block {
            class,
            attrs: block_attrs,
            ..
        }) = block
        else {
            self.bodies.extend(
                quote!(#allow_signature_lints #[allow(non_snake_case)] #(#attrs)* #sig #body),
            );
            return hidden_name.into_token_stream();
        };
        // Nothing can call the function by name, and a trait's impl does not allow these.
        attrs.retain(|attr| Placement::classify(attr) != Placement::Declaration);
        let (hidden_trait, allow) = (self.make_trait_name(), allow_lints());
        let hide_methods = crate::editor::hide_trait_methods();
        let handle = lower_signature(&mut sig, class);
        if let (Some(_), Some(body)) = (&handle, &mut body) {
            lower_body(body, class);
        }
        let implementor = handle.as_ref().unwrap_or(class);
        let mut declaration = make_trait_declaration(&sig, class);
        declaration.ident = hidden_name.clone();
        self.bodies.extend(quote! {
            #cfgs #allow #hide_methods trait #hidden_trait { #declaration; }
            #cfgs #(#block_attrs)* impl #hidden_trait for #implementor { #(#attrs)* #sig #body }
        });
        quote_spanned!(span=> <#implementor as #hidden_trait>::#hidden_name)
    }
}

/// A signature for a trait, which allows no patterns and does not know that `Self` is a class.
fn make_trait_declaration(sig: &syn::Signature, class: &impl ToTokens) -> syn::Signature {
    let mut sig = sig.clone();
    for input in &mut sig.inputs {
        match input {
            FnArg::Receiver(receiver) => (receiver.mutability, receiver.attrs) = (None, Vec::new()),
            FnArg::Typed(typed) => {
                (*typed.pat, typed.attrs) = (parse_quote!(_), Vec::new());
                *typed.ty = replace_self(&typed.ty, class);
            }
        }
    }
    if let ReturnType::Type(_, output) = &mut sig.output {
        **output = replace_self(output, class);
    }
    sig
}
