//! An `async` method of a `#[methods]` trait. The trait must stay `dyn`-compatible, so its method
//! returns a boxed future.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, Lifetime, ReceiverKind, Signature, Type, parse_quote};

use crate::generic::get_output_type;
use crate::generic::lifetimes::{collect_lifetimes, is_elided, visit_lifetimes};

/// The traits of the future of a method that is declared with `output`.
fn expand_future_bounds(output: &Type, is_send: bool) -> TokenStream {
    let send = is_send.then(|| quote!(+ ::core::marker::Send));
    quote!(::core::future::Future<Output = #output> #send)
}

/// Changes `async fn(..) -> R` to `fn(..) -> impl Future<Output = R>`, which can promise `Send`.
pub fn make_opaque_signature(sig: &Signature, is_send: bool) -> Signature {
    let bounds = expand_future_bounds(&get_output_type(sig), is_send);
    Signature {
        asyncness: None,
        output: parse_quote!(-> impl #bounds),
        ..sig.clone()
    }
}

/// Changes `async fn(&self, a: &A) -> R` to
/// `fn<'future>(&'future self, a: &'future A) -> Pin<Box<dyn Future<Output = R> + 'future>>`.
///
/// A lifetime that cannot simply be shortened keeps a parameter of its own, which outlives `'future`.
pub fn make_boxed_signature(sig: &Signature, is_send: bool, private: &TokenStream) -> Signature {
    let (mut boxed, mut output) = (sig.clone(), get_output_type(sig));
    let future: Lifetime = parse_quote!('future);
    let mut longer = Vec::from_iter(sig.generics.lifetimes().map(|param| param.lifetime.clone()));
    let declared_count = longer.len();
    let mut name_elided = |lifetime: &mut Lifetime, can_shorten: bool| {
        if is_elided(lifetime) && can_shorten {
            *lifetime = future.clone();
        } else if is_elided(lifetime) {
            *lifetime = Lifetime::new(&format!("'borrow{}", longer.len()), future.span());
            longer.push(lifetime.clone());
        }
    };
    let borrows_receiver = collect_lifetimes(&output).iter().any(is_elided);
    let mut receiver_lifetime = None;
    for input in &mut boxed.inputs {
        let ty = match input {
            FnArg::Typed(typed) => &mut *typed.ty,
            FnArg::Receiver(receiver) => match &mut receiver.kind {
                ReceiverKind::Typed(_, ty) => &mut **ty,
                ReceiverKind::Reference(_, lifetime, _) => {
                    let lifetime = lifetime.get_or_insert_with(|| parse_quote!('_));
                    name_elided(lifetime, !borrows_receiver);
                    receiver_lifetime = Some(lifetime.clone());
                    continue;
                }
                _ => continue,
            },
        };
        let mut is_outer_reference = matches!(ty, Type::Reference(_));
        visit_lifetimes(ty, |lifetime| {
            let is_in_result = borrows_receiver && receiver_lifetime.is_none();
            name_elided(lifetime, is_outer_reference && !is_in_result);
            receiver_lifetime.get_or_insert_with(|| lifetime.clone());
            is_outer_reference = false;
        });
    }
    visit_lifetimes(&mut output, |lifetime| {
        if let Some(receiver_lifetime) = receiver_lifetime.as_ref().filter(|_| is_elided(lifetime))
        {
            *lifetime = receiver_lifetime.clone();
        }
    });
    let (generics, added) = (&mut boxed.generics, &longer[declared_count..]);
    for lifetime in added.iter().chain([&future]) {
        generics.params.push(parse_quote!(#lifetime));
    }
    for lifetime in &longer {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(#lifetime: #future));
    }
    let bounds = expand_future_bounds(&output, is_send);
    boxed.asyncness = None;
    boxed.output = parse_quote!(-> ::core::pin::Pin<#private::Box<dyn #bounds + #future>>);
    boxed
}
