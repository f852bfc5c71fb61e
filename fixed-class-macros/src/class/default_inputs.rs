//! Finds the earlier slots that a default's expression reads.
//!
//! The search is over tokens, so that it includes macro arguments and format strings.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, LitStr};

use super::ast::{Class, ResolvedAncestor};
use crate::support::{get_unraw_name, make_ident};

pub struct DefaultInput<'a> {
    /// The variable, with the hygiene of its first use.
    pub variable: Ident,
    /// `None` for a slot of the class itself.
    pub ancestor: Option<&'a ResolvedAncestor>,
    pub position: usize,
}

impl Class {
    /// The inputs of `default`, for the slot at `slot_index` among all slots, inherited ones first.
    pub fn find_default_inputs(&self, default: &Expr, slot_index: usize) -> Vec<DefaultInput<'_>> {
        let mut variables = Vec::new();
        collect_variables(default.to_token_stream(), false, &mut variables);
        if variables.is_empty() {
            return Vec::new();
        }
        let inherited = self
            .iter_inherited_slots()
            .map(|(ancestor, position, slot)| {
                (slot.is_pub).then(|| (slot.ident.clone(), Some(ancestor), position))
            });
        let own_slots = self.slots.iter().enumerate();
        let own_slots =
            own_slots.map(|(position, slot)| Some((slot.ident.to_string(), None, position)));
        let earlier_slots = Vec::from_iter(inherited.chain(own_slots).take(slot_index).flatten());
        let mut inputs = Vec::new();
        // In reverse, so that a slot of the class hides an inherited one with its name.
        for (ident, ancestor, position) in earlier_slots.into_iter().rev() {
            let is_use = |(name, _): &mut (String, Span)| name == ident.trim_start_matches("r#");
            if let Some((_, span)) = Vec::from_iter(variables.extract_if(.., is_use)).first() {
                inputs.push(DefaultInput {
                    variable: make_ident(&ident, *span),
                    ancestor,
                    position,
                });
            }
        }
        inputs
    }
}

fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Collects each identifier that can be a variable, and is not a member, a path segment or a callee.
fn collect_variables(tokens: TokenStream, is_in_macro: bool, variables: &mut Vec<(String, Span)>) {
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        let get_earlier = |distance| tokens.get(index.checked_sub(distance)?);
        match token {
            TokenTree::Group(group) => {
                let is_macro_input = is_punct(get_earlier(1), '!')
                    && matches!(get_earlier(2), Some(TokenTree::Ident(_)));
                collect_variables(group.stream(), is_in_macro || is_macro_input, variables);
            }
            TokenTree::Ident(ident) => {
                let is_member = is_punct(get_earlier(1), '.') && !is_punct(get_earlier(2), '.');
                let is_path_end = is_punct(get_earlier(1), ':') && is_punct(get_earlier(2), ':');
                let is_item_or_field = match tokens.get(index + 1) {
                    Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Parenthesis,
                    Some(TokenTree::Punct(punct)) => match punct.as_char() {
                        ':' => true,
                        '!' => punct.spacing() == Spacing::Alone,
                        _ => false,
                    },
                    _ => false,
                };
                if !is_member && !is_path_end && !is_item_or_field {
                    variables.push((get_unraw_name(ident), ident.span()));
                }
            }
            TokenTree::Literal(literal) if is_in_macro => {
                if let Ok(text) = syn::parse2::<LitStr>(literal.to_token_stream()) {
                    let names = list_format_arguments(&text.value());
                    variables.extend(names.into_iter().map(|name| (name, text.span())));
                }
            }
            _ => {}
        }
    }
}

/// The names that a format string captures, as in `{name}` and `{:width$}`.
fn list_format_arguments(text: &str) -> Vec<String> {
    let text = text.replace("{{", "");
    let placeholders = text
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut names = Vec::new();
    for placeholder in placeholders {
        let (argument, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        names.push(argument.trim().to_owned());
        for before_dollar in format
            .split_inclusive('$')
            .filter_map(|part| part.strip_suffix('$'))
        {
            let mut words = before_dollar
                .rsplit(|character: char| character != '_' && !character.is_alphanumeric());
            names.extend(
                words
                    .next()
                    .map(|word| word.trim_start_matches('0').to_owned()),
            );
        }
    }
    names
}
