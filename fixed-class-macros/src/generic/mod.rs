//! `#[generic]`, the method attributes, `#[methods]` and `sealed!`.
//!
//! All four collect their items in an [`Expansion`]. A generic function becomes a type with one
//! typed adapter for each kind of method. A method only calls that adapter, so the compiler checks
//! its signature, and the method's macro needs to know nothing about the function.

mod attributes;
mod body;
mod bounds;
pub mod conditional;
mod dispatch;
mod expand;
mod fallback;
mod form;
mod function;
mod handle_receiver;
mod impl_block;
pub mod lifetimes;
mod method;
mod recursion;
mod shadowing;
mod signature;
mod symbol;

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Meta, Token, Visibility};

use crate::support::{Errors, PreservePrecedence, allow_lints};
pub use attributes::rename_function;
pub use bounds::has_early_bound_lifetime;
use conditional::{remove_disabled_params, split_on_predicate};
pub use dispatch::DispatchForm;
use function::Function;
pub use lifetimes::replace_self;
use method::Method;
pub use signature::get_output_type;

const ROLES: [&str; 5] = ["generic", "method", "before", "after", "around"];

/// A `fn` with an optional body.
struct FnItem {
    attrs: Vec<Attribute>,
    vis: Visibility,
    sig: syn::Signature,
    body: Option<Block>,
}

impl Parse for FnItem {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (mut attrs, vis, mut sig) = (
            input.call(Attribute::parse_outer)?,
            input.parse()?,
            input.parse()?,
        );
        remove_disabled_params(&mut sig);
        let body = if input.parse::<Option<Token![;]>>()?.is_some() {
            None
        } else {
            let content;
            let brace_token = syn::braced!(content in input);
            let inner_attrs = content.call(Attribute::parse_inner)?.into_iter();
            attrs.extend(inner_attrs.map(|attr| Attribute {
                style: syn::AttrStyle::Outer,
                ..attr
            }));
            let mut body = Block {
                brace_token,
                stmts: content.call(Block::parse_within)?,
            };
            PreservePrecedence.visit_block_mut(&mut body);
            crate::fields::apply_attribute(&mut attrs, &sig, &mut body);
            Some(body)
        };
        Ok(Self {
            attrs,
            vis,
            sig,
            body,
        })
    }
}

impl FnItem {
    /// The `#[cfg]`s, which a macro on an enclosing item sees unresolved and must repeat.
    fn collect_cfgs(&self) -> TokenStream {
        let cfgs = self.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        quote!(#(#cfgs)*)
    }
}

/// One of the `ROLES`, and its attribute arguments.
struct Role {
    name: Ident,
    options: TokenStream,
}

/// Removes the first attribute with one of these names.
fn take_attribute(attrs: &mut Vec<Attribute>, names: &[&str]) -> Option<Role> {
    let name = |attr: &Attribute| {
        attr.path()
            .segments
            .last()
            .map(|last| last.ident.clone())
            .filter(|name| names.iter().any(|known_names| name == known_names))
    };
    let attr = attrs.remove(attrs.iter().position(|attr| name(attr).is_some())?);
    let options = match &attr.meta {
        Meta::List(list) => list.tokens.clone(),
        _ => TokenStream::new(),
    };
    Some(Role {
        name: name(&attr)?,
        options,
    })
}

#[derive(Default)]
struct Expansion {
    is_sealed: bool,
    errors: Errors,
    /// The items that are visible in the user's module.
    items: TokenStream,
    /// The user's method bodies, under names that are private to this expansion.
    bodies: TokenStream,
    trait_count: usize,
    /// The `MethodSymbol` types of the methods.
    symbols: TokenStream,
    symbol_counts: HashMap<String, usize>,
    functions: Vec<Function>,
    methods: Vec<Method>,
}

impl Expansion {
    fn add_free_item(&mut self, role: &Role, item: FnItem) {
        if role.name == "generic" {
            self.add_function(role.options.clone(), item, None);
        } else {
            self.add_method(role, item, None);
        }
    }

    /// Removes the attribute that makes a `fn` a generic function or a method.
    fn take_role(&mut self, attrs: &mut Vec<Attribute>) -> Option<Role> {
        let role = take_attribute(attrs, &ROLES)?;
        while let Some(duplicate) = take_attribute(attrs, &ROLES) {
            let message = "a `fn` in a block can have only one `#[generic]` or method attribute; move this one to a second `fn` that calls the same code";
            self.errors.push_spanned(duplicate.name, message);
        }
        Some(role)
    }

    fn make_trait_name(&mut self) -> Ident {
        self.trait_count += 1;
        format_ident!("__Method{}", self.trait_count)
    }

    fn finish(mut self) -> TokenStream {
        let is_sealed = self.is_sealed;
        let mut generated = TokenStream::new();
        for function in &mut self.functions {
            if is_sealed {
                // Functions under opposite `cfg`s share their methods.
                let own_methods = self
                    .methods
                    .iter()
                    .filter(|method| method.target.get_key() == function.target.get_key());
                function.methods.extend(own_methods.cloned());
            }
            generated.extend(expand::expand_function(function, is_sealed));
        }
        let is_open = |method: &&Method| {
            !is_sealed
                || self
                    .functions
                    .iter()
                    .all(|function| function.target.get_key() != method.target.get_key())
        };
        generated.extend(
            self.methods
                .iter()
                .filter(is_open)
                .map(Method::expand_registration),
        );
        let (
            Self {
                errors,
                items,
                bodies,
                symbols,
                ..
            },
            allow,
        ) = (&self, allow_lints());
        quote!(#errors #items const _: () = { #bodies #allow const _: () = { #symbols #generated }; };)
    }
}

/// `#[generic]` or a method attribute on a free function.
pub fn expand_attribute(role: &str, options: TokenStream, item: TokenStream) -> TokenStream {
    if let Some(invocations) = split_on_predicate(role, Some(&options), &item) {
        return invocations;
    }
    let mut expansion = Expansion::default();
    match syn::parse2(item.clone()) {
        Ok(item) => expansion.add_free_item(
            &Role {
                name: format_ident!("{role}"),
                options,
            },
            item,
        ),
        Err(_) => {
            expansion.errors.push_spanned(
                format_ident!("{role}"),
                format!("`#[{role}]` can only be applied to a function"),
            );
            expansion.items = item;
        }
    }
    // Within an `impl` that lacks `#[methods]`, a `const _` would be a second error.
    if expansion.functions.is_empty() && expansion.methods.is_empty() {
        let Expansion { errors, items, .. } = expansion;
        return quote!(#errors #items);
    }
    expansion.finish()
}

pub fn expand_methods(options: TokenStream, item: TokenStream) -> TokenStream {
    if let Some(invocations) = split_on_predicate("methods", Some(&options), &item) {
        return invocations;
    }
    let mut expansion = Expansion::default();
    match syn::parse2(item.clone()) {
        Ok(block) => expansion.add_block(options, block),
        Err(error) => {
            expansion.errors.collect_error::<()>(Err(syn::Error::new(
                error.span(),
                format!("`#[methods]` can only be applied to the `impl` block of a class: {error}"),
            )));
            expansion.items = item;
        }
    }
    expansion.finish()
}

pub fn expand_sealed(input: TokenStream) -> TokenStream {
    if let Some(invocations) = split_on_predicate("sealed", None, &input) {
        return invocations;
    }
    let mut expansion = Expansion {
        is_sealed: true,
        ..Expansion::default()
    };
    let parse = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let mut attrs = input.fork().call(Attribute::parse_outer)?;
            if let Some(role) = expansion.take_role(&mut attrs) {
                expansion.add_free_item(
                    &role,
                    FnItem {
                        attrs,
                        ..input.parse()?
                    },
                );
            } else if let Some(role) = take_attribute(&mut attrs, &["methods"]) {
                expansion.add_block(
                    role.options,
                    syn::ItemImpl {
                        attrs,
                        ..input.parse()?
                    },
                );
            } else {
                let mut item = input.parse()?;
                PreservePrecedence.visit_item_mut(&mut item);
                item.to_tokens(&mut expansion.items);
            }
        }
        Ok(())
    };
    let parsed = parse.parse2(input);
    expansion.errors.collect_error(parsed);
    expansion.finish()
}
