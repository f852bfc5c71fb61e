//! `#[fields]`, on a function or an `impl` block.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, ImplItem, Item, ItemImpl, Meta, Stmt, parse_quote};

use super::{Selection, lower_function, parse_parameter};
use crate::support::{Errors, PreservePrecedence, Runtime, parse_crate_path};

/// A constant with this name starts a body that has been lowered, so that no other macro does it again.
const LOWERED_MARKER: &str = "__FIELDS_ARE_LOWERED";

#[derive(Default)]
struct Options {
    runtime: Runtime,
    names: Vec<Ident>,
}

impl Options {
    fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            match meta.path.get_ident() {
                Some(name) if name == "crate" => options.runtime.0 = Some(parse_crate_path(&meta)?),
                Some(name) => options.names.push(name.clone()),
                None => return Err(meta.error("expected the name of a parameter")),
            }
            Ok(())
        });
        errors.collect_error(parser.parse2(tokens));
        options
    }

    fn check_names(&self, sig: &syn::Signature, errors: &mut Errors) {
        let parameters = Vec::from_iter(sig.inputs.iter().filter_map(parse_parameter));
        for name in &self.names {
            if parameters
                .iter()
                .all(|(parameter, _)| parameter.name != *name)
            {
                let (function, parameter) = (sig.ident.unraw(), name.unraw());
                let message = format!(
                    "`{function}` has no parameter `{parameter}` that is a reference or an `Obj`"
                );
                errors.push_spanned(name, message);
            }
        }
    }

    fn lower_block(&self, block: &mut ItemImpl) {
        let mut members = std::mem::take(&mut block.items);
        for member in &mut members {
            if let ImplItem::Fn(function) = member {
                apply_attribute(&mut function.attrs, &function.sig, &mut function.block);
                self.lower_and_mark(&function.sig, &mut function.block, Some(block));
            }
        }
        block.items = members;
    }

    fn lower_and_mark(&self, sig: &syn::Signature, body: &mut Block, block: Option<&ItemImpl>) {
        let no_generics = syn::Generics::default();
        let selection = match &self.names[..] {
            [] => Selection::Inferred(
                block.map(|block| &*block.self_ty),
                block.map_or(&no_generics, |block| &block.generics),
            ),
            names => Selection::Listed(names),
        };
        if !is_lowered(body) {
            lower_function(sig, body, &self.runtime, selection);
            let marker = quote::format_ident!("{LOWERED_MARKER}");
            body.stmts.insert(0, parse_quote!(const #marker: () = ();));
        }
    }
}

pub fn is_lowered(body: &Block) -> bool {
    matches!(body.stmts.first(), Some(Stmt::Item(Item::Const(item))) if item.ident == LOWERED_MARKER)
}

/// Removes a `#[fields]` from `attrs`, and returns its options.
fn take_options(attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Option<Options> {
    let is_fields = |attr: &Attribute| {
        let last_segment = attr.path().segments.last();
        last_segment.is_some_and(|last| last.ident == "fields")
    };
    let tokens = match attrs.remove(attrs.iter().position(is_fields)?).meta {
        Meta::List(list) => list.tokens,
        _ => TokenStream::new(),
    };
    Some(Options::parse(tokens, errors))
}

/// Removes and applies a `#[fields]` among `attrs`, for a macro that encloses it.
pub fn apply_attribute(attrs: &mut Vec<Attribute>, sig: &syn::Signature, body: &mut Block) {
    let mut errors = Errors::default();
    let Some(options) = take_options(attrs, &mut errors) else {
        return;
    };
    options.check_names(sig, &mut errors);
    options.lower_and_mark(sig, body, None);
    body.stmts
        .insert(1, Stmt::Item(Item::Verbatim(quote!(#errors))));
}

/// [`apply_attribute`], for an `impl` block.
pub fn apply_block_attribute(block: &mut ItemImpl, errors: &mut Errors) {
    if let Some(options) = take_options(&mut block.attrs, errors) {
        PreservePrecedence.visit_item_impl_mut(block);
        options.lower_block(block);
    }
}

pub fn expand_attribute(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse(options, &mut errors);
    // The compiler reports a syntax error by itself.
    let Ok(mut item) = syn::parse2::<Item>(tokens.clone()) else {
        return quote!(#errors #tokens);
    };
    PreservePrecedence.visit_item_mut(&mut item);
    match &mut item {
        Item::Fn(function) => {
            options.check_names(&function.sig, &mut errors);
            options.lower_and_mark(&function.sig, &mut function.block, None);
        }
        Item::Impl(block) => options.lower_block(block),
        // A function without a body.
        Item::Verbatim(_) => {}
        _ => errors.push_spanned(
            quote!(fields),
            "`#[fields]` can only be applied to a function or an `impl` block",
        ),
    }
    quote!(#errors #item)
}
