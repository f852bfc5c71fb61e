//! The properties of a signature that a method must share with its generic function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::FnItem;
use super::attributes::find_attribute;
use super::bounds::has_early_bound_lifetime;
use super::lifetimes::strip_groups;
use super::signature::get_input_type;

#[derive(Clone, Copy)]
pub struct Form {
    /// Whether the first parameter is `&mut`, if it is written as a reference.
    is_receiver_mutable: Option<bool>,
    pub is_async: bool,
    /// False for an `async fn`, whose methods are always called with the function's bounds.
    pub has_bounds: bool,
    pub tracks_caller: bool,
}

impl Form {
    pub fn new(item: &FnItem) -> Self {
        let is_async = item.sig.asyncness.is_some();
        let receiver = item.sig.inputs.first().map(get_input_type);
        Self {
            is_receiver_mutable: match receiver.as_ref().map(strip_groups) {
                Some(Type::Reference(reference)) => Some(reference.mutability.is_some()),
                _ => None,
            },
            is_async,
            has_bounds: !is_async && has_early_bound_lifetime(&item.sig),
            // On an `async fn` the attribute has no effect, and the compiler warns about it.
            tracks_caller: !is_async && find_attribute(&item.attrs, "track_caller").is_some(),
        }
    }

    /// Whether a method is called through a closure whose first parameter, the *witness*, has a type
    /// that implies the function's lifetime bounds. A `for<..>` cannot state them.
    pub fn has_witness(self) -> bool {
        self.has_bounds || self.is_async
    }

    /// `.await`, if a call needs it.
    pub fn expand_await(self) -> Option<TokenStream> {
        self.is_async.then(|| quote!(.await))
    }

    /// The attribute of a generated function that forwards a call, so that a panic has the caller's location.
    pub fn expand_forwarding_attribute(self) -> TokenStream {
        match self.is_async {
            true => quote!(#[allow(async_fn_in_trait, clippy::future_not_send)]),
            false => quote!(#[track_caller]),
        }
    }

    /// The const arguments of the runtime's `Form`.
    pub fn expand_arguments(self) -> TokenStream {
        let borrow = match self.is_receiver_mutable {
            Some(true) => 'm',
            Some(false) => '&',
            None => '_',
        };
        let Self {
            is_async,
            has_bounds,
            tracks_caller,
            ..
        } = self;
        quote!(#borrow, #is_async, #has_bounds, #tracks_caller)
    }
}
