//! One field of a `#[class]` struct, with its attributes.

use proc_macro2::{Ident, Span};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{
    Attribute, Expr, Field, LitStr, Path, RangeLimits, Token, Type, Visibility, parse_quote,
    parse_quote_spanned,
};

use super::attr::parse_visibility;
use super::serde_attr::SerdeSlotOptions;
use crate::support::{
    Errors, get_option_name, get_unraw_name, make_generated_span, make_unknown_option_error,
    parse_expression, set_once,
};

const KNOWN_OPTIONS: &[&str] = &[
    "default", "reflect", "readonly", "write", "accessor", "hot", "cold", "reader", "writer",
    "was", "migrate", "reset", "clone",
];

pub struct Slot {
    pub ident: Ident,
    /// The span of the `:` after `ident`.
    pub colon_span: Span,
    pub vis: Visibility,
    pub ty: Type,
    /// Documentation, lint and other attributes, which are copied to the accessors.
    pub attrs: Vec<Attribute>,
    pub fixed_index: Option<FixedIndex>,
    pub options: SlotOptions,
    pub serde: SerdeSlotOptions,
}

pub struct FixedIndex {
    pub start: Expr,
    /// The exclusive end, if the attribute has a range.
    pub end: Option<Expr>,
    pub span: Span,
}

#[derive(Default)]
pub struct SlotOptions {
    pub default: Option<Expr>,
    pub reflect: Option<Path>,
    pub write: Option<Visibility>,
    pub accessor: Option<Ident>,
    /// `hot` or `cold`.
    pub access_frequency: Option<Path>,
    pub reader: Option<Ident>,
    pub writer: Option<Ident>,
    /// Previous names.
    pub was: Vec<LitStr>,
    pub migrate: Option<Expr>,
    pub reset: Option<Path>,
    /// Replaces the `Clone` of the slot's type.
    pub clone: Option<Expr>,
}

impl Slot {
    pub fn parse(field: &Field, errors: &mut Errors) -> Option<Self> {
        let mut slot = Self {
            ident: field.ident.clone()?,
            colon_span: field.colon_token?.spans[0],
            vis: field.vis.clone(),
            ty: field.ty.clone(),
            attrs: Vec::new(),
            fixed_index: None,
            options: SlotOptions::default(),
            serde: SerdeSlotOptions::default(),
        };
        for attr in &field.attrs {
            if attr.path().is_ident("slot") {
                errors
                    .collect_error(attr.parse_nested_meta(|meta| slot.options.parse_option(&meta)));
            } else if attr.path().is_ident("fixed_index") && slot.fixed_index.is_some() {
                errors.push_spanned(
                    attr,
                    "a slot has one `#[fixed_index]`; to occupy several cells, specify a range",
                );
            } else if attr.path().is_ident("fixed_index") {
                slot.fixed_index = errors.collect_error(
                    attr.parse_args_with(parse_expression)
                        .and_then(FixedIndex::new),
                );
            } else if attr.path().is_ident("expect") {
                // The lint that a field would raise need not arise on each of its accessors.
                let lints = errors
                    .collect_error(attr.meta.require_list())
                    .map(|list| &list.tokens);
                slot.attrs.push(parse_quote!(#[allow(#lints)]));
            } else if !attr.path().is_ident("cfg") {
                slot.attrs.push(attr.clone());
            }
        }
        Some(slot)
    }

    /// The name at run time.
    pub fn get_name(&self) -> String {
        get_unraw_name(&self.ident)
    }

    /// The name of the reading accessor, from which the other two derive.
    pub fn get_accessor(&self) -> &Ident {
        self.options.accessor.as_ref().unwrap_or(&self.ident)
    }

    pub fn is_pub(&self) -> bool {
        matches!(self.vis, Visibility::Public(_))
    }

    /// Whether the slot is accessible by name at run time.
    pub fn is_reachable(&self) -> bool {
        self.is_pub() || self.options.reflect.is_some()
    }

    pub fn is_read_only(&self) -> bool {
        self.options
            .write
            .as_ref()
            .is_some_and(|write| !matches!(write, Visibility::Public(_)))
    }

    pub fn get_write_visibility(&self) -> &Visibility {
        self.options.write.as_ref().unwrap_or(&self.vis)
    }
}

impl SlotOptions {
    fn parse_option(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match get_option_name(meta).as_str() {
            "default" if meta.input.peek(Token![=]) => {
                set_once(meta, &mut self.default, parse_expression(meta.value()?)?)
            }
            "default" => {
                let of_type = parse_quote_spanned!(make_generated_span(meta.path.span())=> ::core::default::Default::default());
                set_once(meta, &mut self.default, of_type)
            }
            "reflect" => set_once(meta, &mut self.reflect, meta.path.clone()),
            "readonly" => set_once(meta, &mut self.write, Visibility::Inherited),
            "write" => set_once(meta, &mut self.write, parse_visibility(meta.value()?)?),
            "accessor" => set_once(meta, &mut self.accessor, meta.value()?.parse()?),
            "hot" | "cold" if self.access_frequency.is_some() => {
                Err(meta.error("duplicate `hot` or `cold` option; remove one"))
            }
            "hot" | "cold" => set_once(meta, &mut self.access_frequency, meta.path.clone()),
            "reader" => set_once(meta, &mut self.reader, meta.value()?.parse()?),
            "writer" => set_once(meta, &mut self.writer, meta.value()?.parse()?),
            "was" => meta.value()?.parse().map(|name| self.was.push(name)),
            "migrate" => set_once(meta, &mut self.migrate, parse_expression(meta.value()?)?),
            "reset" => set_once(meta, &mut self.reset, meta.path.clone()),
            "clone" => set_once(meta, &mut self.clone, parse_expression(meta.value()?)?),
            _ => Err(make_unknown_option_error(meta, KNOWN_OPTIONS)),
        }
    }
}

impl FixedIndex {
    fn new(index: Expr) -> syn::Result<Self> {
        let span = index.span();
        match index {
            Expr::Group(group) => Self::new(*group.expr),
            Expr::Paren(paren) => Self::new(*paren.expr),
            Expr::Range(range) => match (&range.start, &range.end, range.limits) {
                (Some(start), Some(end), RangeLimits::HalfOpen(_)) => Ok(Self {
                    start: *start.clone(),
                    end: Some(*end.clone()),
                    span,
                }),
                (Some(start), Some(last), RangeLimits::Closed(_)) => Ok(Self {
                    start: *start.clone(),
                    end: Some(parse_quote!(::core::primitive::usize::saturating_add(#last, 1))),
                    span,
                }),
                _ => Err(syn::Error::new_spanned(
                    range,
                    "a range of cells needs both ends, as in `4..7`",
                )),
            },
            start => Ok(Self {
                start,
                end: None,
                span,
            }),
        }
    }
}
