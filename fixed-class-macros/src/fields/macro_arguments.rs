//! Field expressions in the arguments of a macro.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Token, parse_quote_spanned};

use super::lower::Lowering;
use super::usage::{flatten_identifiers, is_member, match_field};
use crate::support::PreservePrecedence;

/// These macros do not evaluate their arguments.
const QUOTING_MACROS: [&str; 5] = [
    "stringify",
    "quote",
    "quote_spanned",
    "parse_quote",
    "parse_quote_spanned",
];

impl Lowering<'_> {
    pub(super) fn lower_macro_arguments(&mut self, invocation: &mut Macro) {
        let name = invocation
            .path
            .segments
            .last()
            .map(|last| last.ident.to_string());
        let name = name.unwrap_or_default();
        if self.is_shadowed
            || QUOTING_MACROS.contains(&&*name)
            || self.scan(&invocation.tokens).fields.is_empty()
        {
            return;
        }
        let parsed = invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let Ok(mut arguments) = parsed else {
            invocation.tokens = self.lower_tokens(std::mem::take(&mut invocation.tokens));
            return;
        };
        // These macros print their argument, which must be the text that the user wrote.
        let source = (arguments.len() == 1).then(|| {
            invocation
                .tokens
                .to_string()
                .trim_end_matches(',')
                .to_owned()
        });
        for argument in &mut arguments {
            syn::visit_mut::visit_expr_mut(&mut PreservePrecedence, argument);
            self.visit_expr_mut(argument);
        }
        let (first, span) = (
            arguments.first(),
            syn::spanned::Spanned::span(&invocation.path),
        );
        invocation.tokens = match (&*name, source) {
            ("assert" | "debug_assert", Some(source)) => {
                let message = format!("assertion failed: {source}");
                quote!(#first, "{}", #message)
            }
            ("dbg", Some(source)) => {
                let private = self.private;
                invocation.path = parse_quote_spanned!(span=> #private::debug_expression);
                quote!(#source, #first)
            }
            _ => arguments.into_token_stream(),
        };
    }

    /// For arguments with a syntax of their own, where shadowing cannot be recognized.
    fn lower_tokens(&mut self, tokens: TokenStream) -> TokenStream {
        let (tokens, mut lowered, mut index) = (flatten_identifiers(tokens), TokenStream::new(), 0);
        while let Some(token) = tokens.get(index) {
            match (token, match_field(&tokens, index)) {
                (TokenTree::Ident(base), Some(field))
                    if self.parameter.has_name(base) && !is_member(&tokens, index) =>
                {
                    lowered.extend(self.expand_access(base, &tokens[index + 1], field));
                    index += 2;
                }
                (TokenTree::Group(group), _) => {
                    let mut lowered_group =
                        Group::new(group.delimiter(), self.lower_tokens(group.stream()));
                    lowered_group.set_span(group.span());
                    lowered_group.to_tokens(&mut lowered);
                }
                _ => token.to_tokens(&mut lowered),
            }
            index += 1;
        }
        lowered
    }
}
