//! How some code uses a parameter, judged from its tokens so that macro arguments count too.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

use crate::support::get_unraw_name;

#[derive(Default)]
pub struct Usage {
    /// Each `x` in `parameter.x`.
    pub fields: Vec<Ident>,
    /// The parameter's name appears in any other way.
    pub is_whole: bool,
    /// There is a `break`, a `continue` or a `return`, or a macro that may hide one.
    pub has_jump: bool,
    /// There is a `cfg` or a `macro_rules`, so the tokens may not be the code that is compiled.
    pub is_conditional: bool,
    pub has_reference_pattern: bool,
}

impl Usage {
    pub fn scan(tokens: TokenStream, parameter: &Ident) -> Self {
        let mut usage = Self::default();
        usage.add_tokens(tokens, &get_unraw_name(parameter));
        usage
    }

    pub fn is_used(&self) -> bool {
        self.is_whole || !self.fields.is_empty()
    }

    fn add_tokens(&mut self, tokens: TokenStream, parameter: &str) {
        let tokens = flatten_identifiers(tokens);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.add_tokens(group.stream(), parameter),
                TokenTree::Ident(ident) => match get_unraw_name(ident).as_str() {
                    name if name == parameter && !is_member(&tokens, index) => {
                        match match_field(&tokens, index) {
                            Some(field) => self.fields.push(field.clone()),
                            None => self.is_whole = true,
                        }
                    }
                    "break" | "continue" | "return" => self.has_jump = true,
                    "cfg" | "cfg_attr" | "macro_rules" => self.is_conditional = true,
                    "ref" => self.has_reference_pattern = true,
                    _ => self.has_jump |= is_punct(tokens.get(index + 1), '!'),
                },
                // A format string can capture the parameter.
                TokenTree::Literal(literal) => {
                    self.is_whole |= literal.to_string().contains(&format!("{{{parameter}"));
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}

/// Removes the invisible delimiters around an identifier that was a `macro_rules` fragment.
pub fn flatten_identifiers(tokens: TokenStream) -> Vec<TokenTree> {
    let flatten = |token| match &token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            match &flatten_identifiers(group.stream())[..] {
                [ident @ TokenTree::Ident(_)] => ident.clone(),
                _ => token,
            }
        }
        _ => token,
    };
    tokens.into_iter().map(flatten).collect()
}

fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether the token at `index` follows a `.` that is not part of a range operator.
pub fn is_member(tokens: &[TokenTree], index: usize) -> bool {
    let get_previous = |distance| tokens.get(index.checked_sub(distance)?);
    is_punct(get_previous(1), '.') && !is_punct(get_previous(2), '.')
}

/// Returns `x` if the token at `index` is followed by `.x`, and that is not a method call.
pub fn match_field(tokens: &[TokenTree], index: usize) -> Option<&Ident> {
    let Some(TokenTree::Ident(field)) = tokens.get(index + 2) else {
        return None;
    };
    let is_call = match tokens.get(index + 3) {
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Parenthesis,
        Some(TokenTree::Punct(punct)) => {
            punct.as_char() == ':' && punct.spacing() == Spacing::Joint
        }
        _ => false,
    };
    (is_punct(tokens.get(index + 1), '.') && !is_call && field != "await").then_some(field)
}
