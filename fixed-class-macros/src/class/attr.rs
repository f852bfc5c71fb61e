//! The options of `#[class(..)]`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, LitStr, Path, PathArguments, Token, Type, Visibility, parenthesized};

use crate::support::{
    Errors, Runtime, get_option_name, make_unknown_option_error, parse_crate_path,
    parse_expression, set_once,
};

const KNOWN_OPTIONS: &[&str] = &[
    "extends",
    "implements",
    "fixed",
    "abstract",
    "final",
    "local",
    "init",
    "clone",
    "defaults",
    "new",
    "inline",
    "constructors",
    "was",
    "crate",
];

#[derive(Default)]
pub struct Options {
    pub runtime: Runtime,
    pub parents: Vec<Path>,
    /// The traits that subclasses inherit.
    pub implements: Vec<Path>,
    pub auto_fix: Option<AutoFix>,
    pub is_abstract: Option<Path>,
    pub is_final: Option<Path>,
    pub is_local: Option<Path>,
    pub init: Option<Expr>,
    /// Replaces `derive(Clone)`.
    pub clone: Option<Expr>,
    /// New defaults for inherited slots.
    pub defaults: Vec<(Ident, Expr)>,
    pub new: Option<Ident>,
    pub inline: Option<Ident>,
    pub constructors: Option<Visibility>,
    /// Previous names.
    pub was: Vec<LitStr>,
}

pub struct AutoFix {
    /// `append` or `fill`.
    pub mode: Ident,
    pub from: Option<Expr>,
}

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let parsed = syn::meta::parser(|meta| options.parse_option(&meta, errors)).parse2(tokens);
        errors.collect_error(parsed);
        options
    }

    fn parse_option(&mut self, meta: &ParseNestedMeta<'_>, errors: &mut Errors) -> syn::Result<()> {
        match get_option_name(meta).as_str() {
            "extends" if meta.input.peek(Token![=]) => {
                self.parents.push(parse_parent(meta.value()?)?)
            }
            "extends" => {
                let list;
                parenthesized!(list in meta.input);
                self.parents
                    .extend(list.parse_terminated(parse_parent, Token![,])?);
            }
            "implements" => {
                let list;
                parenthesized!(list in meta.input);
                self.implements
                    .extend(list.parse_terminated(Path::parse_mod_style, Token![,])?);
            }
            "defaults" => meta.parse_nested_meta(|slot| {
                self.defaults.push((
                    slot.path.require_ident()?.clone(),
                    parse_expression(slot.value()?)?,
                ));
                Ok(())
            })?,
            "fixed" => set_once(meta, &mut self.auto_fix, meta.value()?.parse()?)?,
            "abstract" => set_once(meta, &mut self.is_abstract, meta.path.clone())?,
            "final" => set_once(meta, &mut self.is_final, meta.path.clone())?,
            "local" => set_once(meta, &mut self.is_local, meta.path.clone())?,
            "init" => set_once(meta, &mut self.init, parse_expression(meta.value()?)?)?,
            "clone" => set_once(meta, &mut self.clone, parse_expression(meta.value()?)?)?,
            "new" => set_once(meta, &mut self.new, meta.value()?.parse()?)?,
            "inline" => set_once(meta, &mut self.inline, meta.value()?.parse()?)?,
            "constructors" => set_once(
                meta,
                &mut self.constructors,
                parse_visibility(meta.value()?)?,
            )?,
            "was" => self.was.push(meta.value()?.parse()?),
            "crate" => set_once(meta, &mut self.runtime.0, parse_crate_path(meta)?)?,
            // Parsing continues, since ignoring the later options would cause more errors.
            _ => {
                errors.collect_error::<()>(Err(make_unknown_option_error(meta, KNOWN_OPTIONS)));
                while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                    meta.input.parse::<TokenTree>()?;
                }
            }
        }
        Ok(())
    }
}

impl Parse for AutoFix {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        const USAGE: &str =
            "expected `append` or `fill`, optionally with a lowest index: `append(from = 8)`";
        let mode: Ident = input
            .parse()
            .map_err(|error| syn::Error::new(error.span(), USAGE))?;
        if mode != "append" && mode != "fill" {
            return Err(syn::Error::new(mode.span(), USAGE));
        }
        if !input.peek(syn::token::Paren) {
            return Ok(Self { mode, from: None });
        }
        let argument;
        parenthesized!(argument in input);
        let is_from = argument.parse::<Ident>().is_ok_and(|word| word == "from");
        if !is_from || argument.parse::<Token![=]>().is_err() {
            return Err(syn::Error::new(mode.span(), USAGE));
        }
        let from = Some(parse_expression(&argument)?);
        Ok(Self { mode, from })
    }
}

/// A path, which a `macro_rules` may have passed on as a `ty`.
fn parse_parent(input: ParseStream<'_>) -> syn::Result<Path> {
    let mut ty: Type = input.parse()?;
    loop {
        ty = match ty {
            Type::Group(group) => *group.elem,
            Type::Path(path) if path.qself.is_none() => return Ok(path.path),
            other => {
                return Err(syn::Error::new_spanned(
                    other,
                    "expected the path of a parent class",
                ));
            }
        };
    }
}

/// `pub(..)`, or `private`.
pub fn parse_visibility(input: ParseStream<'_>) -> syn::Result<Visibility> {
    if input
        .fork()
        .parse::<Ident>()
        .is_ok_and(|word| word == "private")
    {
        input.parse::<Ident>()?;
        return Ok(Visibility::Inherited);
    }
    let before = input.cursor();
    let visibility = input.parse()?;
    if input.cursor() == before {
        return Err(input.error("expected `private`, or a visibility such as `pub(crate)`"));
    }
    Ok(visibility)
}

/// The path of the macro that a class exports under its own name.
pub fn get_macro_path(class: &Path) -> Path {
    let mut path = class.clone();
    for segment in &mut path.segments {
        segment.arguments = PathArguments::None;
    }
    path
}
