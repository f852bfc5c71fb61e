//! `match_class!`: a `match` in which each arm's guard tests a class.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Arm, Expr, Pat, Path, Token, braced};

use crate::support::{
    PreservePrecedence, Runtime, get_unraw_name, make_generated_span, make_local_ident,
};

pub fn expand(input: TokenStream) -> TokenStream {
    let parse = |input: ParseStream<'_>| {
        let runtime = Runtime(Some(input.parse::<Path>()?));
        input.parse::<Token![,]>()?;
        let (scrutinee, arms) = parse_match(input).map_err(|error| {
            let usage = "write `match_class!(&instance { Class(variable) => .., _ => .. })`";
            syn::Error::new(error.span(), format!("{error}; {usage}"))
        })?;
        expand_match(&runtime, &scrutinee, &arms)
    };
    (parse.parse2(input)).unwrap_or_else(syn::Error::into_compile_error)
}

fn parse_match(input: ParseStream<'_>) -> syn::Result<(Expr, Vec<Arm>)> {
    let mut scrutinee = Expr::parse_without_eager_brace(input)?;
    PreservePrecedence.visit_expr_mut(&mut scrutinee);
    let body;
    braced!(body in input);
    let mut arms = Vec::new();
    while !body.is_empty() {
        let mut arm = body.parse()?;
        PreservePrecedence.visit_arm_mut(&mut arm);
        arms.push(arm);
    }
    Ok((scrutinee, arms))
}

fn expand_match(runtime: &Runtime, scrutinee: &Expr, arms: &[Arm]) -> syn::Result<TokenStream> {
    let private = runtime.get_private_path();
    let expanded_arms = arms.iter().map(|arm| expand_arm(&private, arm));
    let expanded_arms = expanded_arms.collect::<syn::Result<Vec<_>>>()?;
    if !arms.iter().any(|arm| is_catch_all(&arm.pat)) {
        let message = "a subclass can be added anywhere, so these arms are not exhaustive; add `_ => ..` as the last arm";
        let span = arms.last().map_or(scrutinee.span(), |arm| arm.pat.span());
        return Err(syn::Error::new(span, message));
    }
    let span = make_generated_span(scrutinee.span());
    let scrutinee = quote_spanned!(span=> (#scrutinee).__into_scrutinee());
    Ok(quote!({
        use #private::IntoScrutinee as _;
        match #scrutinee { #(#expanded_arms)* }
    }))
}

/// `_`, or a variable. As in `#[method]`, a name in upper case is a class.
fn is_catch_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) => true,
        Pat::Ident(pattern) => {
            pattern.subpat.is_none()
                && !get_unraw_name(&pattern.ident).starts_with(char::is_uppercase)
        }
        _ => false,
    }
}

fn expand_arm(private: &TokenStream, arm: &Arm) -> syn::Result<TokenStream> {
    let Arm { attrs, body, .. } = arm;
    let (pattern, guard) = match &arm.pat {
        Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
        pattern => (pattern, None),
    };
    if is_catch_all(pattern) {
        let guard = guard.map(|guard| quote!(if #guard));
        return Ok(quote!(#(#attrs)* #pattern #guard => #body,));
    }
    let instance = make_local_ident("instance");
    let test = |class: &Path| {
        let span = make_generated_span(class.span());
        quote_spanned!(span=> #private::test_arm::<#class, _>(&#instance))
    };
    let alternatives = match pattern {
        Pat::Or(alternatives) => Vec::from_iter(&alternatives.cases),
        pattern => vec![pattern],
    };
    let alternatives = alternatives.into_iter().map(parse_class_pattern);
    let alternatives = alternatives.collect::<syn::Result<Vec<_>>>()?;
    if let [(class, Some(variable))] = &alternatives[..] {
        let test = test(class);
        // The variable is bound twice, and may be used in only one of the two places.
        let (condition, allow) = match guard {
            Some(guard) => {
                let name = &variable.ident;
                let condition = quote! {
                    match #test {
                        #[allow(unused_variables)]
                        ::core::option::Option::Some(#name) if #guard => true,
                        _ => false,
                    }
                };
                (condition, quote!(#[allow(unused_variables)]))
            }
            None => (quote!(#test.is_some()), quote!()),
        };
        return Ok(quote! {
            #(#attrs)* #instance if #condition => {
                #allow
                let #variable = #private::bind_arm::<#class, _>(#instance);
                #body
            }
        });
    }
    if let Some(variable) = alternatives.iter().find_map(|(_, variable)| *variable) {
        let message = "a variable would have a different type for each class; write an arm for each, or remove the variable";
        return Err(syn::Error::new_spanned(variable, message));
    }
    let tests = alternatives.iter().map(|(class, _)| test(class));
    let guard = guard.map(|guard| quote!(&& match () { () if #guard => true, () => false }));
    Ok(quote!(#(#attrs)* #instance if (#(#tests.is_some())||*) #guard => #body,))
}

/// `Class`, `Class(_)` or `Class(variable)`.
fn parse_class_pattern(pattern: &Pat) -> syn::Result<(Path, Option<&syn::PatIdent>)> {
    let parsed = match pattern {
        Pat::Ident(name) if name.subpat.is_none() => Some((name.ident.clone().into(), None)),
        Pat::Path(path) if path.qself.is_none() => Some((path.path.clone(), None)),
        Pat::TupleStruct(class) if class.qself.is_none() => {
            match Vec::from_iter(&class.elems)[..] {
                [Pat::Wild(_) | Pat::Rest(_)] => Some((class.path.clone(), None)),
                [Pat::Ident(variable)] if variable.subpat.is_none() => {
                    Some((class.path.clone(), Some(variable)))
                }
                _ => None,
            }
        }
        _ => None,
    };
    parsed.ok_or_else(|| {
        let message =
            "expected `Class`, `Class(variable)` or `_`; to test a slot, add an `if` guard";
        syn::Error::new_spanned(pattern, message)
    })
}
