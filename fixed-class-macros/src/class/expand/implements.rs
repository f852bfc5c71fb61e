//! The impls for the traits that a class declares or inherits, and for its mixins.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::parse_quote;
use syn::spanned::Spanned;

use super::{Expander, get_runtime_alias};
use crate::class::implements::{DISPLAY, ERROR, get_trait_name};
use crate::support::{compute_hash, make_generated_span};

impl Expander<'_> {
    pub(super) fn expand_trait_impls(&self) -> TokenStream {
        let (class, private) = (self.class, get_runtime_alias());
        let (mut names, mut impls) = (HashSet::new(), TokenStream::new());
        // The name of each trait is recorded, and a standard trait is implemented separately.
        let mut insert_user_trait =
            |name: &str| names.insert(name.to_owned()) && name != DISPLAY && name != ERROR;
        for path in &class.options.implements {
            let name = get_trait_name(path);
            if insert_user_trait(&name) {
                // Through `SameTrait`, since a public impl may not name a private trait.
                let source = quote!(dyn #path: #private::SameTrait<__Subclass, Trait = __Trait>);
                impls.extend(self.expand_named_trait(compute_hash(&name), source));
                impls.extend(self.expand_impl(quote!(#private::Implements<dyn #path>), quote!()));
                impls.extend(quote_spanned! {make_generated_span(path.span())=>
                    const _: () = #private::require_class_trait::<dyn #path>();
                });
            }
        }
        for ancestor in &class.ancestors {
            for name in ancestor
                .class
                .traits
                .iter()
                .filter(|name| insert_user_trait(name))
            {
                let parent = &class.parents[ancestor.parent_indices[0]].path;
                let (hash, ty) = (compute_hash(name), &self.ty);
                let source = |subclass| quote!(#parent: #private::NamedTrait<#hash, #subclass, Trait = __Trait>);
                impls.extend(self.expand_named_trait(hash, source(quote!(__Subclass))));
                impls.extend(self.expand_impl_with_params(
                    &["__Trait"],
                    quote!(#private::Implements<__Trait>),
                    source(ty.clone()),
                    quote!(),
                ));
            }
            if ancestor.parent_indices[0] != 0 {
                let key = ancestor.class.key;
                let marker = quote!(#private::InheritsMixin<#private::Key<#key>>);
                impls.extend(self.expand_impl(marker, quote!()));
            }
        }
        if names.contains(DISPLAY) || names.contains(ERROR) {
            impls.extend(self.expand_standard_trait(quote!(::core::fmt::Display), quote! {
                fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #private::format_instance(self, __formatter)
                }
            }));
        }
        if names.contains(ERROR) {
            impls.extend(self.expand_standard_trait(quote!(::core::error::Error), quote! {
                fn source(&self) -> ::core::option::Option<&(dyn ::core::error::Error + 'static)> {
                    #private::get_error_source(self)
                }
            }));
        }
        impls
    }

    fn expand_standard_trait(&self, path: TokenStream, method: TokenStream) -> TokenStream {
        let private = get_runtime_alias();
        let marker = self.expand_impl(quote!(#private::Implements<dyn #path>), quote!());
        let implementation = self.expand_impl(path, quote!(#[inline] #method));
        quote!(#marker #implementation)
    }

    /// Passes a trait on to subclasses. The predicate `source` determines `__Trait`.
    fn expand_named_trait(&self, hash: u64, source: TokenStream) -> TokenStream {
        let private = get_runtime_alias();
        self.expand_impl_with_params(
            &["__Trait", "__Subclass"],
            quote!(#private::NamedTrait<#hash, __Subclass>),
            source,
            quote!(
                type Trait = __Trait;
            ),
        )
    }

    /// An impl for the class, with more type parameters and one more `predicate`.
    fn expand_impl_with_params(
        &self,
        extra_params: &[&str],
        for_trait: TokenStream,
        predicate: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let mut generics = self.generics.clone();
        for name in extra_params.iter().map(|name| format_ident!("{name}")) {
            generics
                .params
                .push(parse_quote!(#name: ?::core::marker::Sized));
        }
        let ((params, _, where_clause), ty) = (generics.split_for_impl(), &self.ty);
        let bounds = where_clause
            .into_iter()
            .flat_map(|clause| &clause.predicates);
        quote!(impl #params #for_trait for #ty where #(#bounds,)* #predicate { #body })
    }
}
