//! The type that puts a method's name into the symbols of its thunk and of its loop over a pool.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Expansion;
use super::impl_block::Block;
use crate::support::{Runtime, get_unraw_name};

impl Expansion {
    /// Returns a name such as `Circle_area__method` that is unique in this expansion.
    pub(super) fn make_symbol_name(
        &mut self,
        method: &Ident,
        block: Option<&Block>,
        role: &str,
    ) -> Ident {
        let prefix = block.map_or_else(String::new, |block| block.get_class_name() + "_");
        let name = format!("{prefix}{}__{role}", get_unraw_name(method));
        let use_count = self.symbol_counts.entry(name.clone()).or_default();
        *use_count += 1;
        match *use_count {
            1 => format_ident!("{name}"),
            count => format_ident!("{name}{count}"),
        }
    }
}

/// Declares `symbol` and implements `MethodSymbol` for it. `tracked_body` has the path and the
/// arguments of a `#[track_caller]` method.
pub fn expand_symbol(
    symbol: &Ident,
    is_leaf: bool,
    is_sealed: bool,
    tracked_body: Option<(&TokenStream, &[Ident])>,
    cfgs: &TokenStream,
    runtime: &Runtime,
) -> TokenStream {
    let private = runtime.get_private_path();
    // A sealed chain must be inlined to resolve its links. Elsewhere a large body stays in `run`, which has its name.
    let inline = if is_sealed {
        quote!(#[inline(always)])
    } else {
        quote!(#[inline])
    };
    let link = quote!(*const #private::Link);
    let run_all = is_leaf.then(|| {
        quote! {
            unsafe fn run_all<__F, __P, __Q, __T, __R>(__batch: #private::Batch<'_>)
            where __F: ::core::ops::FnOnce(#link, (#private::ThinRef,), __P, __Q, __T) -> __R {
                // SAFETY: the caller guarantees that `__F` is the thunk of the batch's target.
                unsafe { __batch.run_method(<Self as #private::MethodSymbol>::run::<__F, _, __P, __Q, __T, __R>) }
            }
        }
    });
    let call_body = tracked_body.map(|(path, arguments)| {
        quote! {
            const TRACKS_CALLER: ::core::primitive::bool = true;
            #[inline(always)]
            #[allow(unreachable_code)]
            unsafe fn call_body<__A, __R>(__arguments: __A) -> __R {
                // SAFETY: the caller guarantees that `__A` and `__R` are the body's types, which the
                // compiler infers here.
                let (#(#arguments,)*) = unsafe { #private::cast_same_type(__arguments) };
                // In a tuple, a result of type `!` is not coerced.
                let __result = (#path(#(#arguments),*),);
                unsafe { #private::cast_same_type::<_, (__R,)>(__result).0 }
            }
        }
    });
    quote! {
        #cfgs
        struct #symbol {}
        // SAFETY: `run` only calls `__F`, `run_all` only passes `run` to `run_method`, and `call_body`
        // only calls the body that this symbol is registered with.
        #cfgs
        unsafe impl #private::MethodSymbol for #symbol {
            #inline
            unsafe fn run<__F, __D, __P, __Q, __T, __R>(__link: #link, __d: __D, __p: __P, __q: __Q, __t: __T) -> __R
            where __F: ::core::ops::FnOnce(#link, __D, __P, __Q, __T) -> __R {
                // SAFETY: the caller guarantees that `__F` is a zero-sized `Copy` closure.
                (const { unsafe { ::core::mem::zeroed::<__F>() } })(__link, __d, __p, __q, __t)
            }
            #run_all
            #call_body
        }
    }
}
