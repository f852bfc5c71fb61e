//! Names for the symbols that keep registrations in a WebAssembly module.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::TokenStream;
use quote::quote;

/// Expands to a string that differs for each invocation in a program.
///
/// A source location is not unique, since one `macro_rules` invocation can declare many methods. The
/// compiler expands one crate in each process, in a fixed order, so a counter is reproducible.
pub(crate) fn generate() -> TokenStream {
    static NEXT_INDEX: AtomicUsize = AtomicUsize::new(0);
    let index = NEXT_INDEX.fetch_add(1, Ordering::Relaxed);
    let mut package = DefaultHasher::new();
    ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"]
        .map(env::var_os)
        .hash(&mut package);
    let prefix = format!("__fixed_class_{:x}_{index}_", package.finish());
    // The file distinguishes the crates of one package.
    quote!(::core::concat!(#prefix, ::core::file!()))
}
