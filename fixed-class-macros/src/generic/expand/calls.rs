//! The ways to call a generic function: plainly, with `try_call`, through `Next`, and bound.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Expander;
use crate::generic::bounds::Outlives;
use crate::generic::dispatch::DispatchForm;
use crate::generic::lifetimes::make_call_lifetime;
use crate::generic::method::Target;
use crate::generic::signature::Param;
use crate::support::make_local_ident;

impl Expander<'_> {
    /// The parameters for a caller, who may pass any subclass.
    fn expand_caller_params(&self) -> TokenStream {
        self.expand_params_with(|param| {
            self.function
                .expand_argument_type(param, &param.ty)
                .into_token_stream()
        })
    }

    /// The parameters as declared, with the types that `dispatched` returns for the dispatched
    /// ones.
    pub(super) fn expand_params_with(
        &self,
        dispatched: impl Fn(&Param) -> TokenStream,
    ) -> TokenStream {
        let params = self.function.signature.params.iter().map(|param| {
            let ty = match param.is_dispatched {
                true => dispatched(param),
                false => param.ty.to_token_stream(),
            };
            let name = &param.name;
            quote!(#name: #ty)
        });
        quote!(#(#params),*)
    }

    fn expand_erased_argument(&self, param: &Param) -> TokenStream {
        let (
            Self {
                public, private, ..
            },
            name,
        ) = (self, &param.name);
        if param.get_form() == DispatchForm::Key {
            name.to_token_stream()
        } else if param.get_form() == DispatchForm::Owner {
            quote!(#private::OwnerRef::new(&#name))
        } else if param.get_form() == DispatchForm::Handle {
            quote!(#private::HandleRef::new(#name))
        } else if param.is_mut() {
            quote!(#private::ThinRef::exclusive(#public::AsClassMut::as_class_mut(#name)))
        } else {
            quote!(#private::ThinRef::shared(#public::AsClass::as_class(#name)))
        }
    }

    /// Binds `__instances`. It is outside any `unsafe` block, since `as_class` is the user's code.
    fn expand_instances_binding(&self, returns_error: bool) -> TokenStream {
        let (instances, arguments) = (
            make_local_ident("__instances"),
            self.function
                .signature
                .iter_dispatched()
                .map(|param| self.expand_erased_argument(param)),
        );
        let lookups = self.expand_key_lookups(returns_error);
        let (public, params) = (&self.public, &self.function.signature.params);
        let upcasts = params
            .iter()
            .filter(|param| param.is_consumed())
            .map(|param| {
                let (name, ty, class) = (&param.name, &param.ty, param.get_class());
                quote!(let #name: #ty = #public::Obj::upcast::<#class>(#name);)
            });
        quote!(#(#upcasts)* #lookups let #instances = (#(#arguments,)*);)
    }

    /// Rebinds each dispatched key as a `KeyRef`. That precedes every exclusive borrow of an argument.
    fn expand_key_lookups(&self, returns_error: bool) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ..
        } = self;
        let keys = Vec::from_iter(
            function
                .signature
                .iter_dispatched()
                .filter(|param| param.pool.is_some()),
        );
        if keys.is_empty() {
            return TokenStream::new();
        }
        // A pool expression sees each dispatched reference or handle as its declared class.
        let upcasts = function.signature.iter_dispatched().filter_map(|param| {
let (name, class) = (&param.name, param.get_class());
let upcast = match param.get_form() {
DispatchForm::Reference => quote!(#public::ClassType::upcast_ref::<#class>(#public::AsClass::as_class(&*#name))),
DispatchForm::Handle => quote!(#private::HandleRef::upcast::<#class>(#name)),
DispatchForm::Owner => quote!(&#name),
DispatchForm::Key => return None,
};
Some(quote!(#[allow(unused_variables)] let #name = #upcast;))
});
        let class = function.signature.params[0].get_class();
        let self_alias = matches!(function.target, Target::Member(..))
            .then(|| quote!(#[allow(dead_code)] type __Self = #class;));
        let lookups = keys
            .iter()
            .map(|Param { name, pool, .. }| match returns_error {
                true => quote!(#private::KeyRef::find(&(#pool), #name)?),
                false => quote!(#private::KeyRef::expect(&(#pool), #name)),
            });
        let (names, result) = (
            keys.iter().map(|param| &param.name),
            make_local_ident("__keys"),
        );
        quote!(let (#(#names,)*) = { #self_alias #(#upcasts)* let #result = (#(#lookups,)*); #result };)
    }

    pub(super) fn expand_calls(&self) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            receiver,
            ..
        } = self;
        let (lifetimes, output, params) = (
            function.signature.declare_lifetimes(),
            &function.signature.output,
            self.expand_caller_params(),
        );
        let (instances, let_instances, moved) = (
            make_local_ident("__instances"),
            self.expand_instances_binding(false),
            self.expand_moved_arguments(),
        );
        let try_let_instances = self.expand_instances_binding(true);
        let chain = make_local_ident("__chain");
        let (result, mut call_output) = (&function.result, output.to_token_stream());
        let (call, try_call);
        if function.form.is_async {
            let (lifetime, future) = (make_call_lifetime(), make_local_ident("__future"));
            call_output = quote!(#private::CallFuture<#lifetime, #result, __IS_SEND>);
            call = quote!(#private::CallFuture::start::<#ty, _, _, _>(#instances, #moved));
            try_call = quote! {
                let #future: #private::TryCallFuture<#lifetime, #result, __IS_SEND> = {
                    #try_let_instances
                    unsafe { #private::TryCallFuture::start::<#ty, _, _, _>(#instances, #moved) }?
                };
                #future.await
            };
        } else {
            call = match function.form.tracks_caller {
                true => quote! {
                    let #chain = #private::ActiveChain::select::<#ty>(#instances);
                    __call_tracked_link(#chain.get_first_link(), #instances, #moved)
                },
                false => quote!(#private::call::<#ty, _, _, _, _>(#instances, #moved)),
            };
            try_call = quote!(#try_let_instances unsafe { #private::try_call::<#ty, _, _, _, _>(#instances, #moved) });
        }
        let asyncness = function.form.is_async.then(|| quote!(async));
        quote! {
            impl #ty {
                #[doc(hidden)]
                #[inline(always)]
                #[track_caller]
                pub fn __call<#(#lifetimes),*>(#params) -> #call_output {
                    #let_instances
                    // SAFETY: the argument types are the function's, and the instances are live
                    // borrows of its declared classes.
                    unsafe { #call }
                }
                /// Calls the function, with an error in place of a panic if a method is missing or a key is stale.
                #[inline]
                pub #asyncness fn try_call<#(#lifetimes),*>(#receiver #params) -> ::core::result::Result<#result, #public::Error> {
                    // SAFETY: the argument types are the function's, and the instances are live
                    // borrows of its declared classes.
                    #try_call
                }
            }
        }
    }

    /// Upcasts the dispatched arguments to the declared classes, and calls `Function::decorated_call`.
    pub(super) fn expand_decorated_call(&self) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            ..
        } = self;
        let Some(decorated_call) = &function.decorated_call else {
            return TokenStream::new();
        };
        let signature = &function.signature;
        let arguments = signature.params.iter().map(|param| {
            let (name, class) = (&param.name, param.get_class());
            match param.get_form() {
                _ if !param.is_dispatched => quote!(#name),
                DispatchForm::Reference if param.is_mut() => quote!(#public::ClassType::upcast_mut::<#class>(#public::AsClassMut::as_class_mut(#name))),
                DispatchForm::Reference => quote!(#public::ClassType::upcast_ref::<#class>(#public::AsClass::as_class(#name))),
                DispatchForm::Handle => quote!(#private::HandleRef::upcast::<#class>(#name)),
                DispatchForm::Key | DispatchForm::Owner => quote!(#name.upcast::<#class>()),
            }
        });
        let (lifetimes, output, params) = (
            signature.declare_lifetimes(),
            &function.result,
            self.expand_caller_params(),
        );
        let (forwarding_attribute, suffix) = (
            function.form.expand_forwarding_attribute(),
            function.form.expand_await(),
        );
        let asyncness = function.form.is_async.then(|| quote!(async));
        quote! {
            impl #ty {
                #[doc(hidden)]
                #[inline(always)]
                #forwarding_attribute
                pub #asyncness fn __call_decorated<#(#lifetimes),*>(#params) -> #output { #decorated_call(#(#arguments),*)#suffix }
            }
        }
    }

    pub(super) fn expand_next(&self) -> TokenStream {
        let Self {
            function,
            private,
            ty,
            ..
        } = self;
        let (lifetimes, output, params) = (
            function.signature.declare_lifetimes(),
            &function.signature.output,
            self.expand_caller_params(),
        );
        let (instances, let_instances, moved) = (
            make_local_ident("__instances"),
            self.expand_instances_binding(false),
            self.expand_moved_arguments(),
        );
        let call_link = self.expand_link_caller();
        // The next method's future must not outlive the chain.
        let self_lifetime = function.form.is_async.then(make_call_lifetime);
        quote! {
            #[repr(transparent)]
            pub struct __Next(#private::RawNext<#ty>);
            impl __Next {
                /// Calls the next method.
                #[inline(always)]
                #[track_caller]
                pub fn call<#(#lifetimes),*>(&#self_lifetime self, #params) -> #output {
                    #let_instances
                    // SAFETY: `link_for` returns a link that applies to the instances, and the
                    // argument types are the function's.
                    unsafe { #call_link(self.0.link_for(#instances), #instances, #moved) }
                }
            }
        }
    }

    /// The parameter that `bind` takes, if the function has `bind`.
    pub(super) fn find_bound_param(&self) -> Option<&Param> {
        let signature = &self.function.signature;
        if self.function.form.is_async {
            return None;
        }
        let [only] = Vec::from_iter(signature.iter_dispatched())[..] else {
            return None;
        };
        signature
            .lifetimes
            .contains(
                only.get_lifetime()
                    .filter(|_| only.get_form() == DispatchForm::Reference)?,
            )
            .then_some(only)
    }

    pub(super) fn expand_bound(&self) -> TokenStream {
        let Self {
            function,
            private,
            ty,
            receiver,
            ..
        } = self;
        let Some(instance) = self.find_bound_param() else {
            return TokenStream::new();
        };
        let (name, class, instance_lifetime, thin) = (
            &instance.name,
            instance.get_class(),
            instance.get_lifetime(),
            self.expand_erased_argument(instance),
        );
        let other_lifetimes = function
            .signature
            .lifetimes
            .iter()
            .filter(|&lifetime| Some(lifetime) != instance_lifetime);
        // A result may borrow from a shared instance for as long as that lives, but from an
        // exclusive one only until the next call.
        let (mutability, impl_lifetimes, call_lifetimes, self_param) = if instance.is_mut() {
            (
                quote!(mut),
                quote!('__instance),
                quote!(#instance_lifetime, #(#other_lifetimes),*),
                quote!(&#instance_lifetime mut self),
            )
        } else {
            (
                quote!(),
                quote!(#instance_lifetime),
                quote!(#(#other_lifetimes),*),
                quote!(&mut self),
            )
        };
        let params = function
            .signature
            .iter_ordinary()
            .map(|Param { name, ty, .. }| quote!(#name: #ty));
        let (output, moved) = (&function.signature.output, self.expand_moved_arguments());
        let bounds = (function.signature.bounds.iter())
            .map(|Outlives { longer, shorter }| quote!(#longer: #shorter));
        let pointer = make_local_ident("__thin");
        let argument_type = function.expand_argument_type(
            instance,
            &syn::parse_quote!(&'__instance #mutability #class),
        );
        quote! {
            pub struct __Bound<'__instance>(#private::RawBound<#ty, &'__instance #mutability #class>);
            // SAFETY: `RawBound` borrows an instance of the declared class for its lifetime, and
            // the argument types of `call` are the function's.
            impl<#impl_lifetimes> __Bound<#impl_lifetimes> {
                /// Calls the function on the bound instance.
                #[inline(always)]
                #[track_caller]
                pub fn call<#call_lifetimes>(#self_param, #(#params),*) -> #output where #(#bounds),* { unsafe { self.0.call(#moved) } }
                /// The bound instance.
                #[inline(always)]
                pub fn instance(&self) -> &#class { unsafe { self.0.instance().as_ref() } }
            }
            impl #ty {
                /// Binds the function to an instance, for calling it in a loop with no dispatch.
                #[inline]
                pub fn bind<'__instance>(#receiver #name: #argument_type) -> __Bound<'__instance> {
                    let #pointer = #thin;
                    // SAFETY: the pointer refers to an instance of the declared class, borrowed for
                    // `'__instance`.
                    __Bound(unsafe { #private::RawBound::new(#pointer) })
                }
            }
        }
    }
}
