//! The fallback expansion of an invalid generic function.

use proc_macro2::TokenStream;
use quote::quote;

use super::FnItem;
use super::impl_block::Block;
use super::method::Target;

/// Reports the error from within a type. The compiler suppresses further errors about that type,
/// so the function's methods and calls cause no cascading errors.
pub fn expand_fallback(error: &syn::Error, item: &FnItem, block: Option<&Block>) -> TokenStream {
    let (error, cfgs) = (error.to_compile_error(), item.collect_cfgs());
    let FnItem { vis, sig, .. } = item;
    let name = &sig.ident;
    let error_type = quote!(<[(); { #error }] as ::core::iter::IntoIterator>::IntoIter);
    let Some(Block {
        runtime,
        class,
        owner,
        ..
    }) = block
    else {
        // Within an `impl` that lacks `#[methods]`, a type alias would be a second error.
        if sig.receiver().is_some() {
            return quote!(#error #[allow(warnings)] #vis #sig { loop {} });
        }
        return quote! {
            #cfgs #[allow(warnings)] #vis type #name = #error_type;
            #cfgs #[allow(warnings)] #vis const #name: #name = ::core::unreachable!();
        };
    };
    // A group's type and trait may not exist.
    if quote!(#class).to_string() != quote!(#owner).to_string() {
        return error;
    }
    let (private, constant, hash) = (
        runtime.get_private_path(),
        Target::make_constant_name(name),
        Target::hash_name(name),
    );
    let params = sig.inputs.iter().map(|input| match input {
        syn::FnArg::Receiver(_) => quote!(&self),
        syn::FnArg::Typed(_) => quote!(_: __Invalid),
    });
    quote! {
        #cfgs
        #[allow(warnings)]
        const _: () = {
            type __Invalid = #error_type;
            impl #private::HasGeneric<#hash> for #class { type Function = __Invalid; }
            impl #class {
                #vis const #constant: __Invalid = ::core::unreachable!();
                #vis fn #name(#(#params),*) -> __Invalid { loop {} }
            }
        };
    }
}
