//! `Serialize` and `Deserialize`, and the serialization metadata of each slot.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Expander, get_runtime_alias};
use crate::class::serde_attr::DERIVES;
use crate::class::slot::Slot;
use crate::support::{make_generated_span, make_local_ident};

fn expand_option(value: Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

impl Expander<'_> {
    fn derives_serde(&self) -> bool {
        DERIVES
            .iter()
            .any(|derive| self.class.derives.contains(derive))
    }

    pub(super) fn expand_serde_derive(&self, derive: &str) -> TokenStream {
        let (public, private) = (&self.public, get_runtime_alias());
        // The derive itself never runs, so its import would be reported as unused.
        let written = self
            .class
            .derive_paths
            .iter()
            .filter(|path| path.is_ident(derive));
        let used = quote!(#(#[allow(unused_imports)] use #written as _;)*);
        if derive == "Deserialize" {
            let marker = self.expand_impl(quote!(#public::DeserializeClass), quote!());
            return quote!(#used #marker);
        }
        let (value, serializer) = (make_local_ident("value"), make_local_ident("serializer"));
        let generics = quote!(<__Serializer: #private::serde::Serializer>);
        let result = quote!(::core::result::Result<__Serializer::Ok, __Serializer::Error>);
        let serialize = self.expand_impl(
            quote!(#private::serde::Serialize),
            quote! {
                fn serialize #generics(&self, #serializer: __Serializer) -> #result {
                    #private::serialize(self, #serializer)
                }
            },
        );
        let custom = self.class.slots.iter().enumerate().filter_map(|(position, slot)| {
            let save = slot.serde.serialize_with.as_ref()?;
            let body = quote! {
                fn save #generics(#value: &<Self as #private::SlotOf<#position>>::Type, #serializer: __Serializer) -> #result {
                    #save(#value, #serializer)
                }
            };
            Some(self.expand_impl(quote!(#private::SaveWith<#position>), body))
        });
        quote!(#used #serialize #(#custom)*)
    }

    /// Statements of `describe`.
    pub(super) fn describe_serde_class(&self) -> TokenStream {
        let (description, was, serde) = (
            make_local_ident("class"),
            &self.class.options.was,
            &self.class.serde,
        );
        let (rename, deny_unknown) = (expand_option(serde.rename.as_ref()), serde.deny_unknown);
        let serde = self
            .derives_serde()
            .then(|| quote!(#description.stored(#rename, #deny_unknown);));
        quote!(#(#description.was(#was);)* #serde)
    }

    /// Calls on a slot's description.
    pub(super) fn describe_serde_slot(&self, position: usize, slot: &Slot) -> TokenStream {
        let (derives, was) = (self.class.derives, &slot.options.was);
        let names = self
            .expand_serde_names(slot)
            .filter(|_| self.derives_serde());
        let save = derives
            .contains("Serialize")
            .then(|| describe_serialization(position, slot));
        let load = derives
            .contains("Deserialize")
            .then(|| self.describe_deserialization(slot));
        let has_migration = self.derives_serde() && slot.options.migrate.is_some();
        let migration = has_migration.then(|| quote!(.mark_migrated()));
        let flatten = (self.derives_serde() && slot.serde.is_flattened).then(|| quote!(.flatten()));
        quote!(#(.was(#was))* #names #flatten #migration #save #load)
    }

    fn expand_serde_names(&self, slot: &Slot) -> Option<TokenStream> {
        let (case, serde) = (self.class.serde.rename_all, &slot.serde);
        let previous_names = slot
            .options
            .was
            .iter()
            .filter(|name| !name.value().contains("::"));
        let previous_names = previous_names.filter_map(|name| Some(case?(&name.value())));
        let aliases = Vec::from_iter(
            serde
                .aliases
                .iter()
                .map(syn::LitStr::value)
                .chain(previous_names),
        );
        let (name, key) = (
            expand_option(case.map(|case| case(&slot.get_name()))),
            expand_option(serde.rename.as_ref()),
        );
        let has_any = case.is_some() || serde.rename.is_some() || !aliases.is_empty();
        has_any.then(|| quote!(.stored(#name, #key, &[#(#aliases),*])))
    }

    fn describe_deserialization(&self, slot: &Slot) -> TokenStream {
        let (serde, private, span) = (
            &slot.serde,
            get_runtime_alias(),
            make_generated_span(slot.ty.span()),
        );
        let needs_default = (serde.skip_deserializing || self.class.serde.default)
            && slot.options.default.is_none();
        let default = match &serde.default {
            Some(default_function) => Some(quote_spanned!(span=> .load_default(#default_function))),
            None => needs_default
                .then(|| quote_spanned!(span=> .load_default(::core::default::Default::default))),
        };
        let source = make_local_ident("source");
        match &serde.deserialize_with {
            _ if serde.skip_deserializing => {
                quote!(#default .supply(#private::Derives::Deserialize))
            }
            Some(load) => quote!(#default .load_with(|#source| #load(#source))),
            None => quote_spanned!(span=> #default .load()),
        }
    }
}

fn describe_serialization(position: usize, slot: &Slot) -> TokenStream {
    let (serde, private, value) = (&slot.serde, get_runtime_alias(), make_local_ident("value"));
    let skip_if = serde
        .skip_if
        .as_ref()
        .map(|predicate| quote!(.skip_if(|#value| #predicate(#value))));
    match serde.serialize_with {
        _ if serde.skip_serializing => quote!(.supply(#private::Derives::Serialize)),
        Some(_) => quote!(#skip_if .save_with::<Self, #position>()),
        None => quote_spanned!(make_generated_span(slot.ty.span())=> #skip_if .save()),
    }
}
