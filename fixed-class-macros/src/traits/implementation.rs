//! `#[methods] impl Trait for Class { .. }`: a primary method for each `fn`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ImplItem, ItemImpl};

use super::CLONE_MESSAGE;
use crate::support::{Errors, Runtime, make_generated_span};

pub fn expand(runtime: &Runtime, item: ItemImpl, errors: &mut Errors) -> TokenStream {
    let Some((path, _)) = &item.trait_ else {
        return TokenStream::new();
    };
    if path.is_ident("Clone") {
        errors.push_spanned(path, CLONE_MESSAGE);
        return TokenStream::new();
    }
    let (public, private) = (runtime.get_public_path(), runtime.get_private_path());
    let methods = item.items.iter().filter_map(|member| {
        let ImplItem::Fn(method) = member else {
            let message = "a `#[methods]` implementation of a trait can contain only methods with bodies; to implement other items, remove `#[methods]`";
            errors.push_spanned(member, message);
            return None;
        };
        let name = &method.sig.ident;
        Some(quote!(#[method(#private::FunctionsOf::<dyn #path>::#name)] #method))
    });
    let methods = Vec::from_iter(methods);
    let (attrs, class, generics) = (&item.attrs, &item.self_ty, &item.generics);
    // The inherent block rejects generic parameters.
    let check = generics.params.is_empty().then(|| {
        quote_spanned! {make_generated_span(path.span())=>
            const _: () = #private::require_declaration::<#class, dyn #path>();
        }
    });
    quote! {
        #check
        #[#public::methods(crate = #public)]
        #(#attrs)*
        impl #generics #class { #(#methods)* }
    }
}
