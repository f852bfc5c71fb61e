//! A class, with its ancestors merged.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Expr, Field, Generics, Path, Token, Visibility};

use super::attr::Options;
use super::hierarchy::{self, Ancestor, DERIVES, Derives, Hierarchy, InheritedSlot};
use super::implements::get_trait_name;
use super::serde_attr;
use super::slot::Slot;
use crate::support::{Errors, get_crate_key, get_unraw_name};

pub struct Class {
    pub key: u64,
    /// The span of the `struct` keyword.
    pub keyword: Span,
    pub ident: Ident,
    pub vis: Visibility,
    pub generics: Generics,
    /// Without the derives.
    pub attrs: Vec<Attribute>,
    pub derives: Derives,
    /// Each derive as written.
    pub derive_paths: Vec<Path>,
    /// If so, an unknown attribute may be a helper of that derive, and is not reported as well.
    pub has_unsupported_derive: bool,
    pub options: Options,
    pub serde: serde_attr::SerdeClassOptions,
    pub slots: Vec<Slot>,
    /// Without `Object`.
    pub parents: Vec<Parent>,
    /// In the order of their slots.
    pub ancestors: Vec<ResolvedAncestor>,
    pub overrides: Vec<DefaultOverride>,
    /// The ancestors' keys in C3 order, if they have one.
    pub precedence: Option<Vec<u64>>,
}

pub struct Parent {
    pub path: Path,
    pub hierarchy: Hierarchy,
}

/// An ancestor, and the indices of the parents through which it is inherited.
pub struct ResolvedAncestor {
    pub class: Ancestor,
    pub parent_indices: Vec<usize>,
}

/// A new default for a slot of one of `Class::ancestors`.
pub struct DefaultOverride {
    pub ancestor: usize,
    pub slot: usize,
    pub default: Expr,
}

pub fn iter_fields(input: &DeriveInput) -> impl Iterator<Item = &Field> {
    let fields = match &input.data {
        Data::Struct(data) => Some(&data.fields),
        _ => None,
    };
    fields.into_iter().flatten()
}

impl Class {
    pub fn new(
        key: u64,
        mut options: Options,
        input: DeriveInput,
        hierarchies: Vec<Hierarchy>,
        errors: &mut Errors,
    ) -> Self {
        let parents = options
            .parents
            .drain(..)
            .zip(hierarchies)
            .map(|(path, hierarchy)| Parent { path, hierarchy });
        let parents: Vec<_> = parents
            .filter(|parent| !parent.hierarchy.classes.is_empty())
            .collect();
        let slots = iter_fields(&input)
            .filter_map(|field| Slot::parse(field, errors))
            .collect();
        let (derives, attrs): (Vec<_>, _) = input
            .attrs
            .into_iter()
            .partition(|attr| attr.path().is_ident("derive"));
        let mut class = Self {
            key,
            keyword: match &input.data {
                Data::Struct(data) => data.struct_token.span,
                _ => input.ident.span(),
            },
            ident: input.ident,
            vis: input.vis,
            generics: input.generics,
            attrs,
            derives: Derives::default(),
            derive_paths: Vec::new(),
            has_unsupported_derive: false,
            serde: serde_attr::SerdeClassOptions::default(),
            slots,
            ancestors: merge_ancestors(&parents),
            overrides: Vec::new(),
            precedence: hierarchy::linearize(&Vec::from_iter(
                parents.iter().map(|parent| &parent.hierarchy),
            )),
            parents,
            options,
        };
        for attr in derives {
            let paths = errors.collect_error(
                attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated),
            );
            paths
                .into_iter()
                .flatten()
                .for_each(|path| class.add_derive(path, errors));
        }
        serde_attr::parse(&mut class, errors);
        class
    }

    fn add_derive(&mut self, path: Path, errors: &mut Errors) {
        let name = get_derive_name(&path);
        if DERIVES.contains(&name.as_str()) {
            self.derives.insert(&name);
            self.derive_paths.push(path);
        } else if name == "Copy" {
            errors.push_spanned(
                path,
                "a class is unsized, so it cannot be `Copy`; remove this, and clone its owners",
            );
        } else if name == "__private_consume_serde_as_attributes" {
            // `#[serde_as]` has already translated its attributes to serde's, and adds this derive
            // only to declare them.
            for slot in &mut self.slots {
                slot.attrs.retain(|attr| !attr.path().is_ident("serde_as"));
            }
        } else {
            let alternative = match name.as_str() {
                "Display" | "Error" => format!("write `#[class(implements({name}))]` and a `#[methods] impl`"),
                _ => "derive it on a plain struct that is stored in a slot, or write the `impl` by hand".to_owned(),
            };
            let message = format!(
                "a class cannot derive `{name}`, above or below `#[class]`, because its slots are not fields; {alternative}"
            );
            errors.push_spanned(path, message);
            self.has_unsupported_derive = true;
        }
    }

    pub fn get_name(&self) -> String {
        get_unraw_name(&self.ident)
    }

    pub fn is_pub(&self) -> bool {
        matches!(self.vis, Visibility::Public(_))
    }

    pub fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    pub fn is_abstract(&self) -> bool {
        self.options.is_abstract.is_some()
    }

    pub fn is_local(&self) -> bool {
        self.options.is_local.is_some()
            || self.parents.iter().any(|parent| parent.hierarchy.is_local)
    }

    /// The derives that the type of each of the class's own slots must implement.
    pub fn get_slot_derives(&self) -> Derives {
        let mut derives = self.derives.exclude_serde();
        if self.options.clone.is_some() {
            derives.remove("Clone");
        }
        derives
    }

    pub fn is_fixed(&self, slot: &Slot) -> bool {
        slot.fixed_index.is_some() || self.options.auto_fix.is_some()
    }

    /// Each inherited slot with its ancestor and its position there.
    pub fn iter_inherited_slots(
        &self,
    ) -> impl Iterator<Item = (&ResolvedAncestor, usize, &InheritedSlot)> {
        let slots = self
            .ancestors
            .iter()
            .map(|ancestor| (ancestor, ancestor.class.slots.iter().enumerate()));
        slots.flat_map(|(ancestor, slots)| {
            slots.map(move |(position, slot)| (ancestor, position, slot))
        })
    }

    /// Whether the class can expose an inherited `slot` as its own. A `pub(crate)` slot must be from this
    /// crate, and have names that no other inherited slot has.
    pub fn can_see_slot(&self, ancestor: &ResolvedAncestor, slot: &InheritedSlot) -> bool {
        let has_same_name = |other: &InheritedSlot| {
            other.get_name() == slot.get_name() || other.accessor == slot.accessor
        };
        let is_unique = || {
            self.iter_inherited_slots()
                .filter(|(.., other)| has_same_name(other))
                .count()
                == 1
        };
        slot.is_pub
            || slot.is_crate_visible && ancestor.class.crate_key == get_crate_key() && is_unique()
    }

    pub fn count_slots(&self) -> usize {
        self.iter_inherited_slots().count() + self.slots.len()
    }

    /// Returns the token at which to report an error about the derive `name`.
    pub fn find_derive_token(&self, name: &str) -> &dyn ToTokens {
        self.derive_paths
            .iter()
            .find(|path| get_derive_name(path) == name)
            .map_or(&self.ident, |path| path)
    }

    pub fn build_hierarchy(&self) -> Hierarchy {
        let slots = self.slots.iter().map(|slot| InheritedSlot {
            ident: slot.ident.to_string(),
            accessor: slot.get_accessor().to_string(),
            is_pub: slot.is_pub(),
            is_crate_visible: is_pub_crate(&slot.vis),
            is_crate_writable: is_pub_crate(slot.get_write_visibility()),
            is_reachable: slot.is_reachable(),
            is_read_only: slot.is_read_only(),
            has_default: slot.options.default.is_some(),
        });
        let own_class = Ancestor {
            key: self.key,
            crate_key: get_crate_key(),
            name: self.get_name(),
            is_generic: self.is_generic(),
            derives: self.derives,
            traits: self.options.implements.iter().map(get_trait_name).collect(),
            slots: slots.collect(),
        };
        Hierarchy {
            is_final: self.options.is_final.is_some(),
            is_local: self.is_local(),
            is_pub: self.is_pub(),
            precedence: [self.key]
                .into_iter()
                .chain(self.precedence.iter().flatten().copied())
                .collect(),
            classes: self
                .ancestors
                .iter()
                .map(|ancestor| ancestor.class.clone())
                .chain([own_class])
                .collect(),
        }
    }
}

fn is_pub_crate(vis: &Visibility) -> bool {
    matches!(vis, Visibility::Restricted(restricted) if restricted.path.is_ident("crate"))
}

fn get_derive_name(path: &Path) -> String {
    path.segments
        .last()
        .map(|segment| segment.ident.to_string())
        .unwrap_or_default()
}

/// Depth first, in the order written, with a diamond's base once.
fn merge_ancestors(parents: &[Parent]) -> Vec<ResolvedAncestor> {
    let mut ancestors: Vec<ResolvedAncestor> = Vec::new();
    for (position, parent) in parents.iter().enumerate() {
        for class in &parent.hierarchy.classes {
            let Some(existing) = ancestors
                .iter_mut()
                .find(|existing| existing.class.key == class.key)
            else {
                ancestors.push(ResolvedAncestor {
                    class: class.clone(),
                    parent_indices: vec![position],
                });
                continue;
            };
            existing.parent_indices.push(position);
            existing.class.derives = existing.class.derives.union(class.derives);
            for (existing, slot) in existing.class.slots.iter_mut().zip(&class.slots) {
                existing.has_default |= slot.has_default;
            }
        }
    }
    ancestors
}
