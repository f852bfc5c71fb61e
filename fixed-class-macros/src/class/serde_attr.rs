//! The `#[serde(..)]` attributes of a class and its slots.
//!
//! Serde's own derives need a struct with fields, and know nothing of slots added at run time. So
//! the attributes are read here, and the runtime acts on them slot by slot.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, ExprPath, LitStr, Token, parse_quote};

use super::ast::Class;
use super::serde_bounds::Bounds;
use crate::support::{Errors, get_option_name, set_once, suggest_name};

pub const DERIVES: [&str; 2] = ["Serialize", "Deserialize"];

const CLASS_OPTIONS: &[&str] = &[
    "rename",
    "rename_all",
    "deny_unknown_fields",
    "default",
    "bound",
    "crate",
];
const SLOT_OPTIONS: &[&str] = &[
    "rename",
    "alias",
    "default",
    "skip",
    "skip_serializing",
    "skip_deserializing",
    "skip_serializing_if",
    "with",
    "serialize_with",
    "deserialize_with",
    "flatten",
    "bound",
];

/// Each rewrites a name in snake case.
pub type Case = fn(&str) -> String;

const CASES: [(&str, Case); 8] = [
    ("lowercase", str::to_owned),
    ("UPPERCASE", str::to_ascii_uppercase),
    ("PascalCase", |name| {
        name.split('_')
            .map(|word| map_first_char(word, char::to_ascii_uppercase))
            .collect()
    }),
    ("camelCase", |name| {
        map_first_char(&CASES[2].1(name), char::to_ascii_lowercase)
    }),
    ("snake_case", str::to_owned),
    ("SCREAMING_SNAKE_CASE", str::to_ascii_uppercase),
    ("kebab-case", |name| name.replace('_', "-")),
    ("SCREAMING-KEBAB-CASE", |name| {
        name.replace('_', "-").to_ascii_uppercase()
    }),
];

fn map_first_char(word: &str, change: fn(&char) -> char) -> String {
    let mut characters = word.chars();
    characters
        .next()
        .as_ref()
        .map(change)
        .into_iter()
        .chain(characters)
        .collect()
}

#[derive(Default)]
pub struct SerdeClassOptions {
    pub rename: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub deny_unknown: bool,
    pub default: bool,
    pub bounds: Bounds,
}

#[derive(Default)]
pub struct SerdeSlotOptions {
    pub rename: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub default: Option<ExprPath>,
    pub skip_serializing: bool,
    pub skip_deserializing: bool,
    pub skip_if: Option<ExprPath>,
    pub serialize_with: Option<ExprPath>,
    pub deserialize_with: Option<ExprPath>,
    pub is_flattened: bool,
    pub bounds: Bounds,
}

/// Moves the `#[serde]` attributes into the `serde` fields. Requires `class.derives` to be
/// complete.
pub fn parse(class: &mut Class, errors: &mut Errors) {
    let derived = DERIVES
        .into_iter()
        .find(|derive| class.derives.contains(derive));
    if let Some(derive) = derived.filter(|_| !cfg!(feature = "serde")) {
        let message =
            format!("deriving `{derive}` on a class needs the `serde` feature of fixed-class");
        errors.push_spanned(class.find_derive_token(derive), message);
        class.derives = class.derives.exclude_serde();
    }
    let mut take =
        |attrs: &mut Vec<Attribute>,
         parse: &mut dyn FnMut(&ParseNestedMeta<'_>) -> syn::Result<()>| {
            for attr in attrs.extract_if(.., |attr| attr.path().is_ident("serde")) {
                match derived {
                Some(_) => _ = errors.collect_error(attr.parse_nested_meta(|meta| parse(&meta))),
                None => errors.push_spanned(attr, "`#[serde]` requires `#[derive(Serialize)]` or `#[derive(Deserialize)]` below `#[class]`"),
            }
            }
        };
    take(&mut class.attrs, &mut |meta| class.serde.parse_option(meta));
    for slot in &mut class.slots {
        take(&mut slot.attrs, &mut |meta| slot.serde.parse_option(meta));
    }
}

fn parse_string(meta: &ParseNestedMeta<'_>) -> syn::Result<LitStr> {
    meta.value()?.parse()
}

fn parse_function_path(meta: &ParseNestedMeta<'_>) -> syn::Result<ExprPath> {
    parse_string(meta)?.parse()
}

fn make_unsupported_error(meta: &ParseNestedMeta<'_>, known_names: &[&str]) -> syn::Error {
    let name = get_option_name(meta);
    meta.error(format!(
        "a class does not support `#[serde({name})]` here; {}",
        suggest_name(&name, known_names)
    ))
}

impl SerdeClassOptions {
    fn parse_option(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match get_option_name(meta).as_str() {
            "rename" => set_once(meta, &mut self.rename, parse_string(meta)?)?,
            "rename_all" => {
                let (specified, known_names) = (parse_string(meta)?, CASES.map(|(name, _)| name));
                let Some(&(_, case)) = CASES.iter().find(|(name, _)| *name == specified.value())
                else {
                    let message = format!(
                        "unknown case; {}",
                        suggest_name(&specified.value(), &known_names)
                    );
                    return Err(syn::Error::new(specified.span(), message));
                };
                set_once(meta, &mut self.rename_all, case)?;
            }
            "deny_unknown_fields" => self.deny_unknown = true,
            "default" if meta.input.peek(Token![=]) => {
                return Err(meta.error("a class does not support `#[serde(default = ..)]`; write `#[slot(default = ..)]` on each"));
            }
            "default" => self.default = true,
            "bound" => self.bounds.parse(meta)?,
            // Generated code reaches serde through the runtime.
            "crate" => _ = parse_string(meta)?,
            _ => return Err(make_unsupported_error(meta, CLASS_OPTIONS)),
        }
        Ok(())
    }
}

impl SerdeSlotOptions {
    fn parse_option(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match get_option_name(meta).as_str() {
            "rename" if meta.input.peek(Token![=]) => {
                set_once(meta, &mut self.rename, parse_string(meta)?)?
            }
            "rename" => meta.parse_nested_meta(|side| match get_option_name(&side).as_str() {
                "serialize" => set_once(&side, &mut self.rename, parse_string(&side)?),
                "deserialize" => parse_string(&side).map(|name| self.aliases.push(name)),
                _ => Err(side.error("expected `serialize` or `deserialize`")),
            })?,
            "alias" => self.aliases.push(parse_string(meta)?),
            "default" if meta.input.peek(Token![=]) => {
                set_once(meta, &mut self.default, parse_function_path(meta)?)?
            }
            "default" => set_once(
                meta,
                &mut self.default,
                parse_quote!(::core::default::Default::default),
            )?,
            "flatten" => self.is_flattened = true,
            "bound" => self.bounds.parse(meta)?,
            "skip" => (self.skip_serializing, self.skip_deserializing) = (true, true),
            "skip_serializing" => self.skip_serializing = true,
            "skip_deserializing" => self.skip_deserializing = true,
            "skip_serializing_if" => set_once(meta, &mut self.skip_if, parse_function_path(meta)?)?,
            "serialize_with" => {
                set_once(meta, &mut self.serialize_with, parse_function_path(meta)?)?
            }
            "deserialize_with" => {
                set_once(meta, &mut self.deserialize_with, parse_function_path(meta)?)?
            }
            "with" => {
                let module = parse_function_path(meta)?;
                set_once(
                    meta,
                    &mut self.serialize_with,
                    parse_quote!(#module::serialize),
                )?;
                set_once(
                    meta,
                    &mut self.deserialize_with,
                    parse_quote!(#module::deserialize),
                )?;
            }
            _ => return Err(make_unsupported_error(meta, SLOT_OPTIONS)),
        }
        Ok(())
    }
}
