//! `#[export]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, ItemFn, Lifetime, Signature, Type, parse_quote};

use crate::generic::conditional::{remove_disabled_params, split_on_predicate};
use crate::generic::{get_output_type, has_early_bound_lifetime, lifetimes};
use crate::support::{
    Errors, Runtime, allow_lints, get_unraw_name, make_generated_span, make_unknown_option_error,
    parse_crate_path, set_once,
};

pub fn expand_export(options: TokenStream, item: TokenStream) -> TokenStream {
    if let Some(invocations) = split_on_predicate("export", Some(&options), &item) {
        return invocations;
    }
    let (mut errors, mut runtime) = (Errors::default(), Runtime::default());
    let parser = syn::meta::parser(|meta| match meta.path.is_ident("crate") {
        true => set_once(&meta, &mut runtime.0, parse_crate_path(&meta)?),
        false => Err(make_unknown_option_error(&meta, &["crate"])),
    });
    errors.collect_error(parser.parse2(options));
    let function = syn::parse2::<ItemFn>(item.clone()).map_err(|error| {
        syn::Error::new(
            error.span(),
            "`#[export]` can only be applied to a function",
        )
    });
    let mut function = errors.collect_error(function);
    if let Some(function) = &mut function {
        remove_disabled_params(&mut function.sig);
    }
    if let Some(function) = &function {
        validate_signature(&function.sig, &mut errors);
    }
    let checked = function.filter(|_| errors.is_empty());
    let entry = checked.map(|function| expand_registration(&function.sig, &runtime));
    quote!(#item #entry #errors)
}

fn validate_signature(sig: &Signature, errors: &mut Errors) {
    let safety = sig.safety.to_token_stream();
    if !safety.is_empty() {
        errors.push_spanned(
            &safety,
            format!("an exported function cannot be `{safety}`"),
        );
    }
    let generics = sig.generics.params.iter();
    for param in generics.filter(|param| !matches!(param, GenericParam::Lifetime(_))) {
        errors.push_spanned(param, "an exported function cannot be generic");
    }
    if sig.asyncness.is_none() && has_early_bound_lifetime(sig) {
        errors.push_spanned(&sig.generics, "an export is a function pointer, so each lifetime must be in a parameter and have no bound; use one lifetime for the related borrows, or `#[generic]`");
    }
    for input in &sig.inputs {
        let FnArg::Typed(typed) = input else {
            errors.push_spanned(
                input,
                "only a free function can be exported; a `#[method]` is loaded without `#[export]`",
            );
            continue;
        };
        if let Some(found) = lifetimes::find_impl_trait(&typed.ty) {
            errors.push_spanned(found, "an exported function cannot be generic");
        }
    }
    if let Some(found) = lifetimes::find_impl_trait(&get_output_type(sig)) {
        errors.push_spanned(
            found,
            "an exported function must name the type that it returns",
        );
    }
}

/// The function pointer type of an export.
struct PointerType {
    binder: Vec<Lifetime>,
    params: Vec<Type>,
    output: Type,
}

impl PointerType {
    fn new(sig: &Signature) -> Self {
        let params = sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some((*typed.ty).clone()),
            FnArg::Receiver(_) => None,
        });
        Self {
            binder: Vec::from_iter(sig.generics.lifetimes().map(|param| param.lifetime.clone())),
            params: params.collect(),
            output: get_output_type(sig),
        }
    }

    /// Gives every borrow the lifetime of the future. Returns the item that declares `__IS_SEND`.
    fn wrap_in_future(&mut self, runtime: &Runtime) -> TokenStream {
        let (public, private) = (runtime.get_public_path(), runtime.get_private_path());
        let declared = std::mem::take(&mut self.binder);
        let replace_borrows = |ty: &mut Type, replacement: &Lifetime| {
            lifetimes::visit_lifetimes(ty, |lifetime| {
                if lifetimes::is_elided(lifetime) || declared.contains(lifetime) {
                    *lifetime = replacement.clone();
                }
            });
        };
        let params = &self.params;
        let mut captured: Type = parse_quote!((#(#params,)*));
        let borrows = lifetimes::collect_lifetimes(&captured);
        let mut lifetime = parse_quote!('static);
        replace_borrows(&mut captured, &lifetime);
        if borrows.iter().any(|borrow| borrow.ident != "static") {
            lifetime = lifetimes::make_call_lifetime();
            self.binder.push(lifetime.clone());
        }
        for ty in self.params.iter_mut().chain([&mut self.output]) {
            replace_borrows(ty, &lifetime);
        }
        let output = &self.output;
        self.output = parse_quote!(#public::reload::ExportFuture<#lifetime, #output, __IS_SEND>);
        quote! {
            #[allow(unused_imports)]
            use #private::OwnedFallback as _;
            const __IS_SEND: ::core::primitive::bool = <#private::Owned<#captured>>::__IS_SEND;
        }
    }

    /// Whether the function is unsound to call with some lifetimes: it borrows in its result, or a
    /// parameter names a lifetime.
    fn constrains_lifetimes(&self) -> bool {
        let mut inputs = self.params.iter().flat_map(lifetimes::collect_lifetimes);
        let outputs = lifetimes::collect_lifetimes(&self.output);
        inputs.any(|lifetime| !lifetimes::is_elided(&lifetime))
            || outputs.iter().any(|lifetime| lifetime.ident != "static")
    }
}

fn expand_registration(sig: &Signature, runtime: &Runtime) -> TokenStream {
    let (private, function, name) = (
        runtime.get_private_path(),
        &sig.ident,
        get_unraw_name(&sig.ident),
    );
    let mut pointer = PointerType::new(sig);
    let span = make_generated_span(pointer.output.span());
    let send_flag = sig.asyncness.map(|_| pointer.wrap_in_future(runtime));
    let constrains_lifetimes = pointer.constrains_lifetimes();
    let PointerType {
        binder,
        params,
        output,
    } = &pointer;
    let arguments =
        Vec::from_iter((0..params.len()).map(|index| format_ident!("__argument{index}")));
    let (tuple, call) = (
        quote!((#(#arguments,)*)),
        quote_spanned!(span=> #function(#(#arguments),*)),
    );
    let call = match (sig.asyncness, constrains_lifetimes) {
        (Some(_), _) => {
            quote_spanned!(span=> #private::create_export_future::<_, __IS_SEND>(#call))
        }
        (None, true) => quote_spanned!(span=> #private::cross_with_borrow(#tuple, |#tuple| #call)),
        (None, false) => quote_spanned!(span=> #private::cross(#tuple, |#tuple| #call)),
    };
    let allow = allow_lints();
    quote! {
        #allow
        const _: () = {
            #send_flag
            #private::register!(export, #private::Export::new(#name, || {
                let __pointer: for<#(#binder),*> fn(#(#params),*) -> #output = |#(#arguments),*| #call;
                // SAFETY: `__pointer` is a function pointer. Unless `constrains_lifetimes`, its
                // parameters name no lifetime and its result borrows nothing.
                unsafe { #private::Exported::new(#name, __pointer, #constrains_lifetimes) }
            }));
        };
    }
}
