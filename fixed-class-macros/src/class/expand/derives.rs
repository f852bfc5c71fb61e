//! The derived traits, each of which calls the one implementation in the runtime.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Expander;

pub(super) fn get_trait_path(derive: &str) -> TokenStream {
    let module = match derive {
        "Debug" => quote!(fmt),
        "Clone" => quote!(clone),
        "Default" => quote!(default),
        "Hash" => quote!(hash),
        _ => quote!(cmp),
    };
    let name = format_ident!("{derive}");
    quote!(::core::#module::#name)
}

impl Expander<'_> {
    pub(super) fn expand_derives(&self) -> TokenStream {
        self.class
            .derives
            .iter_names()
            .map(|derive| self.expand_derive(derive))
            .collect()
    }

    fn expand_derive(&self, derive: &str) -> TokenStream {
        let Self {
            public, private, ..
        } = self;
        let (this, other) = {
            let root = self.expand_root_class();
            let upcast = quote!(#public::ClassType::upcast_ref::<#root>);
            (quote!(#upcast(self)), quote!(#upcast(__other)))
        };
        let body = match derive {
            "Serialize" | "Deserialize" => return self.expand_serde_derive(derive),
            "Default" if self.class.is_abstract() => return TokenStream::new(),
            "Default" => return self.expand_impl(quote!(#public::DefaultClass), quote!()),
            "Clone" => {
                let marker = self.expand_impl(quote!(#public::CloneClass), quote!());
                let to_owned = self.expand_impl(
                    quote!(#private::ToOwned),
                    quote! {
                        type Owned = #public::Obj<Self>;
                        #[inline]
                        #[track_caller]
                        fn to_owned(&self) -> Self::Owned { #private::derive::to_owned(self) }
                    },
                );
                return quote!(#marker #to_owned);
            }
            "Debug" => quote! {
                fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(#this, __formatter)
                }
            },
            "PartialEq" => {
                quote!(fn eq(&self, __other: &Self) -> ::core::primitive::bool { #private::derive::eq(#this, #other) })
            }
            "Hash" => {
                quote!(fn hash<__Hasher: ::core::hash::Hasher>(&self, __state: &mut __Hasher) { #private::derive::hash(#this, __state) })
            }
            "PartialOrd" => quote! {
                fn partial_cmp(&self, __other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    #private::derive::partial_cmp(#this, #other)
                }
            },
            "Ord" => {
                quote!(fn cmp(&self, __other: &Self) -> ::core::cmp::Ordering { #private::derive::cmp(#this, #other) })
            }
            _ => return self.expand_impl(get_trait_path(derive), quote!()),
        };
        self.expand_impl(get_trait_path(derive), quote!(#[inline] #body))
    }
}
