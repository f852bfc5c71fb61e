//! `new`, `inline`, their `try_` forms, and the support items for `make!`.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;

use super::{Expander, expand_list, expand_position, get_runtime_alias};
use crate::class::ast::Class;
use crate::support::{
    compute_hash, get_unraw_name, is_rust_analyzer, make_generated_span, make_ident,
    make_local_ident, reserve_type_names,
};

/// For `new` and `inline`, if the class has them: the option that renames it, and its two names.
pub fn get_constructor_names(class: &Class) -> Vec<(&'static str, [Ident; 2])> {
    let kinds = [
        ("new", &class.options.new, true),
        ("inline", &class.options.inline, !class.is_generic()),
    ];
    let kinds = kinds
        .into_iter()
        .filter(|&(.., exists)| exists && !class.is_abstract());
    let name = |default: &str, specified: &Option<Ident>| match specified {
        Some(specified) => make_ident(
            &specified.to_string(),
            make_generated_span(specified.span()),
        ),
        None => Ident::new(default, Span::call_site()),
    };
    let kinds = kinds.map(|(option, specified, _)| (option, name(option, specified)));
    kinds
        .map(|(option, name)| {
            (
                option,
                [format_ident!("try_{}", get_unraw_name(&name)), name],
            )
        })
        .collect()
}

/// A slot without a default.
pub(super) struct RequiredSlot {
    /// The index among all slots, including inherited ones.
    pub(super) slot_index: usize,
    ident: String,
    owner: TokenStream,
    /// The index among the slots that `owner` declares.
    position: usize,
    /// None for an ancestor's private slot, whose type this class may not be allowed to name.
    ty: Option<TokenStream>,
}

/// The type parameter for the type of an ancestor's private slot.
fn make_private_type_param(slot_index: usize) -> Ident {
    format_ident!("Slot{slot_index}__")
}

impl Expander<'_> {
    /// The type parameters that are in scope where unsafe code names a user type.
    pub(super) fn expand_reserved_names(&self) -> TokenStream {
        let private_slots = self
            .collect_required_slots()
            .into_iter()
            .filter(|slot| slot.ty.is_none());
        let private_slots = private_slots.map(|slot| make_private_type_param(slot.slot_index));
        reserve_type_names(private_slots)
    }

    pub(super) fn collect_required_slots(&self) -> Vec<RequiredSlot> {
        let inherited = self
            .class
            .iter_inherited_slots()
            .map(|(ancestor, position, slot)| {
                let owner = self.expand_ancestor_type(ancestor);
                let ty = slot.is_pub.then(|| self.expand_slot_type(&owner, position));
                (!slot.has_default).then(|| (slot.ident.clone(), owner, position, ty))
            });
        let own_slots = self.class.slots.iter().enumerate().map(|(position, slot)| {
            slot.options.default.is_none().then(|| {
                (
                    slot.ident.to_string(),
                    quote!(Self),
                    position,
                    Some(slot.ty.to_token_stream()),
                )
            })
        });
        let slots = inherited.chain(own_slots).enumerate();
        slots
            .filter_map(|(slot_index, slot)| {
                slot.map(|(ident, owner, position, ty)| RequiredSlot {
                    slot_index,
                    ident,
                    owner,
                    position,
                    ty,
                })
            })
            .collect()
    }

    pub(super) fn expand_constructors(&self) -> TokenStream {
        let (class, public, private) = (self.class, &self.public, get_runtime_alias());
        let vis = class.options.constructors.as_ref().unwrap_or(&class.vis);
        let concrete = class.is_abstract().then(|| quote!(+ #private::NotAbstract));
        // `make!` does not call it in rust-analyzer, which would offer it as a completion.
        let make = (!is_rust_analyzer()).then(|| quote! {
            #[doc(hidden)]
            #[inline(always)]
            #vis fn __make<__Owner: #public::Owner<Class = Self> #concrete>() -> #private::Make<__Owner> {
                // SAFETY: `__make` has the visibility of the constructors, and its bounds exclude
                // an abstract class.
                unsafe { #private::Make::new() }
            }
        });
        if class.is_abstract() {
            return make.unwrap_or_default();
        }

        let (mut seen, mut arguments, mut params) = (HashSet::new(), Vec::new(), Vec::new());
        let (mut private_type_params, mut bounds) = (Vec::new(), Vec::new());
        for RequiredSlot {
            slot_index,
            ident: name,
            owner,
            position,
            ty,
        } in self.collect_required_slots()
        {
            let argument = if seen.insert(name.clone()) {
                make_ident(&name, Span::mixed_site())
            } else {
                make_local_ident(&format!("__slot_{slot_index}"))
            };
            let ty = ty.unwrap_or_else(|| {
                let ty = make_private_type_param(slot_index);
                bounds.push(quote!(#owner: #private::SlotOf<#position, Type = #ty>));
                private_type_params.push(ty.clone());
                ty.into_token_stream()
            });
            params.push(quote!(#argument: #ty));
            arguments.push(argument);
        }
        let (params, bounds, generics) = (
            quote!((#(#params),*)),
            quote!(where #(#bounds),*),
            quote!(<#(#private_type_params),*>),
        );
        let arguments = expand_list(&arguments, |left, right| {
            let private = get_runtime_alias();
            quote!(#private::Concat(#left, #right))
        });
        // SAFETY: the class is not abstract, and `arguments` has a value of the type of each slot that
        // `expand_shape` lists as required, in the same order.
        let (body, try_body) = (
            quote!(unsafe { #private::construct(#private::Builder::new(), #arguments) }),
            quote!(unsafe { #private::try_construct(#private::Builder::new(), #arguments) }),
        );

        let constructors = get_constructor_names(class).into_iter().map(|(option, [try_name, name])| {
            let (owner, slot_index) = if option == "new" { (quote!(#public::Obj<Self>), "on the heap") } else { (quote!(#public::Inline<Self>), "by value") };
            let docs = format!("Makes an instance {slot_index}, from the slots that have no default.");
            let try_docs = format!("[`{name}`](Self::{name}), with an error in place of a panic if an `init` hook fails.", name = get_unraw_name(&name));
            let attrs = quote!(#[doc = #docs] #[inline] #[must_use] #[track_caller]);
            let constructor = if name == "new" {
                quote!(#private::to_write_your_own_new_rename_this_one_with_class_option_new! { #attrs #vis, [#generics] #params [#owner #bounds] #body })
            } else {
                quote!(#attrs #vis fn #name #generics #params -> #owner #bounds { #body })
            };
            quote! {
                #constructor
                #[doc = #try_docs]
                #[inline]
                #vis fn #try_name #generics #params -> ::core::result::Result<#owner, #public::Error> #bounds {
                    #try_body
                }
            }
        });
        let has_default_slot = class
            .slots
            .iter()
            .any(|slot| slot.get_accessor() == "default")
            || class
                .iter_inherited_slots()
                .any(|(.., slot)| slot.accessor == "default");
        let default = (class.derives.contains("Default") && !has_default_slot).then(|| {
            let vis = &class.vis;
            quote! {
                /// Makes an instance with every slot at its own default, or else at its type's.
                #[must_use]
                #[track_caller]
                #vis fn default() -> #public::Obj<Self> { ::core::default::Default::default() }
            }
        });
        quote! {
            #(#constructors)*
            #default
            #make
        }
    }

    /// The struct whose fields `make!` names, and the slots that it must give.
    pub(super) fn expand_make_support(&self) -> TokenStream {
        let Self {
            class, public, ty, ..
        } = self;
        let private = get_runtime_alias();
        let (names, parent) = (
            self.make_helper_name("SlotNames"),
            self.expand_first_parent(),
        );
        let own_slots = class.slots.iter().enumerate().map(|(position, slot)| {
            // A read-only slot takes its value from a constructor only if it is a parameter of
            // `new`.
            let vis = if slot.options.default.is_some() {
                slot.get_write_visibility()
            } else {
                &slot.vis
            };
            let (name, position) = (&slot.ident, expand_position(position));
            quote!(#vis #name: #private::SlotName<#ty, #position>)
        });
        let later_parents = self
            .iter_visible_inherited_slots()
            .filter(|(ancestor, _, slot)| {
                ancestor.parent_indices[0] != 0 && (slot.is_writable() || !slot.has_default)
            });
        let inherited = later_parents.map(|(ancestor, position, slot)| {
            let (name, owner) = (
                make_ident(&slot.ident, Span::call_site()),
                self.expand_ancestor_type(ancestor),
            );
            let (vis, position) = (slot.expand_visibility(), expand_position(position));
            quote!(#vis #name: #private::SlotName<#owner, #position>)
        });
        let (generics, (_, arguments, where_clause)) =
            (&self.generics, self.generics.split_for_impl());

        let marker = class
            .is_generic()
            .then(|| quote!(__class: ::core::marker::PhantomData<fn(&#ty)>));

        let required = self.collect_required_slots();
        let complete = self.prepend_generic_param(parse_quote!(__Given));
        let mut markers: Vec<_> = required
            .iter()
            .map(|slot| make_ident(&slot.ident, Span::call_site()))
            .collect();
        markers.sort();
        markers.dedup();
        let hashes = markers
            .iter()
            .map(|marker| compute_hash(get_unraw_name(marker)));
        let (complete_params, ..) = complete.split_for_impl();
        let bounds = where_clause
            .into_iter()
            .flat_map(|clause| &clause.predicates);
        let bounds = quote!(#(#bounds,)*);
        let deref = self.prepend_generic_param(parse_quote!(__Names: 'static));
        let (deref_params, ..) = deref.split_for_impl();
        let complete_where =
            quote!(where #bounds __Given: #(#private::Gives<#hashes, __slot::#markers>)+*);
        quote! {
            pub struct #names #generics #where_clause {
                #(#own_slots,)*
                #(#inherited,)*
                #marker
            }
            // The target is a type parameter, as the parent may be private.
            impl #deref_params ::core::ops::Deref for #names #arguments
            where #bounds #parent: #public::ClassType<Names = __Names> {
                type Target = __Names;
                #[inline(always)]
                fn deref(&self) -> &Self::Target { #private::slot_names::<#parent>() }
            }
            mod __slot { #(pub enum #markers {})* }
            impl #complete_params #private::Complete<__Given> for #ty #complete_where {}
        }
    }
}
