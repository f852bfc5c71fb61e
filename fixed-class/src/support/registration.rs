//! Collects the classes, methods and other entries that are linked into an image.
//!
//! Invariant: `register!` and `collect_entries!` use the same element type for each section. The
//! section names contain the crate's version, and `check_probe` rejects a second copy of one version.
//! Mach-O limits a name to 16 bytes.

pub use fixed_class_registration::submit;

/// Adds an entry to this image. On every target but WebAssembly, no code runs at start-up.
#[doc(hidden)]
#[macro_export]
macro_rules! __fixed_class_register {
    (class, $value:expr) => {
        $crate::__private::register!(unsafe FC_0_1_CLASSES, fn() -> $crate::__private::Compiled, $value);
    };
    (method, $value:expr) => {
        $crate::__private::register!(unsafe FC_0_1_METHODS, $crate::__private::MethodEntry, $value);
    };
    (generic, $value:expr) => {
        $crate::__private::register!(unsafe FC_0_1_GENERICS, $crate::__private::GenericEntry, $value);
    };
    (export, $value:expr) => {
        $crate::__private::register!(unsafe FC_0_1_EXPORTS, $crate::__private::Export, $value);
    };
    (slot_type, $value:expr) => {
        $crate::__private::register!(unsafe FC_0_1_TYPES, fn(&mut $crate::__private::Types), $value);
    };
    (unsafe $section:ident, $type:ty, $value:expr) => {
        $crate::__private::submit!(unsafe $section, $type, $crate::__private::generate_symbol_name!(), $value, $);
    };
}

/// Declares `$section` and evaluates to its entries, without `check_probe`.
macro_rules! read_section {
    ($section:ident, $type:ty) => {{
        use fixed_class_registration::link_section::{self, TypedSection};
        link_section::declarative::section! {
            #[section(unsafe, type = typed, name = $section)]
            static SECTION: TypedSection<$type>;
        }
        SECTION.const_deref().as_slice()
    }};
}

/// Evaluates to this image's entries in `$section`, as a `&'static [$type]`. Invoke it once for each
/// section.
macro_rules! collect_entries {
    ($section:ident, $type:ty) => {{
        $crate::support::registration::assert_complete();
        $crate::support::registration::read_section!($section, $type)
    }};
}

pub(crate) use collect_entries;
pub(crate) use read_section;

/// Returns the reason if this image's sections are incomplete or have another crate's entries.
pub(crate) fn check_probe() -> Result<(), &'static str> {
    match read_section!(FC_0_1_PROBE, usize).len() {
        1 => Ok(()),
        0 if cfg!(target_family = "wasm") => Err(
            "fixed-class cannot find its classes and methods, because the module's constructors \
             have not run; call `_initialize` or `__wasm_call_ctors` after instantiating it",
        ),
        0 => Err(
            "the linker discarded the registrations of fixed-class, so classes and methods would be \
             missing; link a static library with `--whole-archive`, `-force_load` or \
             `/WHOLEARCHIVE`, and keep the sections that have `FC_0_1_` in their names",
        ),
        _ => Err(
            "two copies of one version of fixed-class are linked, and their registrations are mixed; \
             `cargo tree --duplicates` shows them",
        ),
    }
}

pub(crate) fn assert_complete() {
    if let Err(reason) = check_probe() {
        panic!("{reason}");
    }
}
