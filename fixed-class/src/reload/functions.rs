//! Merges a plugin's generic functions and methods into the program's.
//!
//! A function is identified by its path, and is shared only by images whose signatures for it pass
//! the type compatibility check. If several images link a crate, each supplies its methods, and the
//! newest version runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;
use std::sync::Arc;

use super::{check_type_compatibility, describe_image, get_crate_name};
use crate::dispatch::{
    CompiledMethod, Function, Generic, GenericStatics, Method, MethodEntry, Qualifier, Signature,
};
use crate::support::image::Image;
use crate::support::registration::collect_entries;
use crate::support::signal::Callbacks;
use crate::typed::Compiled;
use crate::value::short_name;
use crate::{Error, ErrorKind};

/// Every generic function that is linked into this image.
pub(crate) fn get_linked_generics() -> &'static [GenericEntry] {
    collect_entries!(FC_0_1_GENERICS, GenericEntry)
}

#[allow(missing_docs)]
pub struct GenericEntry {
    key: u64,
    statics: fn() -> &'static GenericStatics,
}

impl GenericEntry {
    #[allow(missing_docs)]
    pub const fn new<G: Generic>() -> Self {
        Self {
            key: G::KEY,
            statics: G::statics,
        }
    }
}

type FunctionPath = (&'static str, &'static str);

/// For each function that plugins have, its statics in the latest version of each of them.
pub(crate) struct SharedFunctions(BTreeMap<FunctionPath, Vec<&'static GenericStatics>>);

impl SharedFunctions {
    pub(crate) const fn new() -> Self {
        Self(BTreeMap::new())
    }
}

pub(crate) struct PendingFunctions {
    image: Image,
    functions: Vec<PendingFunction>,
}

struct PendingFunction {
    statics: &'static GenericStatics,
    signature: Signature,
    methods: Vec<CompiledMethod>,
}

/// The validated changes that a load makes to generic functions.
pub(crate) struct MethodChanges {
    previous_image: Option<Image>,
    /// Each function of the new version, with the existing function that it merges into, if any.
    incoming: Vec<(PendingFunction, Option<&'static Function>)>,
    /// The functions that the previous version had and the new one does not.
    removed_functions: Vec<&'static Function>,
    /// The crates in which the new version has a function or a method.
    crates: BTreeSet<&'static str>,
}

impl Signature {
    fn get_path(&self) -> FunctionPath {
        (self.thunks.types.function, self.name)
    }

    fn get_image(&self) -> Image {
        self.thunks.types.image
    }

    /// The error describes how the signatures differ.
    fn check_compatible(&self, other: &Self) -> Result<(), String> {
        let [type_names, other_type_names] = [self, other].map(|signature| {
            let item = signature
                .combiner
                .as_ref()
                .map(|(_, thunks)| thunks.types.output);
            let types = &signature.thunks.types;
            [
                signature.classes,
                types.inputs,
                types.output,
                item.unwrap_or("()"),
            ]
        });
        if (self.shape, type_names) != (other.shape, other_type_names) {
            return Err("its signature has changed; undo that, or restart the host".to_owned());
        }
        let mut results = type_names
            .iter()
            .map(|name| check_type_compatibility(self.get_image(), other.get_image(), name));
        results.try_for_each(|result| {
            result.map_err(|mismatch| format!("in its signature, {mismatch}"))
        })
    }
}

impl PendingFunctions {
    pub(crate) fn new(image: Image, generics: &[GenericEntry], linked: &[MethodEntry]) -> Self {
        let mut methods = BTreeMap::<_, Vec<_>>::new();
        for method in linked.iter().map(MethodEntry::describe) {
            methods
                .entry(ptr::from_ref(method.statics))
                .or_default()
                .push(method);
        }
        let functions = generics.iter().map(|entry| {
            let statics = (entry.statics)();
            let signature = statics.describe();
            let linked = methods.remove(&ptr::from_ref(statics)).unwrap_or_default();
            let methods = signature.methods.iter().copied().chain(linked).collect();
            PendingFunction {
                statics,
                signature,
                methods,
            }
        });
        Self {
            image,
            functions: functions.collect(),
        }
    }

    /// The declared parameter classes of the functions, and the specializers of the methods.
    pub(crate) fn list_classes(&self) -> impl Iterator<Item = Compiled> {
        self.functions.iter().flat_map(|function| {
            let specializers = function
                .methods
                .iter()
                .flat_map(CompiledMethod::list_specializers);
            function
                .signature
                .declared
                .iter()
                .copied()
                .chain(specializers.map(|specializer| (specializer.class)()))
        })
    }

    /// The host's functions that have the same key as one of these. This registers classes, so only
    /// the loader's lock may be held.
    pub(crate) fn find_host_functions(&self) -> SharedFunctions {
        let keys =
            BTreeSet::from_iter(self.functions.iter().map(|function| function.signature.key));
        let mut host_functions = SharedFunctions::new();
        for entry in get_linked_generics()
            .iter()
            .filter(|entry| keys.contains(&entry.key))
        {
            let statics = (entry.statics)();
            host_functions
                .0
                .entry(statics.get_signature().get_path())
                .or_default()
                .push(statics);
        }
        host_functions
    }

    pub(crate) fn prepare(
        self,
        shared: &SharedFunctions,
        host_functions: SharedFunctions,
        previous_image: Option<Image>,
    ) -> Result<MethodChanges, Error> {
        let is_from_other_image = |user: &'static GenericStatics| {
            user.get_signature().get_image().get_plugin_name() != self.image.get_plugin_name()
        };
        let (mut incoming, mut paths, mut crates) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for function in self.functions {
            let (signature, path) = (&function.signature, function.signature.get_path());
            let create_error = |problem| {
                let message = format!("the generic function `{}` {problem}", signature.name);
                Error::new(ErrorKind::ChangedSignature, message)
            };
            let [host_statics, plugin_statics] = [&host_functions, shared]
                .map(|functions| functions.0.get(&path).map_or(&[][..], |users| users));
            if !paths.insert(path) || host_statics.len() > 1 {
                return Err(create_error(
                    "has the same path as another; rename one".to_owned(),
                ));
            }
            let mut existing = None;
            for user in host_statics.iter().chain(plugin_statics) {
                match signature.check_compatible(user.get_signature()) {
                    Ok(()) => existing = existing.or(Some(user.function())),
                    // The trait object that `Error::source` returns cannot be checked, so each image
                    // keeps its own function.
                    Err(_) if get_crate_name(signature.module) == env!("CARGO_CRATE_NAME") => {}
                    Err(problem) if is_from_other_image(user) => {
                        let user = describe_image(user.get_signature().get_image());
                        return Err(create_error(format!(
                            "is shared with {user}, and {problem}"
                        )));
                    }
                    // No other image uses the function, so create a new one. Old code keeps the old
                    // one.
                    Err(_) => {}
                }
            }
            let modules = function.methods.iter().map(|method| method.source.module);
            crates.extend(modules.chain([signature.module]).map(get_crate_name));
            incoming.push((function, existing));
        }
        let removed_functions = shared.0.iter().filter(|(path, _)| !paths.contains(path));
        let removed_functions = removed_functions.flat_map(|(_, users)| users);
        let removed_functions = removed_functions
            .filter(|user| Some(user.get_signature().get_image()) == previous_image);
        let removed_functions = removed_functions.map(|user| user.function()).collect();
        Ok(MethodChanges {
            previous_image,
            incoming,
            removed_functions,
            crates,
        })
    }
}

/// Methods of two images with equal identities are versions of the same method.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct MethodIdentity {
    qualifier: Qualifier,
    classes: Vec<&'static str>,
    /// The module and name of the method. A primary method has only its crate here, since a crate has
    /// at most one for the same specializers.
    location: [&'static str; 2],
    is_default: bool,
}

impl MethodIdentity {
    fn of(method: &CompiledMethod) -> Self {
        let (qualifier, source) = (method.get_qualifier(), method.source);
        Self {
            qualifier,
            classes: method
                .list_specializers()
                .filter_map(|specializer| Some(specializer.path?()))
                .collect(),
            location: match qualifier {
                Qualifier::Primary => [get_crate_name(source.module), ""],
                _ => [source.module, source.name],
            },
            is_default: method.is_default,
        }
    }

    fn format_method(&self, function: &str) -> String {
        let classes = short_name(&self.classes.join(", "));
        match self.qualifier {
            Qualifier::Primary => format!("{function}({classes})"),
            qualifier => format!("{qualifier} {function}({classes})"),
        }
    }
}

fn get_identity(method: &Method) -> Option<(MethodIdentity, Image)> {
    let identity = MethodIdentity::of(method.compiled.as_ref()?);
    Some((identity, method.statics.get_signature().get_image()))
}

impl MethodChanges {
    fn iter_functions(
        &self,
    ) -> impl Iterator<Item = (&'static str, Option<&'static Function>, &[CompiledMethod])> {
        let incoming = self.incoming.iter();
        let incoming = incoming
            .map(|(pending, existing)| (pending.signature.name, *existing, &pending.methods[..]));
        incoming.chain(
            self.removed_functions
                .iter()
                .map(|&function| (function.get_name(), Some(function), &[][..])),
        )
    }

    /// Returns a predicate for the methods in `current` that are retained alongside `new`.
    fn create_retain_filter(
        &self,
        current: &[(MethodIdentity, Image)],
        new: &[CompiledMethod],
    ) -> impl Fn(&(MethodIdentity, Image)) -> bool + use<> {
        let (previous_image, new) = (
            self.previous_image,
            BTreeSet::from_iter(new.iter().map(MethodIdentity::of)),
        );
        // A method deleted from a crate that the plugin still links is removed from every image.
        let deleted = current.iter().filter(|(identity, image)| {
            Some(*image) == previous_image
                && !new.contains(identity)
                && self.crates.contains(get_crate_name(identity.location[0]))
        });
        let deleted = BTreeSet::from_iter(deleted.map(|(identity, _)| identity.clone()));
        move |(identity, image)| Some(*image) != previous_image && !deleted.contains(identity)
    }

    /// The methods that are added, and those that are removed.
    pub(crate) fn describe(&self) -> (Vec<String>, Vec<String>) {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for (name, function, new) in self.iter_functions() {
            let current = function
                .map(|function| function.list_compiled_methods())
                .unwrap_or_default();
            let current = Vec::from_iter(current.iter().filter_map(|method| get_identity(method)));
            let is_retained = self.create_retain_filter(&current, new);
            let before = BTreeSet::from_iter(current.iter().map(|(identity, _)| identity.clone()));
            let retained = current
                .into_iter()
                .filter(is_retained)
                .map(|(identity, _)| identity);
            let after = BTreeSet::from_iter(retained.chain(new.iter().map(MethodIdentity::of)));
            let format_method = |identity: &MethodIdentity| {
                (!identity.is_default).then(|| identity.format_method(name))
            };
            added.extend(after.difference(&before).filter_map(format_method));
            removed.extend(before.difference(&after).filter_map(format_method));
        }
        added.sort();
        removed.sort();
        (added, removed)
    }

    /// The plugin's classes must already be registered.
    pub(crate) fn apply(mut self, shared: &mut SharedFunctions, callbacks: &mut Callbacks) {
        for users in shared.0.values_mut() {
            users.retain(|user| Some(user.get_signature().get_image()) != self.previous_image);
        }
        // Every function is attached before a method that could call one is installed.
        let mut changes = Vec::from_iter(
            self.removed_functions
                .iter()
                .map(|&function| (function, Vec::new())),
        );
        for (
            PendingFunction {
                statics,
                signature,
                methods,
            },
            existing,
        ) in std::mem::take(&mut self.incoming)
        {
            shared
                .0
                .entry(signature.get_path())
                .or_default()
                .push(statics);
            let function =
                existing.unwrap_or_else(|| Function::new(&signature, methods.iter().copied()));
            statics.attach(function, signature);
            changes.extend(existing.map(|function| (function, methods)));
        }
        shared.0.retain(|_, users| !users.is_empty());
        for (function, new) in changes {
            let mut methods = function.list_compiled_methods();
            let current = Vec::from_iter(methods.iter().filter_map(|method| get_identity(method)));
            let is_retained = self.create_retain_filter(&current, &new);
            let mut current = current.iter();
            methods.retain(|_| current.next().is_some_and(&is_retained));
            methods.extend(function.build_methods(new));

            let versions = Vec::from_iter(methods.iter().filter_map(|method| get_identity(method)));
            let mut newest = BTreeMap::new();
            for (identity, image) in &versions {
                let serial = newest.entry(identity).or_insert(0);
                *serial = image.get_serial_number().max(*serial);
            }
            let mut is_active = versions
                .iter()
                .map(|(identity, image)| newest[identity] == image.get_serial_number());
            let (active, shadowed): (Vec<Arc<Method>>, _) = methods
                .into_iter()
                .partition(|_| is_active.next() == Some(true));
            function.replace_compiled(active, shadowed, callbacks);
        }
    }
}
