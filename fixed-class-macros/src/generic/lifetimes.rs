//! Visitors that make elided lifetimes and `Self` explicit.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, ParenthesizedGenericArguments, Type, TypeFnPtr, TypeReference};

/// Calls `visit` on each lifetime of a type that belongs to the enclosing signature, with `'_` put
/// in where a reference has none.
pub fn visit_lifetimes(ty: &mut Type, visit: impl FnMut(&mut Lifetime)) {
    struct Visitor<F> {
        visit: F,
        /// Within `fn(..)` or `Fn(..)`, which have their own elided lifetimes.
        is_nested: bool,
    }
    impl<F: FnMut(&mut Lifetime)> VisitMut for Visitor<F> {
        fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
            if !self.is_nested {
                reference
                    .lifetime
                    .get_or_insert_with(|| Lifetime::new("'_", Span::call_site()));
            }
            visit_mut::visit_type_reference_mut(self, reference);
        }
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if !(self.is_nested && is_elided(lifetime)) {
                (self.visit)(lifetime);
            }
        }
        fn visit_type_fn_ptr_mut(&mut self, function: &mut TypeFnPtr) {
            let outer = std::mem::replace(&mut self.is_nested, true);
            visit_mut::visit_type_fn_ptr_mut(self, function);
            self.is_nested = outer;
        }
        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            arguments: &mut ParenthesizedGenericArguments,
        ) {
            let outer = std::mem::replace(&mut self.is_nested, true);
            visit_mut::visit_parenthesized_generic_arguments_mut(self, arguments);
            self.is_nested = outer;
        }
    }
    Visitor {
        visit,
        is_nested: false,
    }
    .visit_type_mut(ty);
}

pub fn is_elided(lifetime: &Lifetime) -> bool {
    lifetime.ident == "_"
}

pub fn collect_lifetimes(ty: &Type) -> Vec<Lifetime> {
    let mut found = Vec::new();
    visit_lifetimes(&mut ty.clone(), |lifetime| found.push(lifetime.clone()));
    found
}

/// Names the elided lifetimes of the parameters and, by the language's rules, of the result.
/// Returns the new names, or `None` if the result's lifetime is ambiguous.
pub fn name_elided(
    params: &mut [&mut Type],
    has_receiver: bool,
    output: &mut Type,
) -> Option<Vec<Lifetime>> {
    let mut named = Vec::new();
    for param in params.iter_mut() {
        visit_lifetimes(param, |lifetime| {
            if is_elided(lifetime) {
                *lifetime = Lifetime::new(&format!("'__{}", named.len()), Span::call_site());
                named.push(lifetime.clone());
            }
        });
    }
    let mut inputs: Vec<_> = params
        .iter()
        .flat_map(|param| collect_lifetimes(param))
        .collect();
    inputs.truncate(if has_receiver { 1 } else { inputs.len() });
    let mut is_unambiguous = true;
    visit_lifetimes(output, |lifetime| match &inputs[..] {
        _ if !is_elided(lifetime) => {}
        [only] => *lifetime = only.clone(),
        _ => is_unambiguous = false,
    });
    is_unambiguous.then_some(named)
}

/// The lifetime of the futures of an `async` function.
pub fn make_call_lifetime() -> Lifetime {
    Lifetime::new("'__call", Span::call_site())
}

/// The same lifetime, for a `for<..>` inside a function that has the original in scope.
pub fn rename_for_binder(lifetime: &Lifetime) -> Lifetime {
    Lifetime::new(&format!("'__any_{}", lifetime.ident), Span::call_site())
}

/// Replaces `Self` with `class`.
pub fn replace_self(ty: &Type, class: &impl ToTokens) -> Type {
    fn replace(tokens: TokenStream, class: &TokenStream) -> TokenStream {
        let mut tokens = tokens.into_iter().peekable();
        let mut replaced = TokenStream::new();
        while let Some(token) = tokens.next() {
            replaced.extend(match token {
                TokenTree::Ident(ident) if ident == "Self" => match tokens.peek() {
                    Some(TokenTree::Punct(colon)) if colon.as_char() == ':' => quote!(<#class>),
                    _ => class.clone(),
                },
                TokenTree::Group(group) => {
                    let mut inner =
                        proc_macro2::Group::new(group.delimiter(), replace(group.stream(), class));
                    inner.set_span(group.span());
                    inner.into_token_stream()
                }
                other => other.into_token_stream(),
            });
        }
        replaced
    }
    syn::parse2(replace(ty.to_token_stream(), &class.to_token_stream()))
        .unwrap_or_else(|_| ty.clone())
}

/// The first `impl Trait` in a type.
pub fn find_impl_trait(ty: &Type) -> Option<Type> {
    struct Finder(Option<Type>);
    impl VisitMut for Finder {
        fn visit_type_impl_trait_mut(&mut self, found: &mut syn::TypeImplTrait) {
            self.0.get_or_insert_with(|| Type::ImplTrait(found.clone()));
        }
    }
    let mut finder = Finder(None);
    finder.visit_type_mut(&mut ty.clone());
    finder.0
}

/// A type without the parentheses or invisible groups around it.
pub fn strip_groups(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => strip_groups(&group.elem),
        Type::Paren(paren) => strip_groups(&paren.elem),
        other => other,
    }
}
