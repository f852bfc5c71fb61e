//! `#[track_caller]` on a generic function.
//!
//! A function pointer does not pass the caller's location, and a trait object does. So each thunk has a
//! second entry point, a `&dyn __Tracked`, which is stored in its link. The primary methods of a combination
//! have another result type, so theirs is a `&dyn __TrackedItem`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Expander;
use super::thunks::MethodKind;
use crate::support::make_local_ident;

impl Expander<'_> {
    /// The function that calls a link of this generic function's chains.
    pub(super) fn expand_link_caller(&self) -> TokenStream {
        let private = &self.private;
        match self.function.form.tracks_caller {
            true => quote!(__call_tracked_link),
            false => quote!(#private::call_link),
        }
    }

    pub(super) fn expand_tracking_items(&self) -> TokenStream {
        let (function, private) = (self.function, &self.private);
        if !function.form.tracks_caller {
            return TokenStream::new();
        }
        let [link, instances] = ["__link", "__instances"].map(make_local_ident);
        let (moved, combine) = (
            self.expand_moved_arguments(),
            self.make_thunk_name("combine"),
        );
        let untracked_call = quote!(#private::call_link(#link, #instances, #moved));
        let expand_caller = |name, kind, fallback| self.expand_tracked_caller(name, kind, fallback);
        if function.combination.is_none() {
            return expand_caller("__call_tracked_link", MethodKind::Around, &untracked_call);
        }
        // Of this image's links, only the combiner's has no tracked code.
        let combiner_call = quote! {
            if #private::Link::is_foreign(#link) { #untracked_call } else { #combine(#link, #instances, #moved) }
        };
        let mut items = expand_caller("__call_tracked_link", MethodKind::Around, &combiner_call);
        items.extend(expand_caller(
            "__call_tracked_primary",
            MethodKind::Leaf,
            &untracked_call,
        ));
        items
    }

    /// The trait of the tracked code of a `kind` of method.
    fn make_tracked_trait_name(&self, kind: MethodKind) -> Ident {
        match kind == MethodKind::Leaf && self.function.combination.is_some() {
            true => format_ident!("__TrackedItem"),
            false => format_ident!("__Tracked"),
        }
    }

    /// Declares the trait for `kind`, and the function `name`, which calls a link through that trait or
    /// else evaluates `fallback`.
    fn expand_tracked_caller(
        &self,
        name: &str,
        kind: MethodKind,
        fallback: &TokenStream,
    ) -> TokenStream {
        let (private, name, tracked_trait) = (
            &self.private,
            format_ident!("{name}"),
            self.make_tracked_trait_name(kind),
        );
        let (lifetimes, output, params, moved) = (
            self.function.signature.declare_lifetimes(),
            self.get_thunk_output(kind),
            self.expand_thunk_params(),
            self.expand_moved_arguments(),
        );
        let (dispatched, types) = (
            self.expand_dispatched_type(),
            self.expand_ordinary_params(|param| quote::ToTokens::to_token_stream(&param.ty)),
        );
        let [link, instances, code] = ["__link", "__instances", "__code"].map(make_local_ident);
        quote! {
            trait #tracked_trait {
                #[track_caller]
                unsafe fn run<#(#lifetimes),*>(&self, _: *const #private::Link, _: #dispatched, #(_: #types),*) -> #output;
            }
            #[inline]
            #[track_caller]
            unsafe fn #name<#(#lifetimes),*>(#params) -> #output {
                // SAFETY: the caller guarantees that the link is in a live chain of this function that
                // applies to the instances, and that it returns this result type. So its tracked code
                // implements this trait, and runs the link's thunk.
                unsafe {
                    match #private::Link::get_tracked_code::<dyn #tracked_trait>(#link) {
                        ::core::option::Option::Some(#code) => #code.run(#link, #instances, #moved),
                        ::core::option::Option::None => #fallback,
                    }
                }
            }
        }
    }

    /// Implements the trait of `kind` for the thunk `code`, which has these `generics` and `bounds`.
    pub(super) fn expand_tracked_impl(
        &self,
        kind: MethodKind,
        code: &Ident,
        specializers: &[TokenStream],
        generics: &TokenStream,
        bounds: &TokenStream,
    ) -> TokenStream {
        let tracked_trait = self.make_tracked_trait_name(kind);
        let signature = &self.function.signature;
        let (lifetimes, output, params, moved) = (
            signature.declare_lifetimes(),
            self.get_thunk_output(kind),
            self.expand_thunk_params(),
            self.expand_moved_arguments(),
        );
        let [link, instances] = ["__link", "__instances"].map(make_local_ident);
        quote! {
            struct #code {}
            impl<#generics> #tracked_trait for ::core::marker::PhantomData<(#code, #(*const #specializers,)* __Body, __Symbol)> where #bounds {
                unsafe fn run<#(#lifetimes),*>(&self, #params) -> #output {
                    // SAFETY: the caller guarantees the preconditions of the thunk.
                    unsafe { #code::<#(#specializers,)* __Body, __Symbol>(#link, #instances, #moved) }
                }
            }
        }
    }

    /// The pointer to the tracked code of the thunk `code`.
    pub(super) fn expand_tracked_code(
        &self,
        kind: MethodKind,
        code: &Ident,
        classes: &[TokenStream],
        symbol: &TokenStream,
    ) -> TokenStream {
        let thunk =
            quote!(::core::marker::PhantomData::<(#code, #(*const #classes,)* __Body, #symbol)>);
        let tracked_trait = self.make_tracked_trait_name(kind);
        quote!(::core::ptr::from_ref(const { &(&#thunk as &'static dyn #tracked_trait) }).cast())
    }
}
