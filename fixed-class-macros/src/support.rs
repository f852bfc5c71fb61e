//! Error collection, identifiers, spans and option parsing for all the macros.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Path, parse_quote};

/// The compile errors of one item, so that all are reported at once and the item is still expanded.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push_spanned(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn collect_error<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

/// The path of the runtime crate, which `crate = path` overrides.
#[derive(Clone, Default)]
pub struct Runtime(pub Option<Path>);

impl Runtime {
    pub fn get_public_path(&self) -> TokenStream {
        self.0
            .as_ref()
            .map_or_else(|| quote!(::fixed_class), ToTokens::to_token_stream)
    }

    /// The hidden module that generated code calls.
    pub fn get_private_path(&self) -> TokenStream {
        let public = self.get_public_path();
        quote!(#public::__private)
    }
}

/// Parses the value of `crate = path`.
pub fn parse_crate_path(meta: &ParseNestedMeta<'_>) -> syn::Result<Path> {
    let path: Path = meta.value()?.parse()?;
    if path
        .segments
        .iter()
        .all(|segment| segment.arguments.is_none())
    {
        return Ok(path);
    }
    Err(syn::Error::new_spanned(
        path,
        "the `crate` path cannot have generic arguments",
    ))
}

/// Returns a span that errors report at `location`, but that lints treat as generated code.
pub fn make_generated_span(location: Span) -> Span {
    Span::call_site().located_at(location)
}

/// Returns a hygienic local variable, which the user's expressions cannot reference.
pub fn make_local_ident(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Declares items that shadow any user type with one of these `names` in the enclosing block.
///
/// Type parameters have no hygiene. Without this, a user's type could resolve to the parameter
/// in one scope and to the real type in another, and unsafe code would confuse the two.
pub fn reserve_type_names(names: impl IntoIterator<Item = Ident>) -> TokenStream {
    names.into_iter().map(|name| quote!(mod #name {})).collect()
}

/// Returns the name of `ident` without any `r#` prefix.
pub fn get_unraw_name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The inverse of `Ident::to_string`: `text` may have an `r#` prefix.
pub fn make_ident(text: &str, span: Span) -> Ident {
    text.strip_prefix("r#")
        .map_or_else(|| Ident::new(text, span), |raw| Ident::new_raw(raw, span))
}

/// Keeps `$sum * 2` from a `macro_rules` meaning `(1 + 2) * 2`. The compiler ignores the invisible
/// delimiters around `$sum` once they have been through a procedural macro.
pub struct PreservePrecedence;

impl VisitMut for PreservePrecedence {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && !matches!(*group.expr, Expr::Lit(_) | Expr::Path(_) | Expr::Block(_))
        {
            let inner = &group.expr;
            *expr = parse_quote!((#inner));
        }
    }
}

/// Parses a user expression, and preserves the precedence of its macro fragments.
pub fn parse_expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    let mut expr = input.parse()?;
    // Only subexpressions need parentheses.
    visit_mut::visit_expr_mut(&mut PreservePrecedence, &mut expr);
    Ok(expr)
}

pub fn compute_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn make_unknown_option_error(meta: &ParseNestedMeta<'_>, known_names: &[&str]) -> syn::Error {
    let name = meta.path.to_token_stream().to_string();
    meta.error(format!(
        "unknown option `{name}`; {}",
        suggest_name(&name, known_names)
    ))
}

pub fn suggest_name(name: &str, known_names: &[&str]) -> String {
    match known_names
        .iter()
        .map(|known_names| (strsim::osa_distance(name, known_names), known_names))
        .min()
    {
        Some((..=2, closest_name)) => format!("did you mean `{closest_name}`?"),
        _ => format!("expected one of `{}`", known_names.join("`, `")),
    }
}

/// Stores `value` in `option`, or returns an error if the option is a duplicate.
pub fn set_once<T>(
    meta: &ParseNestedMeta<'_>,
    option: &mut Option<T>,
    value: T,
) -> syn::Result<()> {
    match option.replace(value) {
        Some(_) => {
            let name = get_option_name(meta);
            Err(meta.error(format!("duplicate option `{name}`; remove one")))
        }
        None => Ok(()),
    }
}

/// An option's name, whether it is a keyword, raw or neither.
pub fn get_option_name(meta: &ParseNestedMeta<'_>) -> String {
    meta.path
        .get_ident()
        .map(get_unraw_name)
        .unwrap_or_default()
}

/// The doc comments as one `&'static str` expression.
pub fn expand_doc_text(attrs: &[Attribute]) -> TokenStream {
    let lines = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(match &doc.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(line),
                ..
            }) => {
                let line = line.value();
                line.strip_prefix(' ').unwrap_or(&line).to_token_stream()
            }
            computed => computed.to_token_stream(),
        }),
        _ => None,
    });
    match &lines.collect::<Vec<_>>()[..] {
        [] => quote!(""),
        [line] => line.clone(),
        [first, rest @ ..] => quote!(::core::concat!(#first #(, "\n", #rest)*)),
    }
}

/// For blocks of generated code. Most lints skip macros by themselves; these do not.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            dead_code, deprecated, non_camel_case_types, non_snake_case, private_bounds, private_interfaces,
            unnameable_types, unreachable_pub, unused_qualifications, unused_unsafe, clippy::all, clippy::pedantic, clippy::nursery,
            clippy::restriction
        )]
    }
}

/// Whether the expansion is for rust-analyzer, which runs macros in its own executable.
pub fn is_rust_analyzer() -> bool {
    static RESULT: LazyLock<bool> = LazyLock::new(|| {
        let executable = std::env::current_exe().unwrap_or_default();
        executable
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
    });
    #[cfg(test)]
    if SIMULATES_RUST_ANALYZER.get() {
        return true;
    }
    *RESULT
}

#[cfg(test)]
thread_local! {
    pub static SIMULATES_RUST_ANALYZER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Identifies the crate that is being compiled. Two targets of a package can have the same name, but
/// not the same `-C metadata`.
pub fn get_crate_key() -> u64 {
    static KEY: LazyLock<u64> = LazyLock::new(|| {
        let metadata =
            std::env::args_os().filter(|argument| argument.to_string_lossy().contains("metadata="));
        compute_hash(Vec::from_iter(metadata))
    });
    compute_hash((
        *KEY,
        ["CARGO_PKG_NAME", "CARGO_CRATE_NAME"].map(std::env::var_os),
    ))
}
