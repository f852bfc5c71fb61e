//! The one symbol that a plugin exports.

use super::exports::{Export, get_linked_exports};
use super::functions::{GenericEntry, get_linked_generics};
use super::host;
use super::runtime::Runtime;
use crate::dispatch::{MethodEntry, get_linked_methods};
use crate::support::image::Image;
use crate::support::registration::check_probe;
use crate::typed::{Compiled, get_linked_classes};
use crate::{Error, ErrorKind};

/// Makes this crate a plugin. Invoke it once, in a `cdylib`.
///
/// Every class, method, generic function and [`export`](crate::export) that is linked into the
/// library is added when it is [loaded](crate::reload::load()). The macro also makes the host's
/// allocator the plugin's global one.
///
/// A generic class is updated when the new code first uses it, unless it is a parent, a
/// specializer, or held in a slot. To have any other checked and updated by the load, list it.
///
/// ```
/// #[fixed_class::class]
/// pub struct Stack<T> { pub items: Vec<T> }
///
/// fixed_class::export_plugin!(Stack<u32>);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export_plugin {
    ($($class:ty),* $(,)?) => {
        const _: () = {
            #[global_allocator]
            static ALLOCATOR: $crate::__private::HostAllocator = $crate::__private::HostAllocator;

            #[unsafe(no_mangle)]
            static FIXED_CLASS_PLUGIN: $crate::__private::Entry = $crate::__private::Entry::new(
                ::core::module_path!(),
                ::core::cfg!(panic = "unwind"),
                $crate::__has_usual_field_order!(),
                &[$($crate::__private::Compiled::of::<$class>),*],
            );
        };
    };
}

/// Whether the compiler keeps equal fields in order in the calling crate, as it does unless
/// `-Zrandomize-layout` gives equal declarations different layouts.
#[doc(hidden)]
#[macro_export]
macro_rules! __has_usual_field_order {
    () => { $crate::__has_usual_field_order!(a b c d e f g h i j k l) };
    ($($field:ident)+) => {{
        #[allow(dead_code)]
        struct Probe { $($field: ::core::primitive::u8),+ }
        let offsets = [$(::core::mem::offset_of!(Probe, $field)),+];
        ::core::matches!(offsets, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])
    }};
}

const HAS_USUAL_FIELD_ORDER: bool = __has_usual_field_order!();

pub(super) const SYMBOL: &str = "FIXED_CLASS_PLUGIN";

/// The build configuration that a host and a plugin must share: one line for each of
/// `BUILD_PROPERTIES`.
///
/// It comes first in an [`Entry`], in every version of this crate, so that a host can read it
/// from the file before any of the plugin's code runs.
pub(super) type BuildInfo = [u8; 512];

const BUILD_PROPERTIES: [&str; 7] = [
    "compiler",
    "target",
    "version of fixed-class",
    "source of fixed-class",
    "features of fixed-class",
    "panic strategy",
    "layout of types",
];

const fn encode_build_info(unwinds: bool, has_usual_field_order: bool) -> BuildInfo {
    let lines: [&str; BUILD_PROPERTIES.len()] = [
        env!("FIXED_CLASS_COMPILER"),
        env!("FIXED_CLASS_TARGET"),
        env!("CARGO_PKG_VERSION"),
        env!("FIXED_CLASS_SOURCE"),
        if cfg!(feature = "serde") {
            "serde"
        } else {
            "no serde"
        },
        if unwinds { "unwind" } else { "abort" },
        if has_usual_field_order {
            "usual"
        } else {
            "-Zrandomize-layout"
        },
    ];
    let (mut text, mut offset, mut line) = ([b'\n'; size_of::<BuildInfo>()], 0, 0);
    while line < lines.len() {
        let bytes = lines[line].as_bytes();
        let (_, rest) = text.split_at_mut(offset);
        rest.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        (offset, line) = (offset + bytes.len() + 1, line + 1);
    }
    text
}

pub(super) fn check_build(plugin_info: &[u8]) -> Result<(), Error> {
    if !HAS_USUAL_FIELD_ORDER {
        let message = "the host was built with `-Zrandomize-layout`, so no plugin has its layouts";
        return Err(Error::new(ErrorKind::IncompatiblePlugin, message));
    }
    let host_info = const { encode_build_info(cfg!(panic = "unwind"), true) };
    let (host_info, plugin_info) = (
        String::from_utf8_lossy(&host_info),
        String::from_utf8_lossy(plugin_info),
    );
    let mut lines = BUILD_PROPERTIES
        .iter()
        .zip(host_info.lines().zip(plugin_info.lines()));
    match lines.find(|(_, (host_value, plugin_value))| host_value != plugin_value) {
        None => Ok(()),
        Some((property, (host_value, plugin_value))) => Err(Error::new(
            ErrorKind::IncompatiblePlugin,
            format!(
                "it differs from the host in the {property}: it has `{plugin_value}`, and the host has `{host_value}`; build both with the same one"
            ),
        )),
    }
}

#[repr(C)]
#[allow(missing_docs)]
pub struct Entry {
    build: BuildInfo,
    module: &'static str,
    instantiations: &'static [fn() -> Compiled],
    join: fn(&'static Runtime) -> Result<LinkedItems, &'static str>,
}

/// The items that the linker collected in one image.
pub(super) struct LinkedItems {
    pub(super) image: Image,
    pub(super) classes: &'static [fn() -> Compiled],
    pub(super) generics: &'static [GenericEntry],
    pub(super) methods: &'static [MethodEntry],
    pub(super) exports: &'static [Export],
}

impl Entry {
    #[allow(missing_docs)]
    pub const fn new(
        module: &'static str,
        unwinds: bool,
        has_usual_field_order: bool,
        instantiations: &'static [fn() -> Compiled],
    ) -> Self {
        Self {
            build: encode_build_info(unwinds, has_usual_field_order && HAS_USUAL_FIELD_ORDER),
            module,
            instantiations,
            join: |host| {
                if !host::join(host) {
                    return Err(
                        "it allocated memory while it was being opened, before it could share the host's allocator; move that work out of its static constructors",
                    );
                }
                check_probe()?;
                Ok(LinkedItems {
                    image: Image::get_current(),
                    classes: get_linked_classes(),
                    generics: get_linked_generics(),
                    methods: get_linked_methods(),
                    exports: get_linked_exports(),
                })
            },
        }
    }

    pub(super) fn get_crate_name(&self) -> &'static str {
        super::get_crate_name(self.module)
    }

    pub(super) fn get_instantiations(&self) -> &'static [fn() -> Compiled] {
        self.instantiations
    }

    pub(super) fn join(&self, host: &'static Runtime) -> Result<LinkedItems, Error> {
        (self.join)(host).map_err(|reason| Error::new(ErrorKind::IncompatiblePlugin, reason))
    }
}
