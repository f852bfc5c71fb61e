//! A generic function's signature, with every lifetime named.

use super::bounds::{Outlives, collect_bounds};
use super::dispatch::{DispatchForm, DispatchOption, replace_identifiers};
use super::handle_receiver::find_handle_form;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    FnArg, GenericParam, Lifetime, Pat, ReceiverKind, ReturnType, Safety, Type, TypeReference,
    parse_quote,
};

use super::lifetimes::{self, replace_self, strip_groups};
use crate::support::{get_unraw_name, make_ident, make_local_ident};

const MAX_DISPATCHED: usize = 4;

pub struct Signature {
    pub lifetimes: Vec<Lifetime>,
    pub bounds: Vec<Outlives>,
    pub params: Vec<Param>,
    pub output: Type,
}

pub struct Param {
    /// The parameter's hygienic name in generated code.
    pub name: Ident,
    pub ty: Type,
    pub is_dispatched: bool,
    /// For a dispatched key, the expression for its pool, in terms of the hygienic names.
    pub pool: Option<TokenStream>,
}

impl Param {
    pub fn as_reference(&self) -> Option<&TypeReference> {
        match strip_groups(&self.ty) {
            Type::Reference(reference) => Some(reference),
            _ => None,
        }
    }

    pub fn is_mut(&self) -> bool {
        self.as_reference()
            .is_some_and(|reference| reference.mutability.is_some())
    }

    pub fn get_lifetime(&self) -> Option<&Lifetime> {
        self.as_reference()?.lifetime.as_ref()
    }

    /// Whether this is a dispatched `Obj`. It is passed like an ordinary argument, so it is dropped on
    /// every path, and only its layout is dispatched on.
    pub fn is_consumed(&self) -> bool {
        self.is_dispatched && self.get_form() == DispatchForm::Owner
    }

    /// The form of a dispatched parameter.
    pub fn get_form(&self) -> DispatchForm {
        DispatchForm::classify(&self.ty).map_or(DispatchForm::Reference, |(form, _)| form)
    }

    /// The class of a dispatched parameter.
    pub fn get_class(&self) -> &Type {
        DispatchForm::classify(&self.ty).map_or(&self.ty, |(_, class)| class)
    }
}

/// Rejects the signature features that neither a generic function nor a method supports.
pub fn validate_signature(sig: &syn::Signature, in_block: bool) -> syn::Result<()> {
    let reject =
        |tokens: &dyn ToTokens, message: &str| Err(syn::Error::new_spanned(tokens, message));
    if sig.constness.is_some()
        || sig.abi.is_some()
        || sig.variadic.is_some()
        || !matches!(sig.safety, Safety::Default)
    {
        return reject(
            &sig.fn_token,
            "a generic function or method cannot be `const`, `unsafe` or `extern`",
        );
    }
    let unsupported = sig
        .generics
        .params
        .iter()
        .find(|param| !matches!(param, GenericParam::Lifetime(_)))
        .map(ToTokens::to_token_stream);
    let output = match &sig.output {
        ReturnType::Type(_, output) => Some(&**output),
        ReturnType::Default => None,
    };
    let impl_trait = iter_input_types(sig)
        .chain(output)
        .find_map(lifetimes::find_impl_trait)
        .map(ToTokens::into_token_stream);
    if let Some(tokens) = unsupported.or(impl_trait) {
        return reject(
            &tokens,
            "a generic function or method cannot have type parameters or `impl Trait`; use `dyn Trait`",
        );
    }
    collect_bounds(sig)?;
    match sig.receiver() {
        Some(receiver) if !in_block => reject(
            receiver,
            "to use `self` here, put `#[methods]` on the `impl` block",
        ),
        Some(receiver) if !has_reference_receiver(sig) && find_handle_form(sig).is_none() => {
            reject(
                receiver,
                "the receiver must be `&self`, `&mut self`, `self: &Shared<Self>` or, to consume the instance, `self: Obj<Self>`",
            )
        }
        None if in_block => reject(
            &sig.ident,
            "a generic function or method in a `#[methods]` block must take `&self` or `&mut self`; add a receiver, or make it a free function",
        ),
        _ => Ok(()),
    }
}

/// Whether an elided lifetime in the result is that of the receiver.
pub fn borrows_receiver(sig: &syn::Signature) -> bool {
    sig.receiver().is_some() && find_handle_form(sig) != Some(DispatchForm::Owner)
}

fn has_reference_receiver(sig: &syn::Signature) -> bool {
    let receiver = sig.inputs.first().map(get_input_type);
    matches!(receiver.as_ref().map(strip_groups), Some(Type::Reference(reference))
        if matches!(strip_groups(&reference.elem), Type::Path(path) if path.path.is_ident("Self")))
}

/// Changes `self: &Class` to `self: &Self`, which a trait requires.
pub fn normalize_receiver(sig: &mut syn::Signature, class: &Type) {
    if let Some(FnArg::Receiver(receiver)) = sig.inputs.first_mut()
        && let ReceiverKind::Typed(_, ty) = &mut receiver.kind
        && let Some((form @ DispatchForm::Reference, referent)) = DispatchForm::classify(ty)
        && quote!(#referent).to_string() == quote!(#class).to_string()
    {
        **ty = form.replace_class(ty, &quote!(Self));
    }
}

fn iter_input_types(sig: &syn::Signature) -> impl Iterator<Item = &Type> {
    sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.ty),
        FnArg::Receiver(_) => None,
    })
}

pub fn get_input_type(input: &FnArg) -> Type {
    match input {
        FnArg::Typed(typed) => (*typed.ty).clone(),
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Reference(and, lifetime, mutability) => {
                parse_quote!(#and #lifetime #mutability Self)
            }
            ReceiverKind::Typed(_, ty) => (**ty).clone(),
            _ => parse_quote!(Self),
        },
    }
}

pub fn get_output_type(sig: &syn::Signature) -> Type {
    match &sig.output {
        ReturnType::Type(_, output) => (**output).clone(),
        ReturnType::Default => parse_quote!(()),
    }
}

pub fn get_param_name(input: &FnArg) -> Option<Ident> {
    match input {
        FnArg::Receiver(receiver) => Some(Ident::new("self", receiver.self_token.span)),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(pattern) => Some(pattern.ident.clone()),
            _ => None,
        },
    }
}

impl Signature {
    /// `class` is what `Self` means, in a `#[methods]` block.
    pub fn new(
        sig: &syn::Signature,
        dispatch: &[DispatchOption],
        class: Option<&Type>,
    ) -> syn::Result<Self> {
        validate_signature(sig, class.is_some())?;
        let names: Vec<_> = sig.inputs.iter().map(get_param_name).collect();
        if let Some(unknown) = dispatch
            .iter()
            .map(|option| &option.name)
            .find(|expected| !names.iter().flatten().any(|name| name == *expected))
        {
            return Err(syn::Error::new_spanned(
                unknown,
                format!("the function has no parameter `{unknown}` to dispatch on"),
            ));
        }
        let resolve = |ty: Type| class.map_or_else(|| ty.clone(), |class| replace_self(&ty, class));
        let params = sig
            .inputs
            .iter()
            .zip(&names)
            .enumerate()
            .map(|(index, (input, name))| Param {
                is_dispatched: if dispatch.is_empty() {
                    index == 0
                } else {
                    dispatch
                        .iter()
                        .any(|option| name.as_ref() == Some(&option.name))
                },
                name: match name {
                    Some(name) if name != "self" => {
                        make_ident(&name.to_string(), Span::mixed_site())
                    }
                    _ => make_local_ident(&format!("arg_{index}")),
                },
                ty: resolve(get_input_type(input)),
                pool: None,
            });
        let mut signature = Self {
            lifetimes: sig
                .generics
                .lifetimes()
                .map(|param| param.lifetime.clone())
                .collect(),
            bounds: collect_bounds(sig)?,
            params: params.collect(),
            output: resolve(get_output_type(sig)),
        };
        signature.attach_pools(dispatch, &names);
        signature.validate_dispatched(sig)?;
        let mut types: Vec<_> = signature
            .params
            .iter_mut()
            .map(|param| &mut param.ty)
            .collect();
        let Some(named) =
            lifetimes::name_elided(&mut types, borrows_receiver(sig), &mut signature.output)
        else {
            return Err(syn::Error::new_spanned(
                &sig.output,
                "missing lifetime specifier; name the lifetime of the parameter that the result borrows from",
            ));
        };
        signature.lifetimes.extend(named);
        Ok(signature)
    }

    /// `names` are the parameters' names as the user wrote them.
    fn attach_pools(&mut self, dispatch: &[DispatchOption], names: &[Option<Ident>]) {
        let find_index = |ident: &Ident| names.iter().position(|name| name.as_ref() == Some(ident));
        for option in dispatch {
            if let (Some(pool), Some(index)) = (&option.pool, find_index(&option.name)) {
                let pool = replace_identifiers(
                    pool.to_token_stream(),
                    &mut |ident| match find_index(&ident) {
                        Some(index) => {
                            let mut name = self.params[index].name.clone();
                            name.set_span(name.span().located_at(ident.span()));
                            name
                        }
                        None if ident == "Self" => Ident::new("__Self", ident.span()),
                        None => ident,
                    },
                );
                self.params[index].pool = Some(pool);
            }
        }
    }

    fn validate_dispatched(&self, sig: &syn::Signature) -> syn::Result<()> {
        let dispatched = self
            .params
            .iter()
            .zip(&sig.inputs)
            .filter(|(param, _)| param.is_dispatched);
        for (param, input) in dispatched.clone() {
            let message = match (DispatchForm::classify(&param.ty), &param.pool) {
(Some((DispatchForm::Key, _)), None) => format!("a dispatched `Key` needs its pool; write `#[generic(dispatch({} in world.pool))]` with a path from another parameter", param.name),
(Some((DispatchForm::Key, _)), Some(_)) | (Some(_), None) => continue,
(_, Some(_)) => "a parameter that is dispatched with `in` must be a `Key<Class>`".to_owned(),
(None, None) => "a dispatched parameter must be `&Class`, `&mut Class`, `Obj<Class>`, `&Shared<Class>` or `Key<Class>`; to dispatch on other parameters, write `#[generic(dispatch(a, b))]`".to_owned(),
};
            return Err(syn::Error::new_spanned(input, message));
        }
        if let Some((_, input)) = dispatched.clone().nth(MAX_DISPATCHED) {
            return Err(syn::Error::new_spanned(
                input,
                format!(
                    "at most {MAX_DISPATCHED} parameters can be dispatched; remove this one from `dispatch`"
                ),
            ));
        }
        if self.params.is_empty() {
            return Err(syn::Error::new_spanned(
                &sig.ident,
                "a generic function needs a `&Class` or `&mut Class` parameter to dispatch on",
            ));
        }
        Ok(())
    }

    /// Adds the lifetime of an `async` function's futures, which all the others outlive.
    pub fn add_call_lifetime(&mut self) {
        let shorter = lifetimes::make_call_lifetime();
        let bounds = self.lifetimes.iter().map(|longer| Outlives {
            longer: longer.clone(),
            shorter: shorter.clone(),
        });
        self.bounds.extend(bounds);
        self.lifetimes.push(shorter);
    }

    /// The lifetime parameters, with their bounds.
    pub fn declare_lifetimes(&self) -> Vec<TokenStream> {
        let declare = |lifetime: &Lifetime| {
            let bounds = self.bounds.iter().filter(|bound| bound.longer == *lifetime);
            match &Vec::from_iter(bounds.map(|bound| &bound.shorter))[..] {
                [] => quote!(#lifetime),
                shorter => quote!(#lifetime: #(#shorter)+*),
            }
        };
        self.lifetimes.iter().map(declare).collect()
    }

    /// A zero-sized type that names every lifetime, and is well-formed only if the bounds hold.
    pub fn make_witness_type(&self) -> Type {
        let lifetimes = &self.lifetimes;
        let bounds = self
            .bounds
            .iter()
            .map(|Outlives { longer, shorter }| quote!(&#shorter &#longer ()));
        parse_quote!(::core::marker::PhantomData<(#(&#lifetimes (),)* #(#bounds,)*)>)
    }

    pub fn iter_dispatched(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| param.is_dispatched)
    }

    pub fn iter_ordinary(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| !param.is_dispatched)
    }

    /// The `&mut` parameters whose borrow could escape a method: into another parameter or, if
    /// `through_result`, into the result. They cannot be reborrowed for consecutive methods.
    pub fn iter_escaping_borrows(&self, through_result: bool) -> impl Iterator<Item = &Param> {
        let types = self
            .params
            .iter()
            .map(|param| &param.ty)
            .chain(through_result.then_some(&self.output));
        // With `'a: 'b`, a borrow for `'a` can escape wherever `'b` occurs. A method's future is dropped
        // before the next method starts.
        let bounds = self.bounds.iter();
        let bounded = bounds
            .filter(|bound| bound.shorter != lifetimes::make_call_lifetime())
            .map(|bound| bound.longer.clone());
        let used_lifetimes =
            Vec::from_iter(types.flat_map(lifetimes::collect_lifetimes).chain(bounded));
        self.params
            .iter()
            .filter(|param| param.is_mut())
            .filter(move |param| {
                param.get_lifetime().is_some_and(|own| {
                    get_unraw_name(&own.ident) == "static"
                        || used_lifetimes.iter().filter(|&other| other == own).count() > 1
                })
            })
    }

    /// A type of this signature, with its lifetimes renamed for a `for<..>`.
    pub fn rebind(&self, ty: &Type) -> Type {
        self.replace_lifetimes(ty, lifetimes::rename_for_binder)
    }

    /// A type of this signature, with `replace` applied to the signature's own lifetimes.
    pub fn replace_lifetimes(&self, ty: &Type, replace: impl Fn(&Lifetime) -> Lifetime) -> Type {
        let mut ty = ty.clone();
        lifetimes::visit_lifetimes(&mut ty, |lifetime| {
            if self.lifetimes.contains(lifetime) {
                *lifetime = replace(lifetime);
            }
        });
        ty
    }
}
