//! For each kind of method: the signature of its body, and the thunk that calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Type, parse_quote};

use super::Expander;
use super::asynchronous::unify_borrows;
use super::forwarding::Duplication;
use crate::generic::dispatch::DispatchForm;
use crate::generic::lifetimes::{make_call_lifetime, rename_for_binder};
use crate::generic::signature::Param;
use crate::support::make_local_ident;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MethodKind {
    /// A primary method without `Next`.
    Leaf,
    /// A primary method with `Next`.
    Chained,
    Around,
    Before,
    After,
}

impl MethodKind {
    pub(super) const ALL: [(Self, &'static str, &'static str); 5] = [
        (Self::Leaf, "leaf", "Primary"),
        (Self::Chained, "chained", "Primary"),
        (Self::Around, "around", "Around"),
        (Self::Before, "before", "Before"),
        (Self::After, "after", "After"),
    ];

    pub(super) fn takes_next(self) -> bool {
        matches!(self, Self::Chained | Self::Around)
    }
}

/// How a method is added. The two have different signatures only if the function has a witness.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Compiled,
    /// A closure takes no witness parameter, so the witness is a type argument of its `Next`.
    Closure,
}

impl Expander<'_> {
    /// The bounds on `__Body`, a method for these classes, and on the arguments that it shares.
    pub(super) fn expand_body_bounds(
        &self,
        kind: MethodKind,
        origin: Origin,
        classes: &[TokenStream],
    ) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            ..
        } = self;
        let signature = &function.signature;
        let binder = Vec::from_iter(signature.lifetimes.iter().map(rename_for_binder));
        let mut classes = classes.iter();
        let params = signature.params.iter().map(|param| {
            match param.is_dispatched.then(|| classes.next()).flatten() {
                Some(class) if param.is_consumed() && kind == MethodKind::Before => {
                    let lifetime = function.form.is_async.then(make_call_lifetime);
                    parse_quote!(&#lifetime mut #class)
                }
                Some(class) => param.get_form().replace_class(&param.ty, class),
                None => param.ty.clone(),
            }
        });
        let mut params: Vec<Type> = params.collect();
        let is_auxiliary = matches!(kind, MethodKind::Before | MethodKind::After);
        let result = match kind {
            MethodKind::Leaf => function.get_item_type(&function.result),
            MethodKind::Chained | MethodKind::Around => function.result.clone(),
            MethodKind::Before | MethodKind::After => parse_quote!(()),
        };
        let output = if function.form.is_async && origin == Origin::Closure {
            let lifetime = match kind.takes_next() {
                true => make_call_lifetime(),
                false => unify_borrows(&mut params, &result),
            };
            parse_quote!(#private::BoxedFuture<#lifetime, #result, __IS_SEND>)
        } else {
            function.make_thunk_output(&result)
        };
        let (params, output) = (
            params.iter().map(|param| signature.rebind(param)),
            signature.rebind(&output),
        );
        let witness = function
            .form
            .has_witness()
            .then(|| signature.rebind(&signature.make_witness_type()));
        let (witness_param, next_witness) = match origin {
            Origin::Compiled => (
                witness.map(|witness| quote!(::core::marker::PhantomData<(#witness, #output)>,)),
                None,
            ),
            Origin::Closure => (None, witness.map(|witness| quote!(, #witness))),
        };
        let next = kind.takes_next().then(|| {
            let lifetime = match function.form.is_async {
                true => rename_for_binder(&make_call_lifetime()),
                false => parse_quote!('_),
            };
            quote!(#public::Next<#lifetime, #ty #next_witness>)
        });
        let mut shared = TokenStream::new();
        if is_auxiliary {
            shared.extend(self.expand_forwarding_bounds(Duplication::Clone));
            if function.form.is_async {
                let held_result = (kind == MethodKind::After).then_some(&function.result);
                shared.extend([
                    quote!(__Body: 'static,),
                    self.expand_send_bound(held_result),
                ]);
            }
        }
        quote!(__Body: for<#(#binder),*> ::core::ops::Fn(#witness_param #(#params,)* #next) -> #output, #shared)
    }

    pub(super) fn get_thunk_output(&self, kind: MethodKind) -> Type {
        let function = self.function;
        match kind {
            MethodKind::Leaf => {
                function.make_thunk_output(&function.get_item_type(&function.result))
            }
            _ => function.signature.output.clone(),
        }
    }

    /// The function `code`, which adapts a method's body to the calling convention.
    pub(super) fn expand_thunk(
        &self,
        kind: MethodKind,
        origin: Origin,
        code: &Ident,
        generics: &TokenStream,
    ) -> TokenStream {
        let Self {
            function, private, ..
        } = self;
        let specializers = Vec::from_iter(self.iter_specializers().map(Ident::into_token_stream));
        let (lifetimes, params, bounds, statements) = (
            function.signature.declare_lifetimes(),
            self.expand_thunk_params(),
            self.expand_body_bounds(kind, origin, &specializers),
            self.expand_thunk_body(kind, origin, &specializers),
        );
        let output = self.get_thunk_output(kind);
        let (mut generics, mut tracking) = (generics.clone(), TokenStream::new());
        if function.form.tracks_caller {
            generics.extend(quote!(, __Symbol: #private::MethodSymbol));
            tracking = self.expand_tracked_impl(kind, code, &specializers, &generics, &bounds);
            tracking.extend(quote!(#[track_caller]));
        }
        // SAFETY: the caller guarantees that the link is in a live chain, that its body is a
        // `__Body`, and that the instances are of the specializers. `__Symbol` belongs to that body,
        // whose types are those of the `Fn` bound.
        quote!(#tracking #[inline(always)] unsafe fn #code<#(#lifetimes,)* #generics>(#params) -> #output where #bounds { unsafe { #statements } })
    }

    /// Calls the method body and, if `kind` requires it, the next link of the chain.
    fn expand_thunk_body(
        &self,
        kind: MethodKind,
        origin: Origin,
        specializers: &[TokenStream],
    ) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ..
        } = self;
        let [link, instances, next, result] =
            ["__link", "__instances", "__next", "__result"].map(make_local_ident);
        let mut dispatched = specializers.iter().enumerate();
        let arguments = function.signature.params.iter().map(|param: &Param| {
            match param.is_dispatched.then(|| dispatched.next()).flatten() {
                Some((_, class)) if param.is_consumed() => {
                    let name = &param.name;
                    match kind {
                        MethodKind::Before => {
                            quote!(#private::OwnerRef::cast_mut::<#class>(&mut #name))
                        }
                        _ => quote!(#private::OwnerRef::cast::<#class>(#name)),
                    }
                }
                Some((index, class)) => {
                    let (index, view) = (
                        syn::Index::from(index),
                        if param.get_form() == DispatchForm::Key {
                            quote!(as_key)
                        } else if param.is_mut() {
                            quote!(as_mut)
                        } else {
                            quote!(as_ref)
                        },
                    );
                    quote!(#instances.#index.#view::<#class>())
                }
                None if kind == MethodKind::Before => {
                    self.forward_argument(param, Duplication::Clone)
                }
                None => param.name.to_token_stream(),
            }
        });
        let witness = (function.form.has_witness() && origin == Origin::Compiled)
            .then(|| quote!(::core::marker::PhantomData,));
        let next_argument = kind.takes_next().then(|| next.to_token_stream());
        let arguments = Vec::from_iter(arguments.chain(next_argument));
        let mut call_body = quote!(#private::Link::body::<__Body>(#link)(#witness #(#arguments),*));
        if function.form.tracks_caller {
            // The `Fn` traits do not pass the location. The second branch lets the compiler check the types.
            let tuple = quote!((#(#arguments,)*));
            call_body = quote!(if __Symbol::TRACKS_CALLER { __Symbol::call_body(#tuple) } else { #call_body });
        }
        if function.form.is_async && origin == Origin::Closure {
            call_body = quote!(#private::MethodFuture::<_, __IS_SEND>::from_boxed(#call_body));
        }
        let (call_link, suffix) = (self.expand_link_caller(), function.form.expand_await());
        let next_output = &function.signature.output;
        // The `await` needs the type that `call_link` otherwise infers from the thunk's result.
        let call_next_link = |arguments: TokenStream| match function.form.is_async {
            true => {
                quote!(#call_link::<_, _, _, _, #next_output>(#link.add(1), #instances, #arguments).await)
            }
            false => quote!(#call_link(#link.add(1), #instances, #arguments)),
        };
        match kind {
            MethodKind::Leaf => call_body,
            MethodKind::Chained | MethodKind::Around => quote! {
                let #next = #public::Next::after(#link, #instances);
                #call_body
            },
            MethodKind::Before => {
                let call_next = call_next_link(self.expand_moved_arguments());
                let consumed = function
                    .signature
                    .params
                    .iter()
                    .filter(|param| param.is_consumed());
                let consumed = consumed
                    .map(|param| &param.name)
                    .map(|name| quote!(let mut #name = #name;));
                self.expand_future(quote!(#(#consumed)* #call_body #suffix; #call_next))
            }
            MethodKind::After => {
                let forwarded = self.expand_ordinary_params(|param| {
                    self.forward_argument(param, Duplication::Clone)
                });
                let call_next = call_next_link(quote!(#(#forwarded),*));
                self.expand_future(quote!(let #result = #call_next; #call_body #suffix; #result))
            }
        }
    }
}
