//! The bounds that `Serialize` and `Deserialize` put on a generic class.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token, Type, WherePredicate, parse_quote};

use super::ast::Class;
use crate::support::{get_option_name, set_once};

/// The predicates of `#[serde(bound)]`, which replace the inferred ones.
#[derive(Default)]
pub struct Bounds {
    serialize: Option<Vec<WherePredicate>>,
    deserialize: Option<Vec<WherePredicate>>,
}

impl Bounds {
    pub fn parse(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        if meta.input.peek(Token![=]) {
            let predicates = parse_predicates(meta)?;
            set_once(meta, &mut self.serialize, predicates.clone())?;
            return set_once(meta, &mut self.deserialize, predicates);
        }
        meta.parse_nested_meta(|side| match get_option_name(&side).as_str() {
            "serialize" => set_once(&side, &mut self.serialize, parse_predicates(&side)?),
            "deserialize" => set_once(&side, &mut self.deserialize, parse_predicates(&side)?),
            _ => Err(side.error("expected `serialize` or `deserialize`")),
        })
    }

    fn get_predicates(&self, is_serialize: bool) -> Option<&[WherePredicate]> {
        match is_serialize {
            true => self.serialize.as_deref(),
            false => self.deserialize.as_deref(),
        }
    }
}

fn parse_predicates(meta: &ParseNestedMeta<'_>) -> syn::Result<Vec<WherePredicate>> {
    let text: LitStr = meta.value()?.parse()?;
    let mut predicates =
        Vec::from_iter(text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?);
    // A slot is `'static`, so it must load from input of any lifetime `'de`.
    for predicate in &mut predicates {
        if let WherePredicate::Type(predicate) = predicate
            && contains_ident(predicate.to_token_stream(), "de")
            && !contains_ident(predicate.to_token_stream(), "for")
        {
            predicate.lifetimes = Some(parse_quote!(for<'de>));
        }
    }
    Ok(predicates)
}

fn contains_ident(tokens: TokenStream, name: &(impl AsRef<str> + ?Sized)) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name.as_ref(),
        TokenTree::Group(group) => contains_ident(group.stream(), name),
        _ => false,
    })
}

fn is_phantom_data(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_phantom_data(&group.elem),
        Type::Path(path) => {
            (path.path.segments.last()).is_some_and(|last| last.ident == "PhantomData")
        }
        _ => false,
    }
}

pub fn collect_predicates(class: &Class) -> Vec<WherePredicate> {
    let (private, mut predicates) = (class.options.runtime.get_private_path(), Vec::new());
    for (derive, is_serialize, bound) in [
        ("Serialize", true, quote!(#private::serde::Serialize)),
        (
            "Deserialize",
            false,
            quote!(#private::serde::de::DeserializeOwned),
        ),
    ] {
        if !class.derives.contains(derive) {
            continue;
        }
        let slot_bounds = class.slots.iter().map(|slot| &slot.serde.bounds);
        let all_bounds = slot_bounds.chain([&class.serde.bounds]);
        predicates.extend(
            all_bounds
                .filter_map(|bounds| bounds.get_predicates(is_serialize))
                .flatten()
                .cloned(),
        );
        if class.serde.bounds.get_predicates(is_serialize).is_none() {
            let params = class.generics.type_params().map(|param| &param.ident);
            let stored_params = params.filter(|param| is_stored(class, param, is_serialize));
            predicates.extend(
                stored_params.map(|param| -> WherePredicate { parse_quote!(#param: #bound) }),
            );
        }
    }
    predicates
}

/// Whether a parent, or a slot that is neither skipped nor explicitly bounded, mentions `param`.
fn is_stored(class: &Class, param: &Ident, is_serialize: bool) -> bool {
    let slots = class.slots.iter().filter(|slot| {
        let is_skipped = match is_serialize {
            true => slot.serde.skip_serializing,
            false => slot.serde.skip_deserializing,
        };
        !is_skipped
            && slot.serde.bounds.get_predicates(is_serialize).is_none()
            && !is_phantom_data(&slot.ty)
    });
    let parents = class
        .parents
        .iter()
        .map(|parent| parent.path.to_token_stream());
    let mut types = slots.map(|slot| slot.ty.to_token_stream()).chain(parents);
    types.any(|ty| contains_ident(ty, &param.to_string()))
}
