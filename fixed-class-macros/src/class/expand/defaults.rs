//! Slot defaults as functions, which the constructors can inline.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Expr;

use super::Expander;
use crate::class::ast::DefaultOverride;
use crate::class::default_inputs::DefaultInput;
use crate::support::{is_rust_analyzer, make_local_ident};

/// The default of an own slot, or a new default for an inherited one.
pub(super) struct DefaultFunction<'a> {
    name: Ident,
    expr: &'a Expr,
    ty: TokenStream,
    /// The earlier slots that `expr` reads, which are the function's parameters.
    inputs: Vec<DefaultInput<'a>>,
}

impl<'a> Expander<'a> {
    pub(super) fn get_own_default(&self, position: usize) -> Option<DefaultFunction<'a>> {
        let (class, slot) = (self.class, &self.class.slots[position]);
        let expr = slot.options.default.as_ref()?;
        let slot_index = class.count_slots() - class.slots.len() + position;
        Some(DefaultFunction {
            name: format_ident!("__default_{position}"),
            expr,
            ty: slot.ty.to_token_stream(),
            inputs: class.find_default_inputs(expr, slot_index),
        })
    }

    pub(super) fn get_override_default(&self, new: &'a DefaultOverride) -> DefaultFunction<'a> {
        let ancestors = &self.class.ancestors;
        let slot_counts = ancestors[..new.ancestor]
            .iter()
            .map(|ancestor| ancestor.class.slots.len());
        let slot_index = slot_counts.sum::<usize>() + new.slot;
        let owner = self.expand_ancestor_type(&ancestors[new.ancestor]);
        DefaultFunction {
            name: format_ident!("__override_{slot_index}"),
            expr: &new.default,
            ty: self.expand_slot_type(&owner, new.slot),
            inputs: self.class.find_default_inputs(&new.default, slot_index),
        }
    }

    fn expand_input_owner(&self, input: &DefaultInput<'_>) -> TokenStream {
        (input.ancestor).map_or(quote!(Self), |ancestor| self.expand_ancestor_type(ancestor))
    }

    pub(super) fn expand_default_functions(&self) -> TokenStream {
        let class = self.class;
        let own_defaults =
            (0..class.slots.len()).filter_map(|position| self.get_own_default(position));
        let overrides = class
            .overrides
            .iter()
            .map(|new| self.get_override_default(new));
        let functions = own_defaults.chain(overrides).map(|default| {
            let params = default.inputs.iter().map(|input| {
                let ty = match input.ancestor {
                    Some(_) => {
                        self.expand_slot_type(&self.expand_input_owner(input), input.position)
                    }
                    None => class.slots[input.position].ty.to_token_stream(),
                };
                let variable = &input.variable;
                quote!(#[allow(unused_variables)] #variable: &#ty)
            });
            let DefaultFunction { name, expr, ty, .. } = &default;
            (quote!(fn #name(#(#params),*) -> #ty), *expr)
        });
        let (signatures, bodies): (Vec<_>, Vec<_>) = functions.unzip();
        if signatures.is_empty() {
            return TokenStream::new();
        }
        let functions = quote!(#(#[inline] #signatures { #bodies })*);
        if !is_rust_analyzer() {
            return self.expand_impl(TokenStream::new(), functions);
        }
        // An editor offers an inherent function as a completion, but not one of a trait out of scope.
        let (params, arguments, where_clause) = self.generics.split_for_impl();
        let functions = self.expand_impl(quote!(__Defaults #arguments), functions);
        quote!(trait __Defaults #params #where_clause { #(#signatures;)* } #functions)
    }

    /// Calls the function of `default`, with inputs from the `get_input` method of `source`.
    fn expand_default_call(&self, default: &DefaultFunction<'_>, source: &Ident) -> TokenStream {
        let arguments = default.inputs.iter().map(|input| {
            let (owner, position) = (self.expand_input_owner(input), input.position);
            quote!(#source.get_input::<#owner, #position>()?)
        });
        let name = &default.name;
        quote!(Self::#name(#(#arguments),*))
    }

    /// The call that records `default` in a slot's description.
    pub(super) fn describe_default(&self, default: &DefaultFunction<'_>) -> TokenStream {
        let (name, inputs) = (&default.name, make_local_ident("inputs"));
        if default.inputs.is_empty() {
            return quote!(.default(Self::#name));
        }
        let call = self.expand_default_call(default, &inputs);
        quote!(.dependent_default(|#inputs| ::core::result::Result::Ok(#call)))
    }

    /// The methods of `ClassType` that write defaults to a builder. Empty ones are omitted.
    pub(super) fn expand_put_defaults(&self) -> TokenStream {
        let Self {
            class,
            public,
            private,
            ..
        } = self;
        let builder = make_local_ident("__builder");
        let method = |name: TokenStream, calls: Vec<TokenStream>| {
            (!calls.is_empty()).then(|| quote! {
                #[inline(always)]
                // SAFETY: the caller guarantees that the builder constructs this class or a
                // subclass, which therefore has each slot that `calls` reads or writes.
                unsafe fn #name<__Owner: #public::Owner>(#builder: &mut #private::Builder<__Owner>) { unsafe { #(#calls;)* } }
            })
        };
        let own_defaults = (0..class.slots.len()).filter_map(|position| {
            let default = self.get_own_default(position)?;
            let (name, call) = (&default.name, self.expand_default_call(&default, &builder));
            Some(match default.inputs.is_empty() {
                true => quote!(#builder.put_default::<Self, #position, _>(Self::#name)),
                false => quote!(#builder.put_dependent_default::<Self, #position, _>(|#builder| ::core::option::Option::Some(#call))),
            })
        });
        let ancestors = class.ancestors.iter();
        let inherited = ancestors
            .filter(|ancestor| ancestor.class.slots.iter().any(|slot| slot.has_default))
            .map(|ancestor| self.expand_ancestor_type(ancestor))
            .map(|ancestor| quote!(<#ancestor as #public::ClassType>::put_own_defaults(#builder)));
        let own_defaults = method(quote!(put_own_defaults), own_defaults.collect());
        let inherited = method(quote!(put_inherited_defaults), inherited.collect());
        quote!(#own_defaults #inherited)
    }
}
