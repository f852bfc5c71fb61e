//! `#[methods] impl Class { .. }`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Attribute, ImplItem, ItemImpl, Type, Visibility, parse_quote};

use super::attributes::{Placement, find_attribute};
use super::dispatch::DispatchForm;
use super::function::Wrapper;
use super::handle_receiver::{find_handle_form, get_handle_name, lower_signature};
use super::lifetimes::strip_groups;
use super::recursion::expand_scope_probe;
use super::signature::normalize_receiver;
use super::{Expansion, FnItem, ROLES, shadowing, take_attribute};
use crate::support::{
    PreservePrecedence, Runtime, allow_lints, get_option_name, get_unraw_name,
    make_unknown_option_error, parse_crate_path, set_once,
};
use std::cmp::Reverse;

pub struct Block {
    pub runtime: Runtime,
    /// Lint and other attributes, for each impl that contains the user's code.
    pub attrs: Vec<Attribute>,
    pub class: Type,
    /// The type that has the handle constants of the generic functions: the class, or the group.
    pub owner: Type,
}

impl Block {
    /// Returns the last segment of the class's path, for use in generated names.
    pub fn get_class_name(&self) -> String {
        let last_segment = match strip_groups(&self.class) {
            Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        last_segment.map_or_else(
            || "Class".to_owned(),
            |segment| get_unraw_name(&segment.ident),
        )
    }
}

impl Expansion {
    pub(super) fn add_block(&mut self, options: TokenStream, mut item: ItemImpl) {
        let (mut runtime, mut group, mut extension) = (Runtime::default(), None::<Ident>, None);
        let parser = syn::meta::parser(|meta| match get_option_name(&meta).as_str() {
            "group" => set_once(&meta, &mut group, meta.value()?.parse()?),
            "trait" => set_once(&meta, &mut extension, meta.value()?.parse()?),
            "crate" => parse_crate_path(&meta).map(|path| runtime.0 = Some(path)),
            _ => Err(make_unknown_option_error(
                &meta,
                &["group", "trait", "crate"],
            )),
        });
        self.errors.collect_error(parser.parse2(options));
        if let Some((path, _)) = &item.trait_ {
            return self.errors.push_spanned(
                path,
                "a `sealed!` block cannot contain the `#[methods]` implementation of a trait; move it outside",
            );
        }
        if !item.generics.params.is_empty() && item.items.iter().any(has_role) {
            return self.errors.push_spanned(&item.generics, "methods are registered when the program is linked, so a `#[methods]` block that has them cannot be generic; write a block for each instantiation, or put the method on a parent without parameters");
        }
        crate::fields::apply_block_attribute(&mut item, &mut self.errors);
        let class = (*item.self_ty).clone();
        let owner = group
            .as_ref()
            .map_or_else(|| class.clone(), |group| parse_quote!(#group));
        let block = Block {
            runtime,
            attrs: item
                .attrs
                .iter()
                .filter(|attr| Placement::classify(attr) != Placement::Declaration)
                .cloned()
                .collect(),
            class,
            owner,
        };

        // Within `sealed!`, the compiler has not applied the block's own `cfg`s.
        let cfgs = Vec::from_iter(
            item.attrs
                .iter()
                .filter(|attr| attr.path().is_ident("cfg"))
                .cloned(),
        );
        let mut wrappers = Vec::new();
        item.items.retain(|member| {
            let parsed = matches!(member, ImplItem::Fn(_) | ImplItem::Verbatim(_))
                .then(|| syn::parse2::<FnItem>(member.to_token_stream()).ok());
            let Some(mut function) = parsed.flatten() else {
                return true;
            };
            let Some(role) = self.take_role(&mut function.attrs) else {
                return true;
            };
            function.attrs.extend(cfgs.iter().cloned());
            normalize_receiver(&mut function.sig, &block.class);
            if role.name == "generic" {
                if find_attribute(&function.attrs, "deprecated").is_none() {
                    function
                        .attrs
                        .extend(find_attribute(&item.attrs, "deprecated").cloned());
                }
                wrappers.extend(self.add_function(role.options, function, Some(&block)));
            } else {
                self.add_method(&role, function, Some(&block));
            }
            false
        });
        // An empty `impl` of another crate's class would be an error.
        if !item.items.is_empty() {
            PreservePrecedence.visit_item_impl_mut(&mut item);
            let generics = item.generics.clone();
            for member in &mut item.items {
                if let ImplItem::Fn(plain) = member {
                    crate::fields::apply_attribute(&mut plain.attrs, &plain.sig, &mut plain.block);
                    crate::fields::lower_method(
                        &plain.sig,
                        &mut plain.block,
                        &generics,
                        &block.runtime,
                    );
                }
            }
            item.to_tokens(&mut self.items);
            // A check is a constant, which cannot name the block's parameters.
            if generics.params.is_empty() {
                self.bodies
                    .extend(shadowing::expand_shadowing_checks(&block, &item.items));
            }
        }
        if !wrappers.is_empty() {
            let shared_attrs = Placement::Everywhere.select(&block.attrs);
            self.add_wrappers(
                &block,
                group.as_ref(),
                extension,
                &quote!(#(#shared_attrs)*),
                wrappers,
            );
        }
    }

    /// `Deref` leads only through first parents, and only a class's own crate can give it inherent
    /// methods. An extension trait covers both cases.
    fn add_wrappers(
        &mut self,
        block: &Block,
        group: Option<&Ident>,
        extension: Option<Ident>,
        shared_attrs: &TokenStream,
        mut wrappers: Vec<Wrapper>,
    ) {
        let (class, public, allow) = (&block.class, block.runtime.get_public_path(), allow_lints());
        let get_widest = |wrappers: &[Wrapper]| {
            wrappers
                .iter()
                .map(|wrapper| wrapper.vis.clone())
                .max_by_key(rank_visibility)
        };
        let name = group.map_or_else(|| block.get_class_name(), get_unraw_name);
        let extension = extension.unwrap_or_else(|| format_ident!("{name}Methods"));
        if let (Some(group), Some(vis)) = (group, get_widest(&wrappers)) {
            let docs = "A group of generic functions, each of which is a constant here.";
            self.items.extend(quote!(#shared_attrs #[doc = #docs] #[allow(missing_copy_implementations, missing_debug_implementations)] #vis enum #group {}));
        }
        for form in [DispatchForm::Handle, DispatchForm::Owner] {
            let on_handles;
            (on_handles, wrappers) = (wrappers.into_iter())
                .partition(|wrapper| find_handle_form(&wrapper.sig) == Some(form));
            self.add_handle_traits(block, form, &extension, shared_attrs, on_handles);
        }
        let Some(vis) = &get_widest(&wrappers) else {
            return;
        };
        let (widest, narrower): (Vec<_>, Vec<_>) = wrappers
            .iter()
            .partition(|wrapper| rank_visibility(&wrapper.vis) == rank_visibility(vis));
        let definition = |Wrapper {
                              attrs,
                              sig,
                              definition_attrs,
                              body,
                              ..
                          }: &Wrapper,
                          vis: Option<&Visibility>| quote!(#(#attrs)* #definition_attrs #vis #sig { #body });

        if group.is_some() {
            for wrapper in narrower {
                self.errors.push_spanned(&wrapper.sig.ident, "a group's generic functions share one trait, and so one visibility; put this one in a group of its own");
            }
        } else {
            let inherent = wrappers
                .iter()
                .map(|wrapper| definition(wrapper, Some(&wrapper.vis)));
            self.items
                .extend(quote!(#shared_attrs #allow impl #class { #(#inherent)* }));
        }
        let docs = format!(
            "The generic functions of `{name}`, as methods of every subclass, through any parent."
        );
        let provided = widest.into_iter().map(|wrapper| {
            let cfgs = (wrapper.attrs.iter()).filter(|attr| attr.path().is_ident("cfg"));
            let (method, probe) = (
                definition(wrapper, None),
                expand_scope_probe(&wrapper.sig.ident),
            );
            quote!(#method #(#cfgs)* #probe)
        });
        self.items.extend(quote! {
            #shared_attrs
            #[doc = #docs]
            #allow
            #vis trait #extension: #public::IsA<#class> { #(#provided)* }
            #shared_attrs
            #allow
            impl<__Class: #public::IsA<#class> + ?::core::marker::Sized> #extension for __Class {}
        });
    }

    /// Only this library can give a handle inherent methods, so each visibility has an extension trait.
    /// The widest one is named `Shared{extension}` or `Obj{extension}`.
    fn add_handle_traits(
        &mut self,
        block: &Block,
        form: DispatchForm,
        extension: &Ident,
        shared_attrs: &TokenStream,
        mut wrappers: Vec<Wrapper>,
    ) {
        let (class, public, allow) = (&block.class, block.runtime.get_public_path(), allow_lints());
        let handle_name = get_handle_name(form);
        wrappers.sort_by_key(|wrapper| Reverse(rank_visibility(&wrapper.vis)));
        let handles = Vec::from_iter(
            wrappers
                .iter_mut()
                .filter_map(|wrapper| lower_signature(&mut wrapper.sig, class)),
        );
        let by_visibility =
            wrappers.chunk_by(|a, b| rank_visibility(&a.vis) == rank_visibility(&b.vis));
        for ((index, wrappers), handle) in by_visibility.enumerate().zip(handles) {
            let name = match index {
                0 => format_ident!("{handle_name}{extension}"),
                _ => format_ident!("{handle_name}{extension}{index}"),
            };
            let docs = format!(
                "The generic functions whose receiver is a `{handle_name}` of `{}` or of a subclass.",
                block.get_class_name()
            );
            let declarations = wrappers
                .iter()
                .map(|Wrapper { attrs, sig, .. }| quote!(#(#attrs)* #sig;));
            let definitions = wrappers.iter().map(
                |Wrapper {
                     attrs,
                     sig,
                     definition_attrs,
                     body,
                     ..
                 }| {
                    let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
                    quote!(#(#cfgs)* #definition_attrs #sig { #body })
                },
            );
            let (vis, handle) = (
                &wrappers[0].vis,
                form.replace_class(&handle, &quote!(__Class)),
            );
            self.items.extend(quote! {
                #shared_attrs #[doc = #docs] #allow #[allow(async_fn_in_trait)] #vis trait #name { #(#declarations)* }
                #shared_attrs #allow impl<__Class: #public::IsA<#class> + ?::core::marker::Sized> #name for #handle { #(#definitions)* }
            });
        }
    }
}

/// Whether `member` is a generic function or a method.
fn has_role(member: &ImplItem) -> bool {
    syn::parse2::<FnItem>(member.to_token_stream())
        .is_ok_and(|mut function| take_attribute(&mut function.attrs, &ROLES).is_some())
}

fn rank_visibility(vis: &Visibility) -> u8 {
    match vis {
        Visibility::Public(_) => 3,
        Visibility::Restricted(restricted) => 1 + u8::from(restricted.path.is_ident("crate")),
        Visibility::Inherited => 0,
    }
}
