//! Validation that needs no type information. Indices and sizes are checked in constant
//! evaluation, by the code that places the slots.
//!
//! Where possible, a check also repairs the `Class`, so that it still expands and each invalid
//! input produces one error.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use quote::format_ident;
use syn::{Data, DeriveInput, Fields};

use super::ast::{Class, DefaultOverride};
use super::expand::get_constructor_names;
use crate::support::{Errors, get_unraw_name, suggest_name};

/// The runtime enforces the same two limits.
const MAX_ANCESTORS: usize = 100;
const MAX_SLOTS: usize = 4096;

const BUILT_IN_ATTRIBUTES: [&str; 9] = [
    "allow",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "must_use",
    "non_exhaustive",
    "warn",
];

pub fn validate_shape(input: &DeriveInput, errors: &mut Errors) {
    match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => {
            errors.push_spanned(
                &data.fields,
                "the slots of a class must be named; write `struct Name { slot: Type }`",
            );
        }
        Data::Struct(data) => {
            let names = data.fields.iter().flat_map(|field| &field.ident);
            for name in names.filter(|name| *name == "_") {
                errors.push_spanned(name, "a slot needs a name");
            }
        }
        Data::Enum(data) => errors.push_spanned(
            data.enum_token,
            "a class must be a struct; make each variant a subclass, or keep the enum in a slot",
        ),
        Data::Union(data) => errors.push_spanned(
            data.union_token,
            "a class must be a struct; keep the union in a slot",
        ),
    }
    for lifetime in input.generics.lifetimes() {
        errors.push_spanned(lifetime, "a class cannot have a lifetime parameter, as its slots are `'static`; own the data, or share it in an `Arc`");
    }
}

pub fn validate_class(class: &mut Class, errors: &mut Errors) {
    validate_attributes(class, errors);
    validate_parents(class, errors);
    validate_limits(class, errors);
    resolve_clone_function(class, errors);
    validate_slot_options(class, errors);
    validate_slot_names(class, errors);
    validate_accessor_names(class, errors);
    resolve_default_overrides(class, errors);
    validate_derives(class, errors);
    super::implements::validate_traits(class, errors);
}

fn validate_attributes(class: &mut Class, errors: &mut Errors) {
    for repr in class
        .attrs
        .extract_if(.., |attr| attr.path().is_ident("repr"))
    {
        errors.push_spanned(repr, "a class has its own layout; remove `repr`, and fix the slot indices with `#[class(fixed = append)]`");
    }
    if class.has_unsupported_derive {
        let slot_attrs = class.slots.iter_mut().map(|slot| &mut slot.attrs);
        for attrs in slot_attrs.chain([&mut class.attrs]) {
            attrs.retain(|attr| {
                BUILT_IN_ATTRIBUTES
                    .iter()
                    .any(|name| attr.path().is_ident(name))
            });
        }
    }
    // An attribute macro could swap the opaque struct for another, which unsafe code would trust.
    for attr in take(&mut class.attrs) {
        let first = attr
            .path()
            .segments
            .first()
            .map(|segment| get_unraw_name(&segment.ident));
        let is_one_of = |names: &[&str]| first.as_deref().is_some_and(|name| names.contains(&name));
        if attr.path().get_ident().is_some() && is_one_of(&BUILT_IN_ATTRIBUTES) {
            class.attrs.push(attr);
        } else if !is_one_of(&["cfg", "clippy", "rust_analyzer", "rustfmt"]) {
            errors.push_spanned(attr, "below `#[class]`, this attribute would see an opaque struct and not the slots; move it above");
        }
    }
    if let (Some(_), Some(is_final)) = (&class.options.is_abstract, &class.options.is_final) {
        errors.push_spanned(
            is_final,
            "a class that is both `abstract` and `final` could have no instances; remove one",
        );
    }
}

fn validate_parents(class: &Class, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for parent in &class.parents {
        let name = parent
            .hierarchy
            .classes
            .last()
            .map_or("", |parent| &parent.name);
        if !seen.insert(parent.hierarchy.precedence.first()) {
            return errors.push_spanned(
                &parent.path,
                format!("`{name}` is already a parent; list it once"),
            );
        }
        if parent.hierarchy.is_final {
            errors.push_spanned(
                &parent.path,
                format!("`{name}` is final; remove `final` from it, or keep it in a slot"),
            );
        }
        if class.is_pub() && !parent.hierarchy.is_pub {
            errors.push_spanned(&parent.path, format!("the parents of a `pub` class must be `pub`; make `{name}` `pub`, in a private module if necessary"));
        }
        if class.is_local() && !parent.hierarchy.is_local {
            errors.push_spanned(&parent.path, format!("the ancestors of a local class must be local, but `{name}` is not; mark the roots of its hierarchy `#[class(local)]`"));
        }
    }
    if let (None, Some(last)) = (&class.precedence, class.parents.last()) {
        let message = "these parents have no consistent (C3) order; list each class before its own parents, and shared ancestors in the same order everywhere";
        errors.push_spanned(&last.path, message);
    }
}

fn validate_limits(class: &mut Class, errors: &mut Errors) {
    if class.ancestors.len() > MAX_ANCESTORS {
        errors.push_spanned(
            &class.ident,
            format!("a class has at most {MAX_ANCESTORS} ancestors; keep some of them in slots"),
        );
    }
    if class.count_slots() > MAX_SLOTS {
        errors.push_spanned(&class.ident, format!("a class has at most {MAX_SLOTS} slots, with the inherited ones; group some in a struct or an array"));
        class.slots.clear();
    }
}

/// A `clone` function implements `Clone` for the class's own slots and for all inherited ones.
fn resolve_clone_function(class: &mut Class, errors: &mut Errors) {
    let Some(function) = &class.options.clone else {
        return;
    };
    if class.derives.contains("Clone") {
        errors.push_spanned(
            class.find_derive_token("Clone"),
            "`#[class(clone = ..)]` already implements `Clone`; remove this derive or that option",
        );
    }
    if class.is_abstract() {
        errors.push_spanned(function, "an abstract class has no instance for its `clone` function to return; move the option to the subclasses, or derive `Clone` and use `#[slot(clone = function)]`");
    }
    for slot_function in class
        .slots
        .iter_mut()
        .filter_map(|slot| slot.options.clone.take())
    {
        errors.push_spanned(
            slot_function,
            "the function in `#[class(clone = ..)]` clones every slot; call this one from there",
        );
    }
    class.derives.insert("Clone");
    for ancestor in &mut class.ancestors {
        ancestor.class.derives.insert("Clone");
    }
}

fn validate_slot_options(class: &mut Class, errors: &mut Errors) {
    let (is_generic, all_fixed) = (class.is_generic(), class.options.auto_fix.is_some());
    let (mut wrappers, derives_clone) = (HashSet::new(), class.derives.contains("Clone"));
    for slot in &mut class.slots {
        let (is_fixed, is_pub, options) = (
            all_fixed || slot.fixed_index.is_some(),
            slot.is_pub(),
            &mut slot.options,
        );
        if let Some(access_frequency) = options.access_frequency.take_if(|_| is_fixed) {
            errors.push_spanned(
                access_frequency,
                "`hot` and `cold` order the unfixed slots; choose this slot's index instead",
            );
        }
        if let Some(write) = options
            .write
            .take_if(|write| !is_pub && matches!(write, syn::Visibility::Public(_)))
        {
            errors.push_spanned(
                write,
                "writing cannot be more visible than reading; make the slot `pub`",
            );
        }
        for wrapper in [&mut options.reader, &mut options.writer] {
            if let Some(wrapper) = wrapper.take_if(|_| is_generic) {
                errors.push_spanned(wrapper, "a generic function has no type parameters, so a generic class's slot has no reader or writer; move the slot to a parent");
            }
            if let Some(wrapper) = wrapper.take_if(|name| !wrappers.insert(get_unraw_name(name))) {
                errors.push_spanned(
                    wrapper,
                    "duplicate reader or writer name; each one declares a separate generic function, so rename this one",
                );
            }
        }
        if let Some(clone) = options.clone.take_if(|_| !derives_clone) {
            errors.push_spanned(
                clone,
                "`clone` is used only by the derive; add `#[derive(Clone)]` below `#[class]`",
            );
        }
        if let Some(migrate) = options.migrate.take_if(|_| is_fixed) {
            errors.push_spanned(
                migrate,
                "a fixed slot never changes, so it cannot be migrated; add an unfixed slot instead",
            );
        }
        if let Some(reset) = options
            .reset
            .take_if(|_| is_fixed || options.default.is_none())
        {
            errors.push_spanned(reset, "`reset` requires an unfixed slot with a default; add `default`, and remove any index");
        }
    }
}

fn validate_slot_names(class: &mut Class, errors: &mut Errors) {
    let mut reachable = HashMap::new();
    for (ancestor, _, slot) in class
        .iter_inherited_slots()
        .filter(|(_, _, slot)| slot.is_reachable)
    {
        let (name, owner) = (slot.get_name(), &ancestor.class.name);
        if let Some(first) = reachable.insert(name.to_owned(), owner.clone()) {
            let message = format!(
                "`{first}::{name}` and `{owner}::{name}` are both public slots; rename one, or move it to a shared parent"
            );
            errors.push_spanned(&class.parents[ancestor.parent_indices[0]].path, message);
        }
    }
    let (class_name, mut declared) = (class.get_name(), HashSet::new());
    class.slots.retain(|slot| {
        let name = slot.get_name();
        if !declared.insert(name.clone()) {
            errors.push_spanned(&slot.ident, format!("slot `{name}` is declared twice; rename one"));
            return false;
        }
        if let Some(owner) = reachable.get(&name).filter(|_| slot.is_reachable()) {
            let message = format!(
                "`{owner}::{name}` and `{class_name}::{name}` are both public slots; rename one, or to change the default write `#[class(defaults({name} = ..))]`"
            );
            errors.push_spanned(&slot.ident, message);
        }
        true
    });
}

fn validate_accessor_names(class: &mut Class, errors: &mut Errors) {
    let mut used_names: HashMap<String, String> = HashMap::new();
    for name in ["slots", "slots_mut", "into_slots"] {
        used_names.insert(name.to_owned(), "every class".to_owned());
    }
    for (option, names) in get_constructor_names(class) {
        for name in names {
            if let Some(other) = used_names.insert(
                get_unraw_name(&name),
                format!("a constructor (`#[class({option} = other_name)]` renames that)"),
            ) {
                errors.push_spanned(
                    &name,
                    format!("the method `{name}` belongs to {other}; choose another name"),
                );
            }
        }
    }
    for (position, slot) in class.slots.iter_mut().enumerate() {
        let name = get_unraw_name(slot.get_accessor());
        let methods = [name.clone(), format!("{name}_mut"), format!("set_{name}")];
        if let Some((method, owner)) = methods
            .iter()
            .find_map(|method| used_names.get_key_value(method))
        {
            let message = format!(
                "the method `{method}` belongs to {owner}; rename this slot's accessors with `#[slot(accessor = other_name)]`"
            );
            errors.push_spanned(slot.get_accessor(), message);
            slot.options.accessor = Some(format_ident!("__clash_{position}"));
        } else {
            used_names
                .extend(methods.map(|method| (method, format!("slot `{}`", slot.get_name()))));
        }
    }
}

fn resolve_default_overrides(class: &mut Class, errors: &mut Errors) {
    for (ident, default) in take(&mut class.options.defaults) {
        let name = get_unraw_name(&ident);
        let found = class
            .ancestors
            .iter()
            .enumerate()
            .find_map(|(ancestor, resolved)| {
                let slot = resolved.class.slots.iter().position(|slot| {
                    slot.get_name() == name && slot.is_pub && !slot.is_read_only
                })?;
                Some((ancestor, slot))
            });
        match found {
            Some(found)
                if class
                    .overrides
                    .iter()
                    .any(|earlier| (earlier.ancestor, earlier.slot) == found) =>
            {
                errors.push_spanned(ident, "duplicate default for this slot; remove one");
            }
            Some((ancestor, slot)) => {
                class.ancestors[ancestor].class.slots[slot].has_default = true;
                class.overrides.push(DefaultOverride {
                    ancestor,
                    slot,
                    default,
                });
            }
            None => {
                let known_names = class
                    .iter_inherited_slots()
                    .filter(|(_, _, slot)| slot.is_pub && !slot.is_read_only);
                let known_names: Vec<_> = known_names.map(|(_, _, slot)| slot.get_name()).collect();
                let suggestion = if known_names.is_empty() {
                    "an own slot takes `#[slot(default = ..)]`".to_owned()
                } else {
                    suggest_name(&name, &known_names)
                };
                errors.push_spanned(
                    ident,
                    format!("no ancestor has a public, writable slot `{name}`; {suggestion}"),
                );
            }
        }
    }
}

fn validate_derives(class: &mut Class, errors: &mut Errors) {
    let mut required = class.derives;
    for parent in &class.parents {
        let Some(direct) = parent.hierarchy.classes.last() else {
            continue;
        };
        let missing_derives: Vec<_> = direct.derives.subtract(required).iter_names().collect();
        if !missing_derives.is_empty() {
            let (list, name) = (missing_derives.join(", "), &direct.name);
            errors.push_spanned(&parent.path, format!("a subclass must derive every trait that its parent `{name}` derives; add `#[derive({list})]` below `#[class]`"));
        }
        missing_derives
            .into_iter()
            .for_each(|name| required.insert(name));
    }
    for derive in class.derives.iter_names() {
        let inaccessible_slot = class.iter_inherited_slots().find(|(ancestor, _, slot)| {
            // Deserialization would set a slot that no constructor can set.
            let bypasses_read_only =
                derive == "Deserialize" && slot.is_read_only && slot.has_default;
            let is_known = (slot.is_pub && !bypasses_read_only)
                || ancestor.class.derives.contains(derive)
                || (derive == "Default" && slot.has_default);
            !is_known
        });
        if let Some((ancestor, _, slot)) = inaccessible_slot {
            let (owner, name) = (&ancestor.class.name, slot.get_name());
            let kind = if slot.is_pub { "read-only" } else { "private" };
            let message = format!(
                "cannot derive `{derive}` over the {kind} slot `{owner}::{name}`; derive it on `{owner}` too"
            );
            errors.push_spanned(class.find_derive_token(derive), message);
        }
    }
}
