//! `make!` and `try_make!`.
//!
//! The macro does not know the class, which may be `Self` or an alias. It names each slot as a
//! field of the class's struct of slot names, so the compiler checks spelling, privacy and types.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprStruct, LitBool, Member, Path, Token};

use crate::support::{
    PreservePrecedence, Runtime, compute_hash, get_unraw_name, is_rust_analyzer,
    make_generated_span, make_local_ident,
};

#[derive(PartialEq)]
enum OwnerKind {
    Obj,
    Inline,
    Shared,
}

struct MakeInput {
    runtime: Runtime,
    panics: bool,
    owner: OwnerKind,
    literal: ExprStruct,
}

impl Parse for MakeInput {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let runtime = Runtime(Some(input.parse::<Path>()?));
        input.parse::<Token![,]>()?;
        let panics = input.parse::<LitBool>()?.value;
        input.parse::<Token![,]>()?;
        // A class may have either name too.
        let is_class = input.peek2(Token![::]) || input.peek2(syn::token::Brace);
        let keyword = input.fork().parse::<Ident>().ok().filter(|_| !is_class);
        let owner = match keyword {
            Some(keyword) if keyword == "inline" => OwnerKind::Inline,
            Some(keyword) if keyword == "shared" => OwnerKind::Shared,
            _ => OwnerKind::Obj,
        };
        if owner != OwnerKind::Obj {
            input.parse::<Ident>()?;
        }
        let add_usage = |error: syn::Error| {
            syn::Error::new(
                error.span(),
                format!("{error}; write `make!(Class {{ slot: value }})`"),
            )
        };
        let mut literal = input.parse().map_err(add_usage)?;
        PreservePrecedence.visit_expr_struct_mut(&mut literal);
        Ok(Self {
            runtime,
            panics,
            owner,
            literal,
        })
    }
}

pub fn expand(input: TokenStream) -> TokenStream {
    syn::parse2(input)
        .and_then(|make| match is_rust_analyzer() {
            true => Ok(expand_for_editor(&make)),
            false => expand_literal(&make),
        })
        .unwrap_or_else(syn::Error::into_compile_error)
}

/// For rust-analyzer, the slots are fields of the class. Assigning to those gives each name its
/// completions and its type, and renames it with the slot. The code is never compiled.
fn expand_for_editor(make: &MakeInput) -> TokenStream {
    let (public, class) = (make.runtime.get_public_path(), &make.literal.path);
    let instance = make_local_ident("instance");
    let assignments = make.literal.fields.iter().map(|field| {
        let (attrs, slot, value) = (&field.attrs, &field.member, &field.expr);
        quote!(#(#attrs)* { #instance.#slot = #value; })
    });
    let base = make.literal.rest.iter();
    let owner = match make.owner {
        OwnerKind::Obj => quote!(#public::Obj<C>),
        OwnerKind::Inline => quote!(#public::Inline<C>),
        OwnerKind::Shared => quote!(#public::Shared<C>),
    };
    let result = match make.panics {
        true => owner,
        false => quote!(::core::result::Result<#owner, #public::Error>),
    };
    quote!({
        let #instance = {
            use #public::ClassType as _;
            unsafe { &mut *#class::from_erased(::core::mem::zeroed()) }
        };
        #(#assignments)*
        #(let _ = #base;)*
        {
            fn finish<C: ?::core::marker::Sized>(_: &mut C) -> #result { loop {} }
            finish(#instance)
        }
    })
}

fn expand_literal(
    MakeInput {
        runtime,
        panics,
        owner,
        literal,
    }: &MakeInput,
) -> syn::Result<TokenStream> {
    let (public, private) = (runtime.get_public_path(), runtime.get_private_path());
    let [make, names, builder, base] = ["make", "names", "maker", "base"].map(make_local_ident);
    let (mut seen_names, mut evaluations, mut assignments, mut impls, mut slot_names) = (
        HashSet::new(),
        Vec::new(),
        Vec::new(),
        Vec::new(),
        Vec::new(),
    );
    for (position, field) in literal.fields.iter().enumerate() {
        let Member::Named(slot) = &field.member else {
            return Err(syn::Error::new_spanned(
                &field.member,
                "expected a slot name, found an index",
            ));
        };
        let (name, attrs, expr, value) = (
            get_unraw_name(slot),
            &field.attrs,
            &field.expr,
            make_local_ident(&format!("value_{position}")),
        );
        if attrs.is_empty() && !seen_names.insert(name.clone()) {
            return Err(syn::Error::new_spanned(
                slot,
                format!("duplicate value for slot `{name}`; remove one"),
            ));
        }
        let (attrs, hash) = (quote!(#(#attrs)*), compute_hash(&name));
        // Each value is computed before the instance is allocated, so `?` and `await` need no
        // cleanup.
        evaluations.push(quote!(#attrs let (#value, #make) = #names.#slot.give(#expr, #make);));
        assignments.push(quote!(#attrs #builder.set(#value);));
        impls.push(quote!(#attrs impl<__Name> #private::Gives<#hash, __Name> for __Given {}));
        slot_names.push(quote!(#attrs #name));
    }
    let (class, span) = (&literal.path, make_generated_span(literal.path.span()));
    let finish = match literal.rest.as_deref() {
        Some(rest) => {
            evaluations.push(if is_default_call(rest) {
                quote!(let #base = #make.default();)
            } else {
                quote!(let #base = #rest;)
            });
            quote_spanned!(span=> #builder.finish_on(#base, __Given))
        }
        None => quote_spanned!(span=> #builder.finish(__Given)),
    };
    let into_shared = quote!(#private::UniqueShared::into_shared);
    let finish = match (panics, owner) {
        (true, OwnerKind::Shared) => quote!(#into_shared(#private::Builder::expect(#finish))),
        (false, OwnerKind::Shared) => quote!(::core::result::Result::map(#finish, #into_shared)),
        (true, _) => quote!(#private::Builder::expect(#finish)),
        (false, _) => finish,
    };
    let owner = match owner {
        OwnerKind::Obj => quote!(#public::Obj<_>),
        OwnerKind::Inline => quote!(#public::Inline<_>),
        OwnerKind::Shared => quote!(#private::UniqueShared<_>),
    };
    let start = quote_spanned!(span=> #class::__make::<#owner>());
    Ok(quote!({
        let #make = #start;
        let #names = #make.names();
        #(#evaluations)*
        struct __Given;
        #(#impls)*
        impl #private::Given for __Given {
            const NAMES: &'static [&'static ::core::primitive::str] = &[#(#slot_names),*];
        }
        #[allow(unused_mut)]
        let mut #builder = #make.begin();
        #(#assignments)*
        #finish
    }))
}

/// `Default::default()` has no type of its own here, since the base may be any ancestor.
fn is_default_call(expr: &Expr) -> bool {
    let call = match expr {
        Expr::Call(call) => call,
        Expr::Paren(paren) => return is_default_call(&paren.expr),
        _ => return false,
    };
    let Expr::Path(function) = &*call.func else {
        return false;
    };
    let last_two = function
        .path
        .segments
        .iter()
        .rev()
        .take(2)
        .map(|segment| segment.ident.to_string());
    function.qself.is_none() && last_two.eq(["default", "Default"])
}
