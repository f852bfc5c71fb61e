//! Macros for plugins: type structure metadata and exported functions.

mod export;
mod slot_type;

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, Type};

pub use export::expand_export;
pub use slot_type::expand_slot_type;

use crate::support::make_local_ident;

/// Without the feature, nothing is emitted for plugins.
pub const IS_ENABLED: bool = cfg!(feature = "reload");

/// The runtime registers these types itself.
const BUILT_IN: [&str; 17] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "str",
];

/// Returns a closure that registers the traits and structure of `types` and their type arguments.
///
/// Generic code cannot detect whether a type is `Clone` or a container, so each is probed here,
/// where it is concrete.
pub fn expand_type_registration<'a>(
    private: &impl ToTokens,
    types: impl IntoIterator<Item = &'a Type>,
) -> Option<TokenStream> {
    if !IS_ENABLED {
        return None;
    }
    let (mut pending, mut seen) = (Vec::from_iter(types), HashSet::new());
    let (types, mut probes) = (make_local_ident("types"), TokenStream::new());
    while let Some(ty) = pending.pop() {
        let (needs_probe, inner) = split_type(ty);
        pending.extend(inner);
        if needs_probe && seen.insert(ty.to_token_stream().to_string()) {
            probes.extend(quote! {
                #private::TraitProbe::<#ty>::structure(#types);
                #private::TraitProbe::<#ty>::contents(#types);
                #private::TraitProbe::<#ty>::cloner(#types);
                #private::TraitProbe::<#ty>::default_supplier(#types);
            });
        }
    }
    (!probes.is_empty()).then(|| {
        quote!(|#types| {
            #[allow(unused_imports)]
            use #private::TraitProbeFallback as _;
            #probes
        })
    })
}

/// Returns whether `ty` itself needs a probe, and the types that it contains.
fn split_type(ty: &Type) -> (bool, Vec<&Type>) {
    match ty {
        Type::Group(group) => (false, vec![&group.elem]),
        Type::Paren(paren) => (false, vec![&paren.elem]),
        Type::Slice(slice) => (false, vec![&slice.elem]),
        Type::Array(array) => (true, vec![&array.elem]),
        Type::Tuple(tuple) => (true, tuple.elems.iter().collect()),
        Type::Path(path) if BUILT_IN.iter().any(|name| path.path.is_ident(name)) => (false, vec![]),
        Type::Path(path) => match path.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(arguments)) => {
                let types = arguments.args.iter().filter_map(|argument| match argument {
                    GenericArgument::Type(ty) if !may_be_constant(ty) => Some(ty),
                    _ => None,
                });
                (true, types.collect())
            }
            _ => (true, vec![]),
        },
        Type::Reference(_) | Type::Macro(_) => (true, vec![]),
        _ => (false, vec![]),
    }
}

/// In `ArrayVec<u8, CAPACITY>`, only the upper case distinguishes the constant from a type.
fn may_be_constant(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => may_be_constant(&group.elem),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            last.arguments.is_none() && !last.ident.to_string().contains(char::is_lowercase)
        }),
        other => matches!(other, Type::Macro(_)),
    }
}
