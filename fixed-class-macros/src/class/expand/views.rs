//! `slots()`, `slots_mut()` and `into_slots()`: all of an instance's slots at once.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse_quote;

use super::{Expander, expand_list, expand_position, get_runtime_alias};
use crate::class::ast::ResolvedAncestor;
use crate::class::hierarchy::InheritedSlot;
use crate::editor::make_slot_name_span;
use crate::support::{make_ident, make_local_ident};

struct Field {
    ident: Ident,
    vis: TokenStream,
    /// None if this class may only read it.
    write_vis: Option<TokenStream>,
    ty: TokenStream,
}

/// Whether a type means the same outside the class's impl: it has no `Self`, nor a macro that
/// might.
fn is_independent_of_self(ty: TokenStream) -> bool {
    ty.into_iter().all(|token| match token {
        TokenTree::Group(group) => is_independent_of_self(group.stream()),
        TokenTree::Ident(ident) => ident != "Self",
        TokenTree::Punct(punct) => punct.as_char() != '!',
        TokenTree::Literal(_) => true,
    })
}

impl Expander<'_> {
    /// The visible inherited slots that none of the class's own hides.
    pub(super) fn iter_visible_inherited_slots(
        &self,
    ) -> impl Iterator<Item = (&ResolvedAncestor, usize, &InheritedSlot)> {
        let mut used_names: HashSet<String> = self
            .class
            .slots
            .iter()
            .map(|slot| slot.get_name())
            .collect();
        self.class
            .iter_inherited_slots()
            .filter(move |(ancestor, _, slot)| {
                self.class.can_see_slot(ancestor, slot)
                    && used_names.insert(slot.get_name().to_owned())
            })
    }

    fn collect_view_fields(&self) -> Vec<Field> {
        let inherited = self
            .iter_visible_inherited_slots()
            .map(|(ancestor, position, slot)| Field {
                ident: make_ident(&slot.ident, Span::call_site()),
                vis: slot.expand_visibility(),
                write_vis: slot.is_writable().then(|| slot.expand_visibility()),
                ty: self.expand_slot_type(&self.expand_ancestor_type(ancestor), position),
            });
        let own_fields = self
            .class
            .slots
            .iter()
            .enumerate()
            .map(|(position, slot)| Field {
                ident: make_ident(
                    &slot.ident.to_string(),
                    make_slot_name_span(slot.ident.span()),
                ),
                vis: slot.vis.to_token_stream(),
                write_vis: Some(slot.get_write_visibility().to_token_stream()),
                ty: match slot.ty.to_token_stream() {
                    ty if is_independent_of_self(ty.clone()) => ty,
                    _ => self.expand_slot_type(&self.ty, position),
                },
            });
        inherited.chain(own_fields).collect()
    }

    /// The runtime's list of the slots in the views, in the order of their fields.
    pub(super) fn expand_visible_slots(&self) -> TokenStream {
        let private = get_runtime_alias();
        let inherited = self
            .iter_visible_inherited_slots()
            .map(|(ancestor, position, slot)| {
                let (owner, position, is_writable) = (
                    self.expand_ancestor_type(ancestor),
                    expand_position(position),
                    slot.is_writable(),
                );
                quote!(#private::Inherited<#owner, #position, #is_writable>)
            });
        let own_slots = (0..self.class.slots.len()).map(expand_position);
        let slots = Vec::from_iter(inherited.chain(own_slots));
        expand_list(&slots, |left, right| quote!((#left, #right)))
    }

    pub(super) fn expand_views(&self) -> TokenStream {
        let (mut shared, mut exclusive, mut owned) = (Vec::new(), Vec::new(), Vec::new());
        for Field {
            ident,
            vis,
            write_vis,
            ty,
        } in self.collect_view_fields()
        {
            shared.push(quote!(#vis #ident: &'__slots #ty));
            exclusive.push(write_vis.map_or_else(
                || quote!(#vis #ident: &'__slots #ty),
                |vis| quote!(#vis #ident: &'__slots mut #ty),
            ));
            owned.push(quote!(#vis #ident: #ty));
        }
        let (ty, where_clause, borrowing) = (
            &self.ty,
            &self.generics.where_clause,
            self.prepend_generic_param(parse_quote!('__slots)),
        );
        let views = [
            ("Slots", &borrowing, quote!('__slots), shared),
            ("SlotsMut", &borrowing, quote!('__slots), exclusive),
            ("Values", &self.generics, quote!('static), owned),
        ];
        let views = views.map(|(suffix, generics, lifetime, fields)| {
            let name = self.make_helper_name(suffix);
            quote!(#[repr(C)] pub struct #name #generics #where_clause { #(#fields,)* __class: ::core::marker::PhantomData<&#lifetime #ty> })
        });
        quote!(#(#views)*)
    }

    pub(super) fn expand_view_methods(&self) -> TokenStream {
        let (class, public, private) = (self.class, &self.public, get_runtime_alias());
        let [shared, exclusive, owned] =
            ["Slots", "SlotsMut", "Values"].map(|suffix| self.make_helper_name(suffix));
        let borrowing = self.prepend_generic_param(parse_quote!('_));
        let ((_, borrowed, _), (_, arguments, _)) =
            (borrowing.split_for_impl(), self.generics.split_for_impl());
        let (vis, this) = (&class.vis, make_local_ident("this"));
        // SAFETY: in all three methods, the struct is `repr(C)` and has a field for each slot in
        // `VisibleSlots`, in order, with the slot's type and visibility. A view borrows `self`.
        quote! {
            /// A struct of references to the class's own slots and the inherited ones that it can see.
            #[inline]
            #[track_caller]
            #vis fn slots(&self) -> #shared #borrowed { unsafe { #private::borrow_slots(self) } }
            /// A struct of mutable references to the slots, for borrowing several at once.
            #[inline]
            #[track_caller]
            #vis fn slots_mut(&mut self) -> #exclusive #borrowed { unsafe { #private::borrow_slots_mut(self) } }
            /// Destructures an instance into a struct of its values. Every `Drop` of the instance
            /// runs first, and the slots that are not in the struct are dropped.
            #[inline]
            #[track_caller]
            #vis fn into_slots(#this: impl #public::Owner<Class = Self>) -> #owned #arguments {
                unsafe { #private::into_values(#this) }
            }
        }
    }
}
