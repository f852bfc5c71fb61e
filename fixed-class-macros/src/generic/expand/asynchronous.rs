//! The parts of an `async` generic function that a synchronous one lacks.
//!
//! Its thunks return a `MethodFuture` with the *call lifetime*, which every other lifetime outlives.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Lifetime, Type, parse_quote};

use super::Expander;
use crate::generic::lifetimes::{
    collect_lifetimes, make_call_lifetime, rename_for_binder, strip_groups,
};

impl Expander<'_> {
    /// The types that a call's future holds. A `Key` is `Send` for any class, so the classes are included.
    pub(super) fn make_captured_type(&self, result: Option<&Type>) -> Type {
        let signature = &self.function.signature;
        let params = signature.params.iter().map(|param| &param.ty);
        let classes = signature.iter_dispatched().map(|param| param.get_class());
        parse_quote!((#(#params,)* #(&'static #classes,)* #result))
    }

    /// Declares `__IS_SEND`, which the type of the function's futures names.
    pub(super) fn expand_send_flag(&self) -> TokenStream {
        if !self.function.form.is_async {
            return TokenStream::new();
        }
        let make_static = |lifetime: &Lifetime| Lifetime::new("'static", lifetime.span());
        let (private, signature) = (&self.private, &self.function.signature);
        let captured = signature.replace_lifetimes(&self.make_captured_type(None), make_static);
        quote!(const __IS_SEND: ::core::primitive::bool = <#private::Owned<#captured>>::__IS_SEND;)
    }

    /// The bound that `expand_future` requires, for a future that also holds `result` across an `await`.
    pub(super) fn expand_send_bound(&self, result: Option<&Type>) -> TokenStream {
        let (private, signature) = (&self.private, &self.function.signature);
        let binder = signature.lifetimes.iter().map(rename_for_binder);
        let captured = signature.rebind(&self.make_captured_type(result));
        quote!(for<#(#binder),*> #captured: #private::SendIf<__IS_SEND>,)
    }

    /// For an `async` function, a future that runs `statements`. It holds raw pointers, so the compiler
    /// cannot prove it `Send`, and the enclosing function must satisfy `expand_send_bound`.
    pub(super) fn expand_future(&self, statements: TokenStream) -> TokenStream {
        let private = &self.private;
        match self.function.form.is_async {
            // SAFETY: the raw pointers stand for links, which are `Sync`, and for the dispatched
            // arguments. The bound covers those and every other value that the future holds.
            true => quote!(#private::MethodFuture::new_unchecked(async move { #statements })),
            false => statements,
        }
    }
}

/// For a closure that has no `Next` to imply the bounds of the call lifetime: gives that
/// lifetime to each reference in `params` whose own lifetime no other type depends on.
/// Returns the lifetime of the closure's future.
pub(super) fn unify_borrows(params: &mut [Type], result: &Type) -> Lifetime {
    let mut nested_lifetimes =
        Vec::from_iter(params.iter().flat_map(|param| match strip_groups(param) {
            Type::Reference(reference) => collect_lifetimes(&reference.elem),
            other => collect_lifetimes(other),
        }));
    nested_lifetimes.extend(collect_lifetimes(result));
    let mut future_lifetime: Lifetime = parse_quote!('static);
    for param in params {
        if let Type::Reference(mut reference) = strip_groups(param).clone()
            && let Some(lifetime) = &mut reference.lifetime
            && lifetime.ident != "static"
            && !nested_lifetimes.contains(lifetime)
        {
            future_lifetime = make_call_lifetime();
            *lifetime = future_lifetime.clone();
            *param = Type::Reference(reference);
        }
    }
    future_lifetime
}
