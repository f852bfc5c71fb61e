//! Adjusts the expansions for rust-analyzer.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::support::{is_rust_analyzer, make_generated_span};

/// rust-analyzer passes this in place of code that it cannot repair, even of a whole body with its
/// braces, and restores that code in the expansion.
const REMOVED_CODE: &str = "__ra_fixup";
const PLACEHOLDER: &str = "__fixed_class_unparsed_body";

/// The attribute that keeps the methods of a generated trait out of completions.
pub fn hide_trait_methods() -> Option<TokenStream> {
    is_rust_analyzer().then(|| quote!(#[rust_analyzer::completions(ignore_methods)]))
}

/// Returns the span for a generated field or method that has the name of a slot. rust-analyzer renames
/// every definition at the slot's token, and fails unless each has exactly that token's span.
pub fn make_slot_name_span(location: Span) -> Span {
    if is_rust_analyzer() {
        location
    } else {
        make_generated_span(location)
    }
}

/// Calls `expand` on `item`, which may have function bodies with syntax errors.
///
/// rust-analyzer repairs only some incomplete code before it calls a macro, and a rejected item gets no
/// completion. So there, such a body passes through `expand` as the argument of a placeholder macro.
pub fn expand_with_invalid_bodies(
    item: TokenStream,
    expand: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    if is_rust_analyzer() {
        unwrap_bodies(expand(wrap_invalid_bodies(item)))
    } else {
        expand(item)
    }
}

fn replace_contents(group: &Group, contents: TokenStream) -> TokenTree {
    let mut replacement = Group::new(group.delimiter(), contents);
    replacement.set_span(group.span());
    replacement.into()
}

/// Whether `next` shows that the token before it is not part of a signature.
fn is_end_of_item(next: Option<&TokenTree>) -> bool {
    match next {
        None => true,
        Some(TokenTree::Ident(keyword)) => keyword != "where",
        Some(TokenTree::Punct(punct)) => punct.as_char() == '#',
        Some(_) => false,
    }
}

fn wrap_invalid_bodies(items: TokenStream) -> TokenStream {
    let (mut tokens, mut is_in_signature) = (Vec::from_iter(items), false);
    for index in 0..tokens.len() {
        match &tokens[index] {
            TokenTree::Ident(keyword) if keyword == "fn" => is_in_signature = true,
            TokenTree::Punct(punct) if punct.as_char() == ';' => is_in_signature = false,
            TokenTree::Ident(name)
                if name == REMOVED_CODE
                    && is_in_signature
                    && is_end_of_item(tokens.get(index + 1)) =>
            {
                tokens[index] = Group::new(Delimiter::Brace, quote!(#name)).into();
                is_in_signature = false;
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                if !std::mem::take(&mut is_in_signature) {
                    tokens[index] = replace_contents(group, wrap_invalid_bodies(group.stream()));
                } else if syn::parse2::<syn::Block>(quote!(#group)).is_err() {
                    let placeholder = Ident::new(PLACEHOLDER, Span::call_site());
                    tokens[index] = replace_contents(group, quote!(#placeholder! #group));
                }
            }
            _ => {}
        }
    }
    TokenStream::from_iter(tokens)
}

fn unwrap_bodies(expansion: TokenStream) -> TokenStream {
    let (mut result, mut tokens) = (TokenStream::new(), expansion.into_iter());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(name) if name == PLACEHOLDER => {
                if let Some(TokenTree::Group(body)) = tokens.nth(1) {
                    result.extend(body.stream());
                }
            }
            TokenTree::Group(group) => {
                result.extend([replace_contents(&group, unwrap_bodies(group.stream()))]);
            }
            other => result.extend([other]),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;
    use syn::visit_mut::VisitMut;

    use super::*;
    use crate::support::SIMULATES_RUST_ANALYZER;

    /// The names of the fields and inherent functions that `expansion` gives the type `Ship`.
    fn list_member_names(expansion: TokenStream) -> Vec<String> {
        struct Members(Vec<String>);

        impl VisitMut for Members {
            fn visit_item_struct_mut(&mut self, item: &mut syn::ItemStruct) {
                let fields = item.fields.iter().filter(|_| item.ident == "Ship");
                self.0
                    .extend(fields.flat_map(|field| &field.ident).map(Ident::to_string));
            }

            fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
                let is_ship = item
                    .self_ty
                    .to_token_stream()
                    .to_string()
                    .starts_with("Ship");
                for member in item
                    .items
                    .iter()
                    .filter(|_| is_ship && item.trait_.is_none())
                {
                    if let syn::ImplItem::Fn(function) = member {
                        self.0.push(function.sig.ident.to_string());
                    }
                }
            }
        }

        let mut members = Members(Vec::new());
        members.visit_file_mut(&mut syn::parse2(expansion).unwrap());
        members.0
    }

    #[test]
    fn class_has_no_generated_member_in_rust_analyzer() {
        let list_generated_members = || {
            let class = quote!(
                struct Ship<T> {
                    #[slot(default)]
                    crew: Vec<T>,
                }
            );
            let class = crate::class::expand_attribute(quote!(), class);
            let block = quote!(impl Ship { #[generic] fn run(&self) {} });
            let block = crate::traits::expand_methods(quote!(), block);
            let mut names = list_member_names(quote!(#class #block));
            assert!(names.contains(&"set_crew".to_owned()));
            names.retain(|name| name.starts_with("__"));
            names
        };
        assert!(list_generated_members().contains(&"__make".to_owned()));
        SIMULATES_RUST_ANALYZER.set(true);
        assert_eq!(list_generated_members(), [""; 0]);
    }

    #[test]
    fn make_assigns_to_fields_in_rust_analyzer() {
        SIMULATES_RUST_ANALYZER.set(true);
        let expansion = crate::make::expand(quote!(fixed_class, true, Ship { crew: 1, ..base }));
        assert!(expansion.to_string().contains("instance . crew = 1"));
        assert!(syn::parse2::<syn::Block>(expansion).is_ok());
    }

    #[test]
    fn only_invalid_bodies_are_wrapped() {
        let item = quote! {
            impl Ship {
                fn declared(&self);
                fn valid(&self) { self.crew; }
                fn invalid(&self) { let x = ; if self. }
            }
        };
        let wrapped = wrap_invalid_bodies(item.clone());
        assert!(syn::parse2::<syn::ItemImpl>(wrapped.clone()).is_ok());
        assert_eq!(wrapped.to_string().matches(PLACEHOLDER).count(), 1);
        assert_eq!(unwrap_bodies(wrapped).to_string(), item.to_string());
    }

    #[test]
    fn removed_body_gets_braces() {
        let item = quote!(fn first() __ra_fixup fn second() -> __ra_fixup {} fn last() __ra_fixup);
        let expected = quote!(
            fn first() {
                __ra_fixup
            }
            fn second() -> __ra_fixup {}
            fn last() {
                __ra_fixup
            }
        );
        assert_eq!(wrap_invalid_bodies(item).to_string(), expected.to_string());
    }

    #[test]
    fn invalid_body_reaches_the_expansion_of_a_generic_function() {
        let body = quote!(let x = ; if self.);
        let item = wrap_invalid_bodies(quote!(impl Ship { #[generic] fn run(&self) { #body } }));
        let expansion = unwrap_bodies(crate::traits::expand_methods(quote!(), item)).to_string();
        assert!(expansion.contains(&body.to_string()));
        assert!(!expansion.contains("compile_error"));
    }
}
