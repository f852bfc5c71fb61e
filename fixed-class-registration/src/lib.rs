//! Places entries in linker sections, for `fixed-class`. It has no public API.
//!
//! This is a separate crate because of the probe at the end of this file. The crate has no function,
//! so nothing refers to its object file. A linker that would discard a method in an unreferenced
//! module therefore discards the probe, which `fixed-class` detects.
#![no_std]

#[doc(hidden)]
pub use link_section;

/// Adds `$value` to `$section`, and prevents the linker from discarding it.
///
/// `$symbol` expands to a string that is unique in the program. `$d` is the token `$`.
///
/// # Safety
/// `$type` must be the element type that `$section` is declared with.
#[doc(hidden)]
#[macro_export]
macro_rules! submit {
    (unsafe $section:ident, $type:ty, $symbol:expr, $value:expr, $d:tt) => {
        const _: () = {
            // `link-section` invokes these without a path, where the user may have shadowed them.
            macro_rules! concat { ($d($d input:tt)*) => { ::core::concat!($d($d input)*) } }
            macro_rules! stringify { ($d($d input:tt)*) => { ::core::stringify!($d($d input)*) } }
            $crate::place! { $section, $type, $symbol, $value }
        };
    };
}

/// `#[used]`, which `link-section` applies, is sufficient for most linkers.
#[doc(hidden)]
#[macro_export]
#[cfg(not(any(target_family = "wasm", all(windows, target_env = "gnu"))))]
macro_rules! place {
    ($section:ident, $type:ty, $symbol:expr, $value:expr) => {
        $crate::link_section::declarative::in_section! {
            #[in_section(unsafe, type = typed, name = $section)]
            static __ENTRY: $type = $value;
        }
    };
}

/// GNU ld ignores `#[used]` in a PE file, but its linker script keeps `.xdata*` and whatever that
/// refers to. Windows reads `.xdata` only at the addresses in `.pdata`, so it never reads the anchor.
#[doc(hidden)]
#[macro_export]
#[cfg(all(windows, target_env = "gnu"))]
macro_rules! place {
    ($section:ident, $type:ty, $symbol:expr, $value:expr) => {
        $crate::link_section::declarative::in_section! {
            #[in_section(unsafe, type = typed, name = $section)]
            static __ENTRY: $type = $value;
        }
        #[used]
        #[unsafe(link_section = ".xdata$fixed_class")]
        static __ANCHOR: &$type = &__ENTRY;
    };
}

/// WebAssembly has no sections for pointers, so `link-section` copies constants in constructors.
/// `wasm-ld` loads an object file only if one of its symbols is referenced or exported.
#[doc(hidden)]
#[macro_export]
#[cfg(target_family = "wasm")]
macro_rules! place {
    ($section:ident, $type:ty, $symbol:expr, $value:expr) => {
        $crate::link_section::declarative::in_section! {
            #[in_section(unsafe, type = typed, name = $section)]
            const _: $type = $value;
        }
        #[unsafe(export_name = $symbol)]
        static __ANCHOR: () = ();
    };
}

submit!(unsafe FC_0_1_PROBE, usize, "__fixed_class_0_1_probe", 1, $);
