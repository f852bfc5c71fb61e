//! One `#[generic]` item, and the function that users call.

use super::attributes::{Placement, has_attribute_macro};
use super::dispatch::{DispatchForm, DispatchOption};
use super::handle_receiver::validate_name;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, Parser};
use syn::{Attribute, FnArg, Path, Token, Type, Visibility, parenthesized, parse_quote};

use super::fallback::expand_fallback;
use super::form::Form;
use super::impl_block::Block;
use super::lifetimes::{make_call_lifetime, strip_groups};
use super::method::{Method, Target, is_next};
use super::signature::{Param, Signature, get_input_type, get_param_name};
use super::{Expansion, FnItem};
use crate::support::{
    Runtime, get_option_name, get_unraw_name, make_generated_span, make_ident,
    make_unknown_option_error, parse_crate_path, set_once, suggest_name,
};

const COMBINATIONS: [&str; 9] = [
    "standard", "sum", "min", "max", "and", "or", "list", "append", "progn",
];

pub struct Function {
    pub runtime: Runtime,
    pub cfgs: TokenStream,
    pub vis: Visibility,
    pub ident: Ident,
    pub target: Target,
    pub signature: Signature,
    /// The declared result. For an `async` function, `signature.output` is a future of it.
    pub result: Type,
    pub form: Form,
    /// The function that has the user's attribute macros, which every direct call passes through.
    pub decorated_call: Option<TokenStream>,
    /// `None` for the standard combination.
    pub combination: Option<Type>,
    /// Each primary method without `Next` is also compiled as a loop, for `call_all`.
    pub has_batch_loops: bool,
    /// The default body, and in a `sealed!` block all the others.
    pub methods: Vec<Method>,
}

/// The function that users call, as an item of an `impl` block or a trait.
pub struct Wrapper {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: syn::Signature,
    /// The attributes of a definition that a declaration in a trait does not need.
    pub definition_attrs: TokenStream,
    pub body: TokenStream,
}

#[derive(Default)]
struct Options {
    runtime: Runtime,
    dispatch: Option<Vec<DispatchOption>>,
    combination: Option<Path>,
    call_all: Option<()>,
}

impl Options {
    fn parse(tokens: TokenStream, runtime: Runtime) -> syn::Result<Self> {
        let mut options = Self {
            runtime,
            ..Self::default()
        };
        let parser = syn::meta::parser(|meta| match get_option_name(&meta).as_str() {
            "dispatch" => {
                let names;
                parenthesized!(names in meta.input);
                set_once(
                    &meta,
                    &mut options.dispatch,
                    names
                        .parse_terminated(DispatchOption::parse, Token![,])?
                        .into_iter()
                        .collect(),
                )
            }
            "combination" => set_once(&meta, &mut options.combination, meta.value()?.parse()?),
            "call_all" => set_once(&meta, &mut options.call_all, ()),
            "crate" => parse_crate_path(&meta).map(|path| options.runtime.0 = Some(path)),
            _ => Err(make_unknown_option_error(
                &meta,
                &["dispatch", "combination", "call_all", "crate"],
            )),
        });
        parser.parse2(tokens).map(|()| options)
    }

    /// A lower-case identifier names a built-in combination, and any other path is a user type.
    fn resolve_combination(&self) -> syn::Result<Option<Type>> {
        let Some(path) = &self.combination else {
            return Ok(None);
        };
        let Some(keyword) = path
            .get_ident()
            .filter(|keyword| get_unraw_name(keyword).starts_with(char::is_lowercase))
        else {
            return Ok(Some(parse_quote!(#path)));
        };
        let (name, public) = (get_unraw_name(keyword), self.runtime.get_public_path());
        if !COMBINATIONS.contains(&name.as_str()) {
            return Err(syn::Error::new_spanned(
                keyword,
                format!(
                    "unknown combination `{name}`; {}",
                    suggest_name(&name, &COMBINATIONS)
                ),
            ));
        }
        let ty = format_ident!(
            "{}{}",
            name[..1].to_uppercase(),
            &name[1..],
            span = make_generated_span(keyword.span())
        );
        Ok((name != "standard").then(|| parse_quote!(#public::combination::#ty)))
    }
}

impl Function {
    fn new(options: TokenStream, item: &FnItem, block: Option<&Block>) -> syn::Result<Self> {
        let options = Options::parse(
            options,
            block.map(|block| block.runtime.clone()).unwrap_or_default(),
        )?;
        let mut signature = Signature::new(
            &item.sig,
            options.dispatch.as_deref().unwrap_or_default(),
            block.map(|block| &block.class),
        )?;
        if matches!(strip_groups(&signature.output), Type::Never(_)) {
            let private = options.runtime.get_private_path();
            signature.output = parse_quote!(#private::Never);
        }
        let form = Form::new(item);
        let (ident, combination) = (item.sig.ident.clone(), options.resolve_combination()?);
        if let Some(next) = item
            .sig
            .inputs
            .iter()
            .find(|input| is_next(&get_input_type(input)))
        {
            let message = "a generic function cannot take `Next`, since its default body has no next method; remove this parameter";
            return Err(syn::Error::new_spanned(next, message));
        }
        if block.is_some() && !signature.params[0].is_dispatched {
            return Err(syn::Error::new_spanned(
                &item.sig.inputs[0],
                "`self` is always a dispatched parameter; add it to `dispatch`",
            ));
        }
        validate_name(&item.sig)?;
        if combination.is_some() && signature.params.iter().any(Param::is_consumed) {
            let message = "every primary method runs under this combination, so none can consume an `Obj`; take `&mut` instead";
            return Err(syn::Error::new_spanned(&options.combination, message));
        }
        if combination.is_some() && signature.iter_escaping_borrows(true).next().is_some() {
            let message = "every primary method runs under this combination, so neither the result nor another parameter can share a `&mut` parameter's lifetime";
            return Err(syn::Error::new_spanned(&options.combination, message));
        }
        let target = match block {
            Some(block) => Target::Member(Box::new(block.owner.clone()), ident.clone()),
            None => Target::Free(ident.clone().into()),
        };
        let mut function = Self {
            runtime: options.runtime,
            cfgs: item.collect_cfgs(),
            vis: item.vis.clone(),
            ident,
            target,
            result: signature.output.clone(),
            signature,
            form,
            decorated_call: None,
            combination,
            has_batch_loops: options.call_all.is_some(),
            methods: Vec::new(),
        };
        if form.is_async {
            function.signature.add_call_lifetime();
            function.signature.output = function.make_thunk_output(&function.result);
        }
        Ok(function)
    }

    /// The type that a thunk returns, for a method whose declared result is `result`.
    pub fn make_thunk_output(&self, result: &Type) -> Type {
        let (private, lifetime) = (self.runtime.get_private_path(), make_call_lifetime());
        match self.form.is_async {
            true => parse_quote!(#private::MethodFuture<#lifetime, #result, __IS_SEND>),
            false => result.clone(),
        }
    }

    /// The return type of a primary method, for a function that returns `output`.
    pub fn get_item_type(&self, output: &Type) -> Type {
        let public = self.runtime.get_public_path();
        match &self.combination {
            Some(combination) => {
                parse_quote!(<#combination as #public::combination::Combination<#output>>::Item)
            }
            None => output.clone(),
        }
    }

    /// The type of the argument for a dispatched parameter that is written as `ty`. It accepts any
    /// subclass, and a reference also accepts any `AsClass` type.
    pub fn expand_argument_type(&self, param: &Param, ty: &Type) -> Type {
        let (public, class, form) = (
            self.runtime.get_public_path(),
            param.get_class(),
            param.get_form(),
        );
        let (subclass, is_unsized) = (quote!(#public::IsA<#class>), quote!(?::core::marker::Sized));
        form.replace_class(
            ty,
            &match form {
                DispatchForm::Reference if param.is_mut() => {
                    quote!((impl #public::AsClassMut<Class: #subclass> + #is_unsized))
                }
                DispatchForm::Reference => {
                    quote!((impl #public::AsClass<Class: #subclass> + #is_unsized))
                }
                DispatchForm::Handle | DispatchForm::Key | DispatchForm::Owner => {
                    quote!(impl #subclass + #is_unsized)
                }
            },
        )
    }

    /// The signature as written, for readable documentation, except for the dispatched types.
    fn build_wrapper(&self, item: &FnItem) -> Wrapper {
        let mut sig = item.sig.clone();
        let mut arguments = Vec::new();
        for (input, param) in sig.inputs.iter_mut().zip(&self.signature.params) {
            let typed = match input {
                FnArg::Typed(typed) => typed,
                FnArg::Receiver(receiver) => {
                    (receiver.mutability, receiver.attrs) = (None, Vec::new());
                    arguments.push(receiver.self_token.to_token_stream());
                    continue;
                }
            };
            let name = &param.name;
            (*typed.pat, typed.attrs) = (parse_quote!(#name), Vec::new());
            *typed.ty = self.resolve_self(&typed.ty);
            if param.is_dispatched {
                *typed.ty = self.expand_argument_type(param, &typed.ty);
            }
            arguments.push(name.to_token_stream());
        }
        if let syn::ReturnType::Type(_, output) = &mut sig.output {
            **output = self.resolve_self(output);
        }
        sig.ident = make_ident(
            &sig.ident.to_string(),
            make_generated_span(sig.ident.span()),
        );
        let (public, function) = (
            self.runtime.get_public_path(),
            self.target.expand_type(&self.runtime),
        );
        if let (Target::Member(..), Some(receiver)) = (&self.target, arguments.first_mut())
            && self.signature.params[0].get_form() == DispatchForm::Reference
        {
            let (class, upcast) = (
                self.signature.params[0].get_class(),
                if self.signature.params[0].is_mut() {
                    quote!(upcast_mut)
                } else {
                    quote!(upcast_ref)
                },
            );
            *receiver = quote!(#public::ClassType::#upcast::<#class>(#receiver));
        }
        let call = match self.decorated_call {
            Some(_) => quote!(__call_decorated),
            None => quote!(__call),
        };
        let (forwarding_attribute, suffix) = (
            self.form.expand_forwarding_attribute(),
            self.form.expand_await(),
        );
        Wrapper {
            attrs: Placement::Declaration.select(&item.attrs),
            vis: item.vis.clone(),
            sig,
            definition_attrs: quote!(#[inline(always)] #forwarding_attribute),
            body: quote!(<#function>::#call(#(#arguments),*)#suffix),
        }
    }

    /// A function with the declared signature and the attribute macros of `item`, which dispatches.
    fn build_decorated_call(&self, item: &FnItem) -> FnItem {
        let (mut sig, mut attrs) = (item.sig.clone(), Placement::Macro.select(&item.attrs));
        let mut arguments = Vec::new();
        for (input, param) in sig.inputs.iter_mut().zip(&self.signature.params) {
            let declared_name = get_param_name(input);
            let name = declared_name.as_ref().unwrap_or(&param.name);
            match input {
                FnArg::Receiver(receiver) => receiver.mutability = None,
                FnArg::Typed(typed) => {
                    typed.attrs.clear();
                    // In parentheses, a generated name is not a parameter name to `tracing::instrument`.
                    *typed.pat = match declared_name {
                        Some(_) => parse_quote!(#name),
                        None => parse_quote!((#name)),
                    };
                }
            }
            arguments.push(name.clone());
        }
        attrs.push(parse_quote!(#[allow(unused_parens, clippy::used_underscore_binding)]));
        let (forwarding_attribute, suffix) = (
            self.form.expand_forwarding_attribute(),
            self.form.expand_await(),
        );
        attrs.push(parse_quote!(#forwarding_attribute));
        let function = self.target.expand_type(&self.runtime);
        FnItem {
            attrs,
            vis: Visibility::Inherited,
            sig,
            body: Some(parse_quote!({ <#function>::__call(#(#arguments),*)#suffix })),
        }
    }

    /// In a trait, `Self` would be the subclass.
    fn resolve_self(&self, ty: &Type) -> Type {
        match self.target {
            Target::Member(..) => {
                super::lifetimes::replace_self(ty, self.signature.params[0].get_class())
            }
            Target::Free(_) => ty.clone(),
        }
    }
}

impl Expansion {
    /// Returns the wrapper of a member function, which its block emits.
    pub(super) fn add_function(
        &mut self,
        options: TokenStream,
        mut item: FnItem,
        block: Option<&Block>,
    ) -> Option<Wrapper> {
        let mut function = match Function::new(options, &item, block) {
            Ok(function) => function,
            Err(error) => {
                self.items.extend(expand_fallback(&error, &item, block));
                return None;
            }
        };
        if has_attribute_macro(&item.attrs) {
            let name = self.make_symbol_name(&function.ident, block, "decorated");
            let call = function.build_decorated_call(&item);
            function.decorated_call =
                Some(self.emit_function(call, block, Some(name), &function.runtime));
        }
        let wrapper = function.build_wrapper(&item);
        if item.body.is_some() {
            item.attrs = Placement::Body.select(&item.attrs);
            if function.combination.is_some() {
                let item_type =
                    function.get_item_type(&super::signature::get_output_type(&item.sig));
                item.sig.output = parse_quote!(-> #item_type);
            }
            let default = self.add_body(
                item,
                block,
                function.target.clone(),
                "default",
                function.runtime.clone(),
            );
            function.methods.push(default);
        }
        let wrapper = if block.is_some() {
            Some(wrapper)
        } else {
            let (
                Wrapper {
                    attrs,
                    vis,
                    sig,
                    definition_attrs,
                    body,
                },
                cfgs,
                name,
            ) = (wrapper, &function.cfgs, &function.ident);
            let docs = format!(
                "The generic function [`{0}`](fn@{0}): its methods, and other ways to call it.",
                get_unraw_name(name)
            );
            let name = make_ident(&name.to_string(), make_generated_span(name.span()));
            self.items.extend(quote! {
                #(#attrs)*
                #definition_attrs
                #vis #sig { #body }
                #cfgs
                #[doc = #docs]
                #[allow(non_camel_case_types, missing_copy_implementations, missing_debug_implementations)]
                #vis struct #name {}
            });
            None
        };
        self.functions.push(function);
        wrapper
    }
}
