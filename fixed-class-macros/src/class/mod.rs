//! `#[class]`.
//!
//! A class needs to know its ancestors, and a macro sees only its own item. So each class exports a
//! `macro_rules` under its own name that carries its [`Hierarchy`], and the expansion has steps:
//!
//! 1. [`expand_attribute`]. If a field has a `cfg`, the item passes through a derive to resolve it.
//! 2. [`continue_expansion`] calls the first parent's macro. Each appends its hierarchy and calls
//!    the next, and the last calls [`resume_expansion`]. Each parent costs one recursion level.
//! 3. Once every parent's hierarchy is known, the class is validated and expanded.

mod ast;
mod attr;
mod default_inputs;
mod expand;
mod hierarchy;
mod implements;
mod serde_attr;
mod serde_bounds;
mod slot;
mod validate;

use proc_macro2::{Group, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Fields, LitStr, Meta};

use crate::support::{Errors, PreservePrecedence, compute_hash};
use ast::Class;
use attr::Options;
pub use attr::get_macro_path;
use hierarchy::Hierarchy;

pub fn expand_attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut input = match syn::parse2::<DeriveInput>(item.clone()) {
        Ok(input) => input,
        Err(error) => {
            let message = "`#[class]` can only be applied to a struct with named fields";
            let error = syn::Error::new(error.span(), message).to_compile_error();
            return quote!(#error #item);
        }
    };
    let mut errors = Errors::default();
    validate::validate_shape(&input, &mut errors);
    if !errors.is_empty() {
        let item = strip_helper_attributes(input);
        return quote!(#errors #item);
    }
    PreservePrecedence.visit_derive_input_mut(&mut input);
    let is_conditional =
        |attr: &syn::Attribute| attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr");
    if ast::iter_fields(&input)
        .flat_map(|field| &field.attrs)
        .any(is_conditional)
    {
        let private = Options::parse(options.clone(), &mut errors)
            .runtime
            .get_private_path();
        return quote!(#[::core::prelude::v1::derive(#private::Configured)] #[#private::erase(#options)] #input);
    }
    continue_expansion(options, input, Vec::new())
}

pub fn expand_configured(item: TokenStream) -> TokenStream {
    let parse = || {
        let mut input: DeriveInput = syn::parse2(item)?;
        match (!input.attrs.is_empty()).then(|| input.attrs.remove(0).meta) {
            Some(Meta::List(erase)) => Ok(continue_expansion(erase.tokens, input, Vec::new())),
            _ => Err(syn::Error::new(
                Span::call_site(),
                "only `#[class]` may use this derive",
            )),
        }
    };
    parse().unwrap_or_else(syn::Error::into_compile_error)
}

pub fn resume_expansion(state: TokenStream) -> TokenStream {
    let parse = |state: ParseStream<'_>| {
        let (options, item): (Group, Group) = (state.parse()?, state.parse()?);
        let mut hierarchies = Vec::new();
        while !state.is_empty() {
            hierarchies.push(state.parse()?);
        }
        Ok(continue_expansion(
            options.stream(),
            syn::parse2(item.stream())?,
            hierarchies,
        ))
    };
    parse
        .parse2(state)
        .unwrap_or_else(syn::Error::into_compile_error)
}

fn continue_expansion(
    option_tokens: TokenStream,
    input: DeriveInput,
    hierarchies: Vec<LitStr>,
) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse(option_tokens.clone(), &mut errors);
    // `register!` needs about 35 recursion levels, which many parents do not leave for the last step.
    // The last step is otherwise better, since a parent that is not a class then gives one error.
    let is_registration_step = match options.parents.len() {
        parent_count @ ..=32 => hierarchies.len() == parent_count,
        _ => hierarchies.is_empty(),
    };
    let registration = is_registration_step.then(|| expand_registration(&options, &input));
    if let ([first, rest @ ..], []) = (&options.parents[..], &hierarchies[..]) {
        let (private, first) = (
            options.runtime.get_private_path(),
            attr::get_macro_path(first),
        );
        let rest = rest.iter().map(attr::get_macro_path);
        return quote!(#first! { #({#rest})* {#private::inherit} {#option_tokens} {#input} } #registration);
    }
    let hierarchies = hierarchies.iter().map(|text| {
        let hierarchy = Hierarchy::decode(&text.value())
            .ok_or_else(|| syn::Error::new(text.span(), "this parent is not a class"));
        errors.collect_error(hierarchy).unwrap_or_default()
    });
    let hierarchies = hierarchies.collect();
    let key = compute_class_key(&input);
    let mut class = Class::new(key, options, input, hierarchies, &mut errors);
    validate::validate_class(&mut class, &mut errors);
    let class = expand::expand_class(&class);
    quote!(#errors #class #registration)
}

/// A generic class has no entry, since each instantiation is registered on its first use.
fn expand_registration(options: &Options, input: &DeriveInput) -> Option<TokenStream> {
    let (private, ident) = (options.runtime.get_private_path(), &input.ident);
    input.generics.params.is_empty().then(|| {
        quote! {
            #[allow(deprecated)]
            const _: () = { #private::register!(class, #private::Compiled::of::<#ident>); };
        }
    })
}

/// Duplicate classes from one `macro_rules` have equal tokens and positions; only the `Debug` text
/// of the call site, which names the expansion, differs. The roots have the keys 0 and 1.
fn compute_class_key(input: &DeriveInput) -> u64 {
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var_os);
    compute_hash((
        package,
        input.to_token_stream().to_string(),
        format!("{:?}", Span::call_site()),
    ))
    .max(2)
}

/// Returns the item as plain Rust, so that one error does not cascade to every use of the item.
fn strip_helper_attributes(mut input: DeriveInput) -> DeriveInput {
    let fields: Vec<_> = match &mut input.data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => data
            .variants
            .iter_mut()
            .flat_map(|variant| Fields::iter_mut(&mut variant.fields))
            .collect(),
        Data::Union(data) => data.fields.named.iter_mut().collect(),
    };
    for field in fields {
        field
            .attrs
            .retain(|attr| !attr.path().is_ident("slot") && !attr.path().is_ident("fixed_index"));
    }
    input
}
