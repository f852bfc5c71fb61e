//! Resolves the `cfg`s of parameters, and each `cfg_attr` outside a function body.
//!
//! A macro cannot evaluate a predicate. So it emits two invocations of itself under opposite `cfg`s,
//! each with that predicate resolved. The compiler expands only one, which resolves the next predicate.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, GenericParam, Meta, Path, Token};

use crate::support::Runtime;

/// Returns the two invocations of the macro `name`, or `None` if `input` has no unresolved predicate.
/// `options` is `None` for a function-like macro.
pub fn split_on_predicate(
    name: &str,
    options: Option<&TokenStream>,
    input: &TokenStream,
) -> Option<TokenStream> {
    let mut resolver = Resolver {
        predicate: None,
        is_enabled: true,
        crate_path: options.cloned().and_then(find_crate_path),
    };
    let enabled = resolver.resolve(input.clone(), Context::Items);
    let predicate = resolver.predicate.clone()?;
    resolver.is_enabled = false;
    let disabled = resolver.resolve(input.clone(), Context::Items);
    let (public, name) = (
        Runtime(resolver.crate_path).get_public_path(),
        format_ident!("{name}"),
    );
    let invoke = |input: TokenStream| match options {
        Some(options) => {
            // The caller reports an input that is not an item.
            let item: syn::Item = syn::parse2(input).ok()?;
            Some(quote!(#[#public::#name(#options)] #item))
        }
        None => Some(quote!(#public::#name! { #input })),
    };
    let (enabled, disabled) = (invoke(enabled)?, invoke(disabled)?);
    Some(quote!(#[cfg(#predicate)] #enabled #[cfg(not(#predicate))] #disabled))
}

/// Removes the parameters whose `cfg` was resolved to `false`.
pub fn remove_disabled_params(sig: &mut syn::Signature) {
    fn retain_enabled<T>(
        params: &mut Punctuated<T, Token![,]>,
        get_attrs: impl Fn(&T) -> &[Attribute],
    ) {
        let is_enabled = |param: &T| !get_attrs(param).iter().any(|attr| is_cfg_false(&attr.meta));
        if !params.iter().all(is_enabled) {
            *params = std::mem::take(params)
                .into_iter()
                .filter(is_enabled)
                .collect();
        }
    }
    retain_enabled(&mut sig.inputs, |input| match input {
        FnArg::Receiver(receiver) => &receiver.attrs,
        FnArg::Typed(typed) => &typed.attrs,
    });
    retain_enabled(&mut sig.generics.params, |param| match param {
        GenericParam::Lifetime(param) => &param.attrs,
        GenericParam::Type(param) => &param.attrs,
        GenericParam::Const(param) => &param.attrs,
    });
}

fn is_cfg_false(meta: &Meta) -> bool {
    matches!(meta, Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "false")
}

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Items,
    ImplHeader,
    Signature,
}

struct Resolver {
    /// The first unresolved predicate in the input.
    predicate: Option<TokenStream>,
    /// The value that `predicate` is resolved to.
    is_enabled: bool,
    crate_path: Option<Path>,
}

impl Resolver {
    fn resolve(&mut self, tokens: TokenStream, outer_context: Context) -> TokenStream {
        let (mut tokens, mut context) = (tokens.into_iter().peekable(), outer_context);
        let mut resolved = TokenStream::new();
        while let Some(mut token) = tokens.next() {
            match (&token, context) {
                (TokenTree::Punct(punct), _) if punct.as_char() == '#' => {
                    if let Some(TokenTree::Group(attribute)) = tokens.peek()
                        && let Some(replacement) = self.resolve_attribute(attribute, context)
                    {
                        tokens.next();
                        resolved.extend(replacement);
                        continue;
                    }
                }
                (TokenTree::Punct(punct), _) if punct.as_char() == ';' => context = outer_context,
                (TokenTree::Ident(keyword), Context::Items) if keyword == "fn" => {
                    context = Context::Signature;
                }
                (TokenTree::Ident(keyword), Context::Items) if keyword == "impl" => {
                    context = Context::ImplHeader;
                }
                (TokenTree::Group(group), _) => {
                    let is_const_argument = (tokens.peek())
                        .is_some_and(|next| is_punct(next, '>') || is_punct(next, ','));
                    let is_body = group.delimiter() == Delimiter::Brace && !is_const_argument;
                    let inner_context = match (group.delimiter(), context) {
                        (Delimiter::None, Context::Items) => Some(Context::Items),
                        (Delimiter::Parenthesis, Context::Signature) => Some(Context::Signature),
                        (_, Context::ImplHeader) if is_body => Some(Context::Items),
                        _ => None,
                    };
                    if is_body || is_block_fragment(group) {
                        context = outer_context;
                    }
                    if let Some(inner_context) = inner_context {
                        let stream = self.resolve(group.stream(), inner_context);
                        let mut inner = Group::new(group.delimiter(), stream);
                        inner.set_span(group.span());
                        token = inner.into();
                    }
                }
                _ => {}
            }
            resolved.extend([token]);
        }
        resolved
    }

    /// Returns the replacement of `attribute`, if it depends on `self.predicate`.
    fn resolve_attribute(&mut self, attribute: &Group, context: Context) -> Option<TokenStream> {
        let meta = syn::parse2::<Meta>(attribute.stream()).ok()?;
        let list = meta.require_list().ok()?;
        if self.crate_path.is_none() {
            self.crate_path = find_crate_path(list.tokens.clone());
        }
        // Generated items repeat an item's own `cfg`, so that needs no resolution.
        let is_param_cfg =
            list.path.is_ident("cfg") && context == Context::Signature && !is_cfg_false(&meta);
        if !is_param_cfg && !list.path.is_ident("cfg_attr") {
            return None;
        }
        let tokens = Vec::from_iter(list.tokens.clone());
        let mut arguments = tokens
            .split(|token| is_punct(token, ','))
            .filter(|argument| !argument.is_empty())
            .map(|argument| TokenStream::from_iter(argument.iter().cloned()));
        let predicate = arguments.next()?;
        let predicate_text = predicate.to_string();
        if self.predicate.get_or_insert(predicate).to_string() != predicate_text {
            return None;
        }
        Some(match (self.is_enabled, is_param_cfg) {
            (true, _) => quote!(#(#[#arguments])*),
            (false, true) => quote!(#[cfg(false)]),
            (false, false) => TokenStream::new(),
        })
    }
}

fn is_punct(token: &TokenTree, expected: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == expected)
}

/// Whether `group` is a `$body:block` from a `macro_rules`.
fn is_block_fragment(group: &Group) -> bool {
    group.delimiter() == Delimiter::None
        && matches!(group.stream().into_iter().next(), Some(TokenTree::Group(inner)) if inner.delimiter() == Delimiter::Brace)
}

/// Finds `crate = path` in an attribute's arguments, at any depth.
fn find_crate_path(arguments: TokenStream) -> Option<Path> {
    let parse = |input: ParseStream<'_>| {
        let mut found = None;
        while !input.is_empty() {
            if input.peek(Token![crate]) && input.peek2(Token![=]) {
                input.parse::<Token![crate]>()?;
                input.parse::<Token![=]>()?;
                found = found.or(Path::parse_mod_style(input).ok());
            } else if let TokenTree::Group(group) = input.parse()? {
                found = found.or_else(|| find_crate_path(group.stream()));
            }
        }
        Ok(found)
    };
    parse.parse2(arguments).ok()?
}
