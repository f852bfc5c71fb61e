//! Forwards the same ordinary arguments to several methods or calls.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Lifetime;
use syn::spanned::Spanned;

use super::Expander;
use crate::generic::signature::Param;
use crate::support::make_generated_span;

/// The trait through which an owned argument is duplicated.
#[derive(Clone, Copy)]
pub(super) enum Duplication {
    Clone,
    Copy,
}

impl Expander<'_> {
    /// Reborrows or duplicates `param`, so that it remains usable after the call.
    pub(super) fn forward_argument(&self, param: &Param, duplication: Duplication) -> TokenStream {
        let (private, name, ty) = (&self.private, &param.name, &param.ty);
        match (param.as_reference(), duplication) {
            (Some(_), _) if param.is_mut() => quote!(&mut *#name),
            (Some(_), _) => quote!(#name),
            (None, Duplication::Clone) => quote!(<#private::Owned<#ty>>::__shared_argument(&#name)),
            (None, Duplication::Copy) => {
                quote!(<#private::Owned<#ty>>::__repeated_argument(&#name))
            }
        }
    }

    /// For each owned argument: `fn(T)`, and a constant that says whether it can be duplicated.
    pub(super) fn iter_owned_arguments(
        &self,
        duplication: Duplication,
    ) -> impl Iterator<Item = (TokenStream, TokenStream)> {
        let (private, signature) = (&self.private, &self.function.signature);
        let owned = signature
            .iter_ordinary()
            .filter(|param| param.as_reference().is_none());
        owned.map(move |param| {
            // A constant cannot name the lifetimes. Within `fn(..)`, `'_` would make another type.
            let ty = signature.replace_lifetimes(&param.ty, |lifetime| {
                Lifetime::new("'static", lifetime.span())
            });
            let constant = match duplication {
                Duplication::Clone => quote!(__IS_CLONE),
                Duplication::Copy => quote!(__IS_COPY),
            };
            (
                quote_spanned!(make_generated_span(ty.span())=> fn(#ty)),
                quote!({ <#private::Owned<#ty>>::#constant }),
            )
        })
    }

    /// The unused lifetime defers a false bound from the function to the use that needs it.
    pub(super) fn expand_forwarding_bounds(&self, duplication: Duplication) -> TokenStream {
        let private = &self.private;
        let bound = match duplication {
            Duplication::Clone => quote!(#private::CloneArgument),
            Duplication::Copy => quote!(#private::CopyArgument),
        };
        let bounds = self.iter_owned_arguments(duplication).map(
            |(function, can_duplicate)| quote!(for<'__later> (#function): #bound<#can_duplicate>,),
        );
        bounds.collect()
    }
}
