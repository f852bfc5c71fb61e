//! `call_all`, which runs a function on the instances of a pool.

use proc_macro2::TokenStream;
use quote::quote;

use super::Expander;
use super::forwarding::Duplication;
use crate::generic::signature::Param;
use crate::support::make_local_ident;

impl Expander<'_> {
    /// The parameter that takes a pool's instances, if the function has `call_all`. Each instance
    /// goes to one call, so only the other arguments have to be forwarded repeatedly.
    pub(super) fn find_pooled_param(&self) -> Option<&Param> {
        let mut escaping = self.function.signature.iter_escaping_borrows(true);
        self.find_bound_param()
            .filter(|_| escaping.all(|param| param.is_dispatched))
    }

    pub(super) fn expand_call_all(&self) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            receiver,
            ..
        } = self;
        let signature = &function.signature;
        let Some(instance) = self.find_pooled_param() else {
            return TokenStream::new();
        };
        let (name, class, instance_lifetime) = (
            &instance.name,
            instance.get_class(),
            instance.get_lifetime(),
        );
        let (values, borrow) = if instance.is_mut() {
            (quote!(ValuesMut), quote!(exclusive))
        } else {
            (quote!(Values), quote!(shared))
        };
        let (lifetimes, output) = (signature.declare_lifetimes(), &signature.output);
        let params = self.expand_params_with(|_| {
            quote!(#public::pool::#values<#instance_lifetime, impl #public::IsA<#class> + ?::core::marker::Sized>)
        });
        let repeated = self.expand_forwarding_bounds(Duplication::Copy);
        let forwarded =
            self.expand_ordinary_params(|param| self.forward_argument(param, Duplication::Copy));
        let ordinary = signature.iter_ordinary().map(|param| &param.ty);
        let forwarded_to_each = signature
            .iter_ordinary()
            .map(|param| self.forward_argument(param, Duplication::Copy));
        let element = make_local_ident("__each");
        quote! {
            fn __one_call<#(#lifetimes),*>(_: &#instance_lifetime (), #(_: #ordinary),*) -> #output { ::core::unreachable!() }
            impl #ty {
                /// Calls the function on each instance of a pool, and gives the results in order.
                /// It dispatches once for each class.
                #[inline]
                #[track_caller]
                pub fn call_all<#(#lifetimes),*>(#receiver #params) -> #private::Vec<#output> where #repeated {
                    // Never runs. The compiler checks that no reborrow outlives its call.
                    if false {
                        return ::core::iter::Iterator::collect(::core::iter::Iterator::map(
                            ::core::iter::empty(),
                            |#element| __one_call(#element, #(#forwarded_to_each),*),
                        ));
                    }
                    let #name = #private::PoolCursor::#borrow(#name);
                    // SAFETY: the types are the function's, and the pool holds instances of its
                    // declared class. Each argument is `Copy` or, by the check above, a reference
                    // that no call retains.
                    unsafe { #private::call_all::<#ty, _, _, _, _>(#name, #(#forwarded),*) }
                }
            }
        }
    }
}
