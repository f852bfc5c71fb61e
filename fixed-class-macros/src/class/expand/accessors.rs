//! `a()`, `a_mut()` and `set_a()`, and the constants of a fixed slot.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Expander, expand_position, get_constructor_names, get_runtime_alias};
use crate::editor::make_slot_name_span;
use crate::support::{
    get_unraw_name, is_rust_analyzer, make_generated_span, make_ident, make_local_ident,
};

struct Accessors {
    name: Ident,
    /// The span of the names `a_mut` and `set_a`.
    writer_span: Span,
    attrs: TokenStream,
    vis: TokenStream,
    /// None if the slot cannot be written from here.
    write_vis: Option<TokenStream>,
    ty: TokenStream,
    /// None for the class's own slot.
    ancestor: Option<TokenStream>,
    position: usize,
}

impl Accessors {
    fn make_names(&self) -> [Ident; 3] {
        let (name, span) = (get_unraw_name(&self.name), self.writer_span);
        [
            self.name.clone(),
            Ident::new(&format!("{name}_mut"), span),
            Ident::new(&format!("set_{name}"), span),
        ]
    }
}

impl Expander<'_> {
    pub(super) fn expand_accessors(&self) -> TokenStream {
        let class = self.class;
        let constructors = get_constructor_names(class)
            .into_iter()
            .flat_map(|(_, names)| names);
        let mut used_names: HashSet<String> =
            constructors.map(|name| get_unraw_name(&name)).collect();
        let mut tokens = TokenStream::new();
        for (position, slot) in class.slots.iter().enumerate() {
            let attrs = &slot.attrs;
            let accessors = Accessors {
                name: make_ident(
                    &slot.get_accessor().to_string(),
                    make_slot_name_span(slot.get_accessor().span()),
                ),
                // At the slot's name, renaming the slot would give these two the getter's name.
                writer_span: make_generated_span(match is_rust_analyzer() {
                    true => slot.colon_span,
                    false => slot.get_accessor().span(),
                }),
                attrs: quote!(#(#attrs)*),
                vis: slot.vis.to_token_stream(),
                write_vis: Some(slot.get_write_visibility().to_token_stream()),
                ty: slot.ty.to_token_stream(),
                ancestor: None,
                position,
            };
            used_names.extend(accessors.make_names().iter().map(get_unraw_name));
            tokens.extend(
                class
                    .is_fixed(slot)
                    .then(|| self.expand_fixed_constants(&accessors)),
            );
            tokens.extend(self.expand_accessor_methods(accessors));
        }
        // `Deref` leads to the first parent, which has the accessors of all its own ancestors.
        for (ancestor, position, slot) in
            class.iter_inherited_slots().filter(|(ancestor, _, slot)| {
                ancestor.parent_indices[0] != 0 && class.can_see_slot(ancestor, slot)
            })
        {
            let (name, owner) = (
                make_ident(&slot.accessor, Span::call_site()),
                self.expand_ancestor_type(ancestor),
            );
            let docs = format!(
                "The slot `{}`, inherited from `{}`.",
                slot.get_name(),
                ancestor.class.name
            );
            let accessors = Accessors {
                name,
                writer_span: Span::call_site(),
                attrs: quote!(#[doc = #docs]),
                vis: slot.expand_visibility(),
                write_vis: slot.is_writable().then(|| slot.expand_visibility()),
                ty: self.expand_slot_type(&owner, position),
                ancestor: Some(owner),
                position,
            };
            // A method of the class's own hides an inherited one, as it would through `Deref`.
            let methods = accessors
                .make_names()
                .into_iter()
                .zip(self.expand_accessor_methods(accessors));
            tokens.extend(methods.filter_map(|(name, method)| {
                used_names.insert(get_unraw_name(&name)).then_some(method)
            }));
        }
        tokens
    }

    /// In the order of [`Accessors::make_names`].
    fn expand_accessor_methods(&self, accessors: Accessors) -> Vec<TokenStream> {
        let [get, get_mut, set] = accessors.make_names();
        let Accessors {
            attrs,
            vis,
            write_vis,
            ty,
            ancestor,
            position,
            ..
        } = accessors;
        let value = make_local_ident("value");
        let (receiver, receiver_mut) = (
            self.expand_owner_upcast(ancestor.as_ref(), quote!(upcast_ref)),
            self.expand_owner_upcast(ancestor.as_ref(), quote!(upcast_mut)),
        );
        let (private, slot) = (get_runtime_alias(), expand_position(position));
        let attrs = quote!(#attrs #[inline(always)] #[track_caller]);
        // SAFETY: in all three accessors, the receiver is upcast to the class that declares the
        // slot at `position`, and `ty` is the type of that slot.
        let mut methods = vec![quote! {
            #attrs #vis fn #get(&self) -> &#ty { unsafe { #private::get(#receiver, #slot) } }
        }];
        if let Some(vis) = write_vis {
            methods.push(quote! {
                #attrs #vis fn #get_mut(&mut self) -> &mut #ty { unsafe { #private::get_mut(#receiver_mut, #slot) } }
            });
            methods.push(quote! {
                #attrs #vis fn #set(&mut self, #value: #ty) { unsafe { #private::set(#receiver_mut, #slot, #value) } }
            });
        }
        methods
    }

    fn expand_fixed_constants(
        &self,
        Accessors {
            name,
            vis,
            position,
            ..
        }: &Accessors,
    ) -> TokenStream {
        let (public, name) = (&self.public, get_unraw_name(name));
        let constants = [
            ("INDEX", "index", "The cell at which `{}` is fixed."),
            (
                "OFFSET",
                "offset",
                "The bytes from the start of the slot vector to `{}`.",
            ),
        ];
        let constants = constants.map(|(suffix, method, docs)| {
            let (constant, method) = (format_ident!("{}_{suffix}", name.to_uppercase()), format_ident!("{method}"));
            let docs = docs.replace("{}", &name);
            quote! {
                #[doc = #docs]
                #vis const #constant: ::core::primitive::usize = <Self as #public::ClassType>::SHAPE.get_own_location(#position).#method();
            }
        });
        quote!(#(#constants)*)
    }
}
