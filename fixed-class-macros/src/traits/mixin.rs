//! `#[methods(mixin)]`: extension traits with the plain methods of a block, one for each visibility.
//!
//! A trait is implemented only for the subclasses from which `Deref` does not lead to the class, so
//! it does not change which method any other subclass calls.

use std::cmp::Reverse;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{
    FnArg, GenericParam, ImplItem, ImplItemFn, ItemImpl, ReturnType, Safety, Token, Type,
    Visibility, parse_quote,
};

use super::{Forwarder, filter_attributes};
use crate::generic::replace_self;
use crate::support::{Runtime, allow_lints, get_unraw_name, parse_crate_path};

const ROLES: [&str; 5] = ["generic", "method", "before", "after", "around"];

fn split_at_commas(options: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(options);
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
    let options = tokens.split(is_comma).filter(|option| !option.is_empty());
    options.map(<[TokenTree]>::to_vec).collect()
}

fn has_name(option: &[TokenTree], name: &str) -> bool {
    matches!(option.first(), Some(TokenTree::Ident(first)) if first == name)
}

/// Returns the `mixin` option, and the other options.
pub fn split_option(options: TokenStream) -> (Option<TokenStream>, TokenStream) {
    let mut others = split_at_commas(options.clone());
    let Some(index) = others.iter().position(|option| has_name(option, "mixin")) else {
        return (None, options);
    };
    let mixin = TokenStream::from_iter(others.remove(index));
    (Some(mixin), quote!(#(#(#others)*),*))
}

pub fn expand(
    option: TokenStream,
    other_options: &TokenStream,
    block: &ItemImpl,
) -> syn::Result<TokenStream> {
    let (mut runtime, mut name) = (Runtime::default(), None::<Ident>);
    let parser = syn::meta::parser(|meta| {
        if meta.input.peek(Token![=]) {
            name = Some(meta.value()?.parse()?);
        }
        Ok(())
    });
    parser.parse2(option.clone())?;
    for option in split_at_commas(other_options.clone()) {
        if has_name(&option, "crate") {
            let parser = syn::meta::parser(|meta| {
                parse_crate_path(&meta).map(|path| runtime.0 = Some(path))
            });
            // The block's own expansion reports an invalid path.
            let _ = parser.parse2(TokenStream::from_iter(option));
        }
    }
    let class = &*block.self_ty;
    let mut methods = Vec::from_iter(block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(method) if is_plain(method) => Some((method, Forwarder::new(&method.sig)?)),
        _ => None,
    }));
    if methods.is_empty() {
        let message = "`mixin` needs a plain method that takes `&self` or `&mut self`; add one, or remove this option";
        return Err(syn::Error::new_spanned(option, message));
    }
    let get_visibility_text = |vis: &Visibility| vis.to_token_stream().to_string();
    methods.sort_by_key(|(ImplItemFn { vis, .. }, _)| {
        (Reverse(rank_visibility(vis)), get_visibility_text(vis))
    });
    let name = name.unwrap_or_else(|| format_ident!("{}Mixin", get_class_name(class)));
    let by_visibility = methods
        .chunk_by(|(a, _), (b, _)| get_visibility_text(&a.vis) == get_visibility_text(&b.vis));
    let traits = by_visibility.enumerate().map(|(index, methods)| {
        let name = match index {
            0 => name.clone(),
            _ => format_ident!("{name}{index}"),
        };
        expand_trait(&runtime, block, &name, methods)
    });
    Ok(traits.collect())
}

/// A trait with the parameters of `block`, and with `methods`, which have the same visibility.
fn expand_trait(
    runtime: &Runtime,
    block: &ItemImpl,
    name: &Ident,
    methods: &[(&ImplItemFn, Forwarder)],
) -> TokenStream {
    let (class, vis) = (&*block.self_ty, &methods[0].0.vis);
    let methods = (methods.iter())
        .map(|(method, forwarder)| expand_method(runtime, class, method, forwarder));
    let docs = format!(
        "The plain methods of `{}`, for a subclass that inherits it through a parent other than its first.",
        get_class_name(class)
    );
    let (public, private, allow) = (
        runtime.get_public_path(),
        runtime.get_private_path(),
        allow_lints(),
    );
    let mut generics = block.generics.clone();
    ReplaceSelf(class).visit_generics_mut(&mut generics);
    let mut impl_generics = generics.clone();
    impl_generics.params.push(parse_quote! {
        __Class: #public::IsA<#class> + #private::InheritsMixin<<#class as #public::ClassType>::Key>
            + ?::core::marker::Sized
    });
    let ((_, arguments, where_clause), (params, ..)) =
        (generics.split_for_impl(), impl_generics.split_for_impl());
    quote! {
        #[doc = #docs]
        #allow
        #[allow(async_fn_in_trait, missing_docs)]
        #vis trait #name #generics: #public::IsA<#class> #where_clause { #(#methods)* }
        #allow
        impl #params #name #arguments for __Class #where_clause {}
    }
}

fn expand_method(
    runtime: &Runtime,
    class: &Type,
    method: &ImplItemFn,
    forwarder: &Forwarder,
) -> TokenStream {
    let mut sig = forwarder.sig.clone();
    sig.constness = None;
    // In the trait, `Self` would be the subclass.
    for input in &mut sig.inputs {
        if let FnArg::Typed(typed) = input {
            *typed.ty = replace_self(&typed.ty, class);
        }
    }
    if let ReturnType::Type(_, output) = &mut sig.output {
        **output = replace_self(output, class);
    }
    ReplaceSelf(class).visit_generics_mut(&mut sig.generics);
    let generic_arguments = sig.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    let (name, arguments) = (&sig.ident, &forwarder.arguments);
    let instance = forwarder.expand_upcast(runtime, class, &forwarder.receiver);
    let mut call = quote!(<#class>::#name::<#(#generic_arguments),*>(#instance, #(#arguments),*));
    if matches!(sig.safety, Safety::Unsafe(_)) {
        // SAFETY: the trait's method is `unsafe` too, with the same documentation and conditions.
        call = quote!(unsafe { #call });
    }
    let suffix = sig.asyncness.map(|_| quote!(.await));
    let names = ["cfg", "doc", "deprecated", "must_use", "track_caller"];
    let attrs = filter_attributes(&method.attrs, &names);
    quote!(#(#attrs)* #[inline] #sig { #call #suffix })
}

struct ReplaceSelf<'a>(&'a Type);

impl VisitMut for ReplaceSelf<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        *ty = replace_self(ty, self.0);
    }
}

fn is_plain(method: &ImplItemFn) -> bool {
    let mut names = (method.attrs.iter()).filter_map(|attr| attr.path().segments.last());
    !names.any(|last| ROLES.iter().any(|role| last.ident == role))
}

fn rank_visibility(vis: &Visibility) -> u8 {
    match vis {
        Visibility::Public(_) => 3,
        Visibility::Restricted(restricted) => 1 + u8::from(restricted.path.is_ident("crate")),
        Visibility::Inherited => 0,
    }
}

fn get_class_name(class: &Type) -> String {
    match class {
        Type::Group(group) => get_class_name(&group.elem),
        Type::Path(path) => {
            (path.path.segments.last()).map_or_else(String::new, |last| get_unraw_name(&last.ident))
        }
        _ => "Class".to_owned(),
    }
}
