//! The procedural macros of `fixed-class`, which re-exports and documents them.
//!
//! Each macro parses its input, validates it, and expands it to descriptions and thin
//! accessors. The algorithms live in `fixed-class`.

mod class;
mod editor;
mod fields;
mod generic;
mod make;
#[cfg(test)]
mod malformed;
mod match_class;
mod reload;
mod support;
mod symbol_name;
mod traits;

use editor::expand_with_invalid_bodies;
use proc_macro::TokenStream;

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn class(options: TokenStream, item: TokenStream) -> TokenStream {
    class::expand_attribute(options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(Configured, attributes(slot, fixed_index))]
pub fn configured(item: TokenStream) -> TokenStream {
    class::expand_configured(item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn erase(_options: TokenStream, _item: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[doc(hidden)]
#[proc_macro]
pub fn inherit(state: TokenStream) -> TokenStream {
    class::resume_expansion(state.into()).into()
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn fields(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_with_invalid_bodies(item.into(), |item| {
        fields::expand_attribute(options.into(), item)
    })
    .into()
}

#[doc(hidden)]
#[proc_macro]
pub fn lower_fields(state: TokenStream) -> TokenStream {
    fields::resume_lowering(state.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn make(input: TokenStream) -> TokenStream {
    make::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn match_class(input: TokenStream) -> TokenStream {
    match_class::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn rename_function(name: TokenStream, function: TokenStream) -> TokenStream {
    generic::rename_function(name.into(), function.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn generate_symbol_name(_input: TokenStream) -> TokenStream {
    symbol_name::generate().into()
}

macro_rules! function_attributes {
    ($($role:ident),*) => {$(
        #[allow(missing_docs)]
        #[proc_macro_attribute]
        pub fn $role(options: TokenStream, item: TokenStream) -> TokenStream {
            expand_with_invalid_bodies(item.into(), |item| generic::expand_attribute(stringify!($role), options.into(), item)).into()
        }
    )*};
}

function_attributes!(generic, method, before, after, around);

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn methods(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_with_invalid_bodies(item.into(), |item| {
        traits::expand_methods(options.into(), item)
    })
    .into()
}

#[allow(missing_docs)]
#[proc_macro]
pub fn sealed(items: TokenStream) -> TokenStream {
    expand_with_invalid_bodies(items.into(), generic::expand_sealed).into()
}

#[allow(missing_docs)]
#[proc_macro_derive(SlotType, attributes(slot))]
pub fn slot_type(item: TokenStream) -> TokenStream {
    reload::expand_slot_type(item.into()).into()
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn export(options: TokenStream, item: TokenStream) -> TokenStream {
    reload::expand_export(options.into(), item.into()).into()
}
