//! The forms of a dispatched parameter, and the `dispatch(..)` option that selects them.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, GenericArgument, PathArguments, Token, Type};

use super::lifetimes::strip_groups;

/// `name`, or `name in pool`.
pub struct DispatchOption {
    pub name: Ident,
    pub pool: Option<Expr>,
}

impl Parse for DispatchOption {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?;
        let pool = input.parse::<Option<Token![in]>>()?.map(|_| input.parse());
        Ok(Self {
            name,
            pool: pool.transpose()?,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum DispatchForm {
    /// `&Class` or `&mut Class`
    Reference,
    /// `&Shared<Class>`
    Handle,
    /// `Key<Class>`
    Key,
    /// `Obj<Class>`, which the call consumes.
    Owner,
}

impl DispatchForm {
    /// The form of `ty` and its class, unless the syntax shows that it cannot be dispatched on.
    pub fn classify(ty: &Type) -> Option<(Self, &Type)> {
        let Type::Reference(reference) = strip_groups(ty) else {
            let owner = find_type_argument(ty, "Obj").map(|class| (Self::Owner, class));
            return owner.or(find_type_argument(ty, "Key").map(|class| (Self::Key, class)));
        };
        if let Some(class) = find_type_argument(&reference.elem, "Shared") {
            return reference
                .mutability
                .is_none()
                .then_some((Self::Handle, class));
        }
        let may_be_class = match strip_groups(&reference.elem) {
            Type::Path(path) => !path.path.is_ident("str"),
            other => matches!(other, Type::Macro(_)),
        };
        may_be_class.then_some((Self::Reference, &reference.elem))
    }

    /// `ty`, which has this form, with another class. The user's path to a wrapper stays.
    pub fn replace_class(self, ty: &Type, class: &impl ToTokens) -> Type {
        let (mut ty, class) = (
            strip_groups(ty).clone(),
            Type::Verbatim(class.to_token_stream()),
        );
        let target = match &mut ty {
            Type::Reference(reference) => &mut *reference.elem,
            other => other,
        };
        *target = match (self, strip_groups(target).clone()) {
            (Self::Handle | Self::Key | Self::Owner, Type::Path(mut path)) => {
                if let Some(last) = path.path.segments.last_mut() {
                    last.arguments = PathArguments::AngleBracketed(syn::parse_quote!(<#class>));
                }
                Type::Path(path)
            }
            _ => class,
        };
        syn::parse_quote!(#ty)
    }
}

/// The `T` of a path that ends in `name<T>`.
fn find_type_argument<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let Type::Path(path) = strip_groups(ty) else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match Vec::from_iter(&arguments.args)[..] {
        [GenericArgument::Type(argument)] => Some(argument),
        _ => None,
    }
}

/// Applies `replace` to each identifier that is not a field or method name.
pub fn replace_identifiers(
    tokens: TokenStream,
    replace: &mut impl FnMut(Ident) -> Ident,
) -> TokenStream {
    let mut follows_dot = false;
    let tokens = tokens.into_iter().map(|token| {
        let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        // The second dot of `..` ends a range operator.
        let is_member = follows_dot;
        follows_dot = is_dot && !follows_dot;
        match token {
            TokenTree::Ident(ident) if !is_member => replace(ident).into(),
            TokenTree::Group(group) => {
                let mut replaced = Group::new(
                    group.delimiter(),
                    replace_identifiers(group.stream(), replace),
                );
                replaced.set_span(group.span());
                replaced.into()
            }
            other => other,
        }
    });
    tokens.collect()
}
