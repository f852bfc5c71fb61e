//! `#[slot(reader = .., writer = ..)]`: a slot's accessors as generic functions.

use proc_macro2::TokenStream;
use quote::quote;

use super::Expander;
use crate::class::slot::Slot;
use crate::generic::replace_self;
use crate::support::make_local_ident;

impl Expander<'_> {
    pub(super) fn expand_wrappers(&self) -> TokenStream {
        let Self {
            class,
            public,
            private,
            ty,
            ..
        } = self;
        let (object, value) = (make_local_ident("object"), make_local_ident("value"));
        let wrappers = class.slots.iter().enumerate().map(|(position, slot)| {
            let (slot_type, name, class) = (replace_self(&slot.ty, ty), slot.get_name(), class.get_name());
            let reader = slot.options.reader.as_ref().map(|reader| {
                let (vis, docs) = (&slot.vis, format!("Reads the slot `{name}` of a `{class}`, through this function's methods."));
                quote! {
                    #[#public::generic(crate = #public)]
                    #[doc = #docs]
                    #vis fn #reader(#object: &#ty) -> &#slot_type {
                        // The result is spelled outside the class's block, where it could mean
                        // another type. SAFETY: the class declares the slot at `position`, and
                        // `SlotOf` supplies its type.
                        unsafe { #private::get::<#ty, #position, <#ty as #private::SlotOf<#position>>::Type>(#object, #private::Position) }
                    }
                }
            });
            let writer = slot.options.writer.as_ref().map(|writer| {
                let (vis, docs) = (slot.get_write_visibility(), format!("Writes the slot `{name}` of a `{class}`, through this function's methods."));
                quote! {
                    #[#public::generic(crate = #public)]
                    #[doc = #docs]
                    #vis fn #writer(#object: &mut #ty, #value: #slot_type) -> ::core::result::Result<(), #public::Error> {
                        // SAFETY: this is the primary method of the slot's writer, which has the
                        // visibility of the slot's setter.
                        unsafe { #private::store::<#ty, #position>(#object, #value) }
                    }
                }
            });
            quote!(#reader #writer)
        });
        wrappers.collect()
    }

    /// The calls that record the reader and the writer in a slot's description.
    pub(super) fn describe_wrappers(slot: &Slot) -> TokenStream {
        let (object, value) = (make_local_ident("object"), make_local_ident("value"));
        let reader = slot
            .options
            .reader
            .iter()
            .map(|reader| quote!(.reader::<Self, _>(|#object| #reader(#object))));
        let writer =
            slot.options.writer.iter().map(
                |writer| quote!(.writer::<Self, _>(|#object, #value| #writer(#object, #value))),
            );
        reader.chain(writer).collect()
    }
}
