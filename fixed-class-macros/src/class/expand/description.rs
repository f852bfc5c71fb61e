//! `ClassType::describe`, which the runtime calls once, on the class's first use.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Expander, get_runtime_alias};
use crate::class::ast::Parent;
use crate::class::hierarchy::Derives;
use crate::class::slot::Slot;
use crate::reload;
use crate::support::{compute_hash, expand_doc_text, make_generated_span, make_local_ident};

impl Expander<'_> {
    pub(super) fn expand_describe(&self) -> TokenStream {
        let Self { class, private, .. } = self;
        let description = make_local_ident("class");
        let (name, docs) = (class.get_name(), expand_doc_text(&class.attrs));
        let (is_abstract, is_final, is_local) = (
            class.is_abstract(),
            class.options.is_final.is_some(),
            class.is_local(),
        );
        let kind = (is_abstract || is_final || is_local)
            .then(|| quote!(#description.kind(#is_abstract, #is_final, #is_local);));
        let generic_name = class.is_generic().then(
            || quote!(#description.generic(::core::concat!(::core::module_path!(), "::", #name));),
        );
        let derives = class
            .derives
            .iter_names()
            .map(|derive| format_ident!("{derive}"));
        let init = class
            .options
            .init
            .as_ref()
            .map(|hook| quote_spanned!(make_generated_span(hook.span())=> #description.init::<Self, _>(#hook);));
        let clone = class.options.clone.as_ref().map(|function| {
            quote_spanned!(make_generated_span(function.span())=> #description.clone_with::<Self>(#function);)
        });
        let parents = class.parents.iter().map(|Parent { path, hierarchy }| {
            let digest = hierarchy.compute_digest();
            quote!(#description.parent::<#path, #digest>();)
        });
        let ancestors = class
            .ancestors
            .iter()
            .map(|ancestor| self.expand_ancestor_type(ancestor));
        let slots = class.slots.iter().enumerate();
        let slots = slots.map(|(position, slot)| self.describe_slot(position, slot));
        // Only an optimised build gains from compiling the slots' drops together.
        let drop_glue = (!class.slots.is_empty())
            .then(|| quote!(#[cfg(not(debug_assertions))] #description.drop_glue::<Self>();));
        let serde_calls = self.describe_serde_class();
        let type_registration = reload::expand_type_registration(
            &get_runtime_alias(),
            class.slots.iter().map(|slot| &slot.ty),
        );
        let type_registration = type_registration
            .map(|type_registration| quote!(#description.register_types(#type_registration);));
        let (diamonds, slot_overrides) =
            (self.expand_diamond_checks(), self.expand_slot_overrides());
        quote! {
            fn describe(#description: &mut #private::Description) {
                #[allow(unused_imports)]
                use #private::ProbeFallback as _;
                #description.class(#name, #private::type_name::<Self>(), #docs, #private::DropHookOf::<Self>::HOOK);
                #kind
                #generic_name
                #(#description.derive(#private::Derives::#derives);)*
                #serde_calls
                #type_registration
                #(#parents)*
                #(#description.ancestor(#private::Compiled::of::<#ancestors>());)*
                #(#slots)*
                #drop_glue
                #diamonds
                #slot_overrides
                // Last, as these expressions may contain a `return`.
                #clone
                #init
            }
        }
    }

    fn describe_slot(&self, position: usize, slot: &Slot) -> TokenStream {
        let (class, private) = (self.class, get_runtime_alias());
        let (description, ty, name) = (make_local_ident("class"), &slot.ty, slot.get_name());
        let has_docs = slot.attrs.iter().any(|attr| attr.path().is_ident("doc"));
        let docs = has_docs
            .then(|| expand_doc_text(&slot.attrs))
            .map(|text| quote!(.docs(#text)));
        let access = match (slot.is_reachable(), slot.is_read_only()) {
            (false, _) => quote!(.access(#private::Access::Private)),
            (true, true) => quote!(.access(#private::Access::ReadOnly)),
            (true, false) => quote!(),
        };
        let wrappers = Self::describe_wrappers(slot);
        // A type that is not thread-safe is reported at this call.
        let span = make_generated_span(ty.span());
        let function = Ident::new(
            if class.is_local() {
                "local_slot"
            } else {
                "slot"
            },
            span,
        );
        let private = Ident::new(&private.to_string(), span);
        let declaration =
            quote_spanned!(span=> #private::Probe::<#ty>::#function(#description, #name));
        let default = self
            .get_own_default(position)
            .map(|default| self.describe_default(&default));
        let mut derives = class.get_slot_derives();
        let clone = slot.options.clone.as_ref().map(|function| {
            derives.remove("Clone");
            let (value, clone) = (make_local_ident("value"), make_local_ident("clone"));
            quote!(.clone_with(|#value| { let #clone: fn(&#ty) -> #ty = #function; #clone(#value) }))
        });
        let ops = describe_value_ops(derives, default.is_some(), ty.span());
        let serde_calls = self.describe_serde_slot(position, slot);
        let on_reload = reload::IS_ENABLED.then(|| describe_reload_options(slot));
        quote!(#declaration #docs #access #wrappers #default #clone #serde_calls #on_reload #ops;)
    }

    /// Overridden defaults, and the traits that this class derives over an ancestor that does not.
    fn expand_slot_overrides(&self) -> TokenStream {
        let (class, description) = (self.class, make_local_ident("class"));
        let slot_overrides = class
            .ancestors
            .iter()
            .enumerate()
            .flat_map(|(index, ancestor)| {
                let (owner, extra_derives, description) = (
                    self.expand_ancestor_type(ancestor),
                    class.derives.subtract(ancestor.class.derives),
                    &description,
                );
                ancestor
                    .class
                    .slots
                    .iter()
                    .enumerate()
                    .filter(|(_, slot)| slot.is_pub)
                    .filter_map(move |(position, slot)| {
                        let default = class
                            .overrides
                            .iter()
                            .find(|new| (new.ancestor, new.slot) == (index, position));
                        let (default, ops) = (
                            default.map(|new| self.describe_default(&self.get_override_default(new))),
                            describe_value_ops(extra_derives, slot.has_default, class.ident.span()),
                        );
                        (default.is_some() || ops.is_some()).then(
                            || quote!(#description.override_slot::<#owner, #position>() #default #ops;),
                        )
                    })
            });
        slot_overrides.collect()
    }

    /// A generic ancestor must have the same arguments on every inheritance path.
    fn expand_diamond_checks(&self) -> TokenStream {
        let private = &self.private;
        let generic = self
            .class
            .ancestors
            .iter()
            .filter(|ancestor| ancestor.class.is_generic);
        let checks = generic.flat_map(|ancestor| {
            ancestor.parent_indices[1..]
                .iter()
                .map(move |&parent| (ancestor, parent))
        });
        let checks = checks.map(|(ancestor, parent)| {
            let (first, other) = (self.expand_ancestor_type(ancestor), self.expand_ancestor_via_parent(ancestor, parent));
            quote_spanned!(make_generated_span(self.class.parents[parent].path.span())=> #private::same_ancestor::<#other, #first>();)
        });
        checks.collect()
    }
}

fn describe_reload_options(slot: &Slot) -> TokenStream {
    let migrate = slot.options.migrate.as_ref().map(|migrate| {
        let source = compute_hash(quote!(#migrate).to_string());
        quote!(.migrate(#migrate, #source))
    });
    let reset = slot.options.reset.as_ref().map(|_| quote!(.reset()));
    quote!(#migrate #reset)
}

/// Records the derived traits of a slot's type, or fails to compile at `span`.
fn describe_value_ops(derives: Derives, has_default: bool, span: Span) -> Option<TokenStream> {
    let required_derives = derives
        .iter_names()
        .filter(|&derive| !(derive == "Default" && has_default));
    let required_derives: Vec<_> = required_derives
        .map(|derive| format_ident!("{derive}", span = make_generated_span(span)))
        .collect();
    (!required_derives.is_empty()).then(|| quote!(.ops() #(.#required_derives())*))
}
