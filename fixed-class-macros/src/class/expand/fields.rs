//! The zero-sized structs behind field syntax. `access/fields.rs` in the runtime explains them.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Expander, get_runtime_alias};
use crate::class::slot::Slot;
use crate::editor::make_slot_name_span;
use crate::support::{get_unraw_name, is_rust_analyzer, make_ident};

fn make_field_name(slot: &Slot) -> Ident {
    let span = make_slot_name_span(slot.ident.span());
    make_ident(&slot.ident.to_string(), span)
}

impl Expander<'_> {
    /// The compiler shows this name in its errors about a field, so it has no underscores.
    fn make_struct_name(&self, prefix: &str) -> Ident {
        format_ident!("{prefix}Of{}", self.class.get_name())
    }

    /// The fields of the class's own struct.
    pub(super) fn expand_struct_fields(&self) -> TokenStream {
        let (public, private, root) = (&self.public, &self.private, self.expand_root_class());
        if is_rust_analyzer() {
            return self.expand_editor_fields();
        }
        quote! {
            #[doc(hidden)] pub slots: <Self as #public::ClassType>::Markers<()>,
            #[doc(hidden)] pub instance: #private::OpaqueInstance<Self, #root>
        }
    }

    /// The slots as real fields. `Deref` leads to those of the first parent.
    fn expand_editor_fields(&self) -> TokenStream {
        let own_fields = self.class.slots.iter().map(
            |Slot {
                 attrs,
                 vis,
                 ident,
                 ty,
                 ..
             }| quote!(#(#attrs)* #vis #ident: #ty,),
        );
        let inherited = self
            .iter_visible_inherited_slots()
            .filter(|(ancestor, ..)| ancestor.parent_indices[0] != 0);
        let inherited_fields = inherited.map(|(ancestor, position, slot)| {
            let (vis, name) = (
                slot.expand_visibility(),
                make_ident(&slot.ident, Span::call_site()),
            );
            let ty = self.expand_slot_type(&self.expand_ancestor_type(ancestor), position);
            quote!(#vis #name: #ty,)
        });
        own_fields.chain(inherited_fields).collect()
    }

    /// The associated types for the class's `ClassType` impl.
    pub(super) fn expand_field_types(&self) -> TokenStream {
        let (class, public) = (self.class, &self.public);
        let (markers, own_struct) = (
            self.make_struct_name("Slots"),
            self.make_struct_name("Fields"),
        );
        let expand_own_slots = |next| match class.slots.is_empty() {
            true => next,
            false => quote!(#own_struct<Self, #next>),
        };
        // An ancestor follows its own ancestors in this list, so its slots hide theirs.
        let ancestors = class
            .ancestors
            .iter()
            .filter(|ancestor| !ancestor.class.slots.is_empty());
        let inherited = ancestors.fold(quote!(()), |next, ancestor| {
            let ancestor = self.expand_ancestor_type(ancestor);
            quote!(<#ancestor as #public::ClassType>::OwnSlots<#next>)
        });
        let (chain, own_slots) = (
            expand_own_slots(inherited),
            expand_own_slots(quote!(__Next)),
        );
        quote! {
            type Markers<__Kind: 'static> = #markers<__Kind>;
            type SlotChain = #chain;
            type OwnSlots<__Next> = #own_slots;
        }
    }

    pub(super) fn expand_field_structs(&self) -> TokenStream {
        let (private, slots) = (get_runtime_alias(), self.class.slots.iter().enumerate());
        let writable_fields = Vec::from_iter(slots.clone().map(|(position, slot)| {
            let (vis, name) = (slot.get_write_visibility(), make_field_name(slot));
            quote!(#vis #name: #private::WritableSlot<Class, #position>)
        }));
        // Field lookup skips a field that is not visible, and continues with the `Deref` target.
        let read_only_slots = slots.filter(|(_, slot)| slot.is_read_only());
        let read_only_fields = Vec::from_iter(read_only_slots.map(|(position, slot)| {
            let (vis, name) = (&slot.vis, make_field_name(slot));
            quote!(#vis #name: #private::ReadOnlySlot<Class, #position>)
        }));
        let (mut tokens, mut next) = (self.expand_markers(), quote!(Next));
        for (prefix, fields) in [
            ("ReadOnlyFields", read_only_fields),
            ("Fields", writable_fields),
        ] {
            if fields.is_empty() {
                continue;
            }
            let name = self.make_struct_name(prefix);
            tokens.extend(quote! {
                pub struct #name<Class: ?::core::marker::Sized, Next> { #(#fields,)* __next: #private::ChainLink<#next> }
                impl<Class: ?::core::marker::Sized, Next> ::core::ops::Deref for #name<Class, Next> {
                    type Target = #next;
                    #[inline(always)]
                    fn deref(&self) -> &#next { &self.__next }
                }
            });
            next = quote!(#name<Class, Next>);
        }
        tokens
    }

    /// Every marker is public, since the chain decides which slots are visible.
    fn expand_markers(&self) -> TokenStream {
        let (class, private) = (self.class, get_runtime_alias());
        let inherited = class.iter_inherited_slots();
        let inherited = inherited.map(|(.., slot)| make_ident(&slot.ident, Span::call_site()));
        let names = inherited.chain(class.slots.iter().map(make_field_name));
        let mut used_names = HashSet::new();
        let mut fields = TokenStream::from_iter(
            (names.enumerate())
                .filter(|(_, name)| used_names.insert(get_unraw_name(name)))
                .map(|(index, name)| quote!(pub #name: #private::FieldMarker<Kind, #index>,)),
        );
        if fields.is_empty() {
            fields = quote!(__kind: ::core::marker::PhantomData<fn(Kind)>);
        }
        let (name, vis) = (self.make_struct_name("Slots"), &class.vis);
        quote!(#vis struct #name<Kind> { #fields })
    }
}
