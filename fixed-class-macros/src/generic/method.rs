//! One method, free or in a `#[methods]` block.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{FnArg, Path, PathArguments, ReturnType, Token, Type, parse_quote};

use super::form::Form;
use super::impl_block::Block;
use super::lifetimes::{self, replace_self, strip_groups};
use super::recursion::validate_no_self_dispatch;
use super::signature::{borrows_receiver, get_input_type, get_output_type, validate_signature};
use super::symbol::expand_symbol;
use super::{Expansion, FnItem, Role};
use crate::support::{
    Runtime, compute_hash, get_unraw_name, make_generated_span, make_local_ident,
    make_unknown_option_error, parse_crate_path,
};

/// A generic function, as a method names it.
#[derive(Clone)]
pub enum Target {
    /// `launch`, which is also a type.
    Free(Path),
    /// `Shape::area`
    Member(Box<Type>, Ident),
}

impl Target {
    /// A module is written in lower case, and a class is not.
    fn new(mut path: Path, block: Option<&Block>) -> Self {
        let is_type = |segment: &syn::PathSegment| {
            get_unraw_name(&segment.ident).starts_with(char::is_uppercase)
                || !segment.arguments.is_none()
        };
        let Some(name) = path
            .segments
            .last()
            .map(|last| last.ident.clone())
            .filter(|_| path.segments.iter().rev().nth(1).is_some_and(is_type))
        else {
            return Self::Free(path);
        };
        path.segments = path
            .segments
            .iter()
            .take(path.segments.len() - 1)
            .cloned()
            .collect();
        let owner: Type = parse_quote!(#path);
        Self::Member(
            Box::new(
                block.map_or_else(|| owner.clone(), |block| replace_self(&owner, &block.owner)),
            ),
            name,
        )
    }

    /// Returns a key that is equal for targets with the same tokens.
    pub fn get_key(&self) -> String {
        match self {
            Self::Free(path) => path.to_token_stream().to_string(),
            Self::Member(owner, name) => {
                format!("{}::{}", quote!(#owner), Self::make_constant_name(name))
            }
        }
    }

    /// Returns the name of a member function's handle constant: `AREA` for `area`.
    pub fn make_constant_name(name: &Ident) -> Ident {
        Ident::new(&get_unraw_name(name).to_uppercase(), name.span())
    }

    /// Encodes a member's name as a const argument. `area` and `AREA` have the same hash.
    pub fn hash_name(name: &Ident) -> u64 {
        compute_hash(Self::make_constant_name(name).to_string())
    }

    /// A value of the function's type.
    pub fn expand_handle(&self) -> TokenStream {
        match self {
            Self::Free(path) => {
                quote_spanned!(make_generated_span(path.span())=> <#path>::__HANDLE)
            }
            Self::Member(owner, name) => {
                let constant = Self::make_constant_name(name);
                quote_spanned!(name.span()=> <#owner>::#constant)
            }
        }
    }

    pub fn expand_type(&self, runtime: &Runtime) -> TokenStream {
        match self {
            Self::Free(path) => path.to_token_stream(),
            Self::Member(owner, name) => {
                let (private, hash) = (runtime.get_private_path(), Self::hash_name(name));
                quote!(<#owner as #private::HasGeneric<#hash>>::Function)
            }
        }
    }
}

#[derive(Clone)]
pub struct Method {
    pub runtime: Runtime,
    pub cfgs: TokenStream,
    pub target: Target,
    /// A constant expression.
    pub descriptor: TokenStream,
    pub name: Ident,
    /// The type that names the method's thunk.
    pub symbol: Ident,
    pub is_default: bool,
    /// Equal for methods whose parameter types have the same tokens.
    pub shape: String,
}

impl Method {
    pub fn expand_source(&self) -> TokenStream {
        let (private, name) = (self.runtime.get_private_path(), get_unraw_name(&self.name));
        let position = quote_spanned!(self.name.span()=> file: ::core::file!(), line: ::core::line!(), column: ::core::column!());
        quote!(#private::SourceLocation { name: #name, module: ::core::module_path!(), #position })
    }

    /// An invalid target must produce one error, so the key and the description share a constant.
    pub fn expand_registration(&self) -> TokenStream {
        let Self {
            cfgs, descriptor, ..
        } = self;
        let (private, source) = (self.runtime.get_private_path(), self.expand_source());
        let open = Ident::new("open", make_generated_span(self.name.span()));
        quote! {
            #cfgs
            #private::register!(method, #private::MethodEntry::new(|| #descriptor.#open(#source)));
        }
    }
}

impl Expansion {
    pub(super) fn add_method(&mut self, role: &Role, mut item: FnItem, block: Option<&Block>) {
        let mut runtime = block.map(|block| block.runtime.clone()).unwrap_or_default();
        let parsed = parse_options(role, &mut runtime).and_then(|path| {
            validate_signature(&item.sig, block.is_some())?;
            validate_role(role, &item)?;
            if let Some(last) = path
                .segments
                .last()
                .filter(|last| !last.arguments.is_none())
            {
                let message = "a generic function takes no type arguments; remove them";
                return Err(syn::Error::new_spanned(&last.arguments, message));
            }
            Ok(Target::new(path, block))
        });
        let Some(target) = self.errors.collect_error(parsed) else {
            return;
        };
        if role.name == "method" || role.name == "around" {
            self.errors.collect_error(validate_no_self_dispatch(
                &mut item, &target, block, &runtime,
            ));
        }
        let takes_next = complete_next(&mut item.sig, role, &target, &runtime);
        let adapter = match role.name.to_string().as_str() {
            "method" if takes_next => "chained".to_owned(),
            "method" => "leaf".to_owned(),
            qualifier => qualifier.to_owned(),
        };
        let method = self.add_body(item, block, target, &adapter, runtime);
        self.methods.push(method);
    }

    /// Emits the user's method body, and returns the method that calls it.
    pub(super) fn add_body(
        &mut self,
        mut item: FnItem,
        block: Option<&Block>,
        target: Target,
        adapter: &str,
        runtime: Runtime,
    ) -> Method {
        if let Some(body) = &mut item.body {
            crate::fields::lower_method(&item.sig, body, &syn::Generics::default(), &runtime);
        }
        let (cfgs, form, sig) = (item.collect_cfgs(), Form::new(&item), &item.sig);
        let (name, is_default) = (sig.ident.clone(), adapter == "default");
        let span = make_generated_span(name.span());
        let role = match adapter {
            "leaf" | "chained" => "method",
            other => other,
        };
        let symbol = self.make_symbol_name(&name, block, role);
        let is_leaf = is_default || adapter == "leaf";
        let arguments = Vec::from_iter(
            (0..sig.inputs.len()).map(|index| make_local_ident(&format!("__argument{index}"))),
        );
        let types = sig
            .inputs
            .iter()
            .map(get_input_type)
            .filter(|ty| !is_next(ty));
        let shape = quote!(#(#types)*).to_string()
            + &block
                .map(|block| block.class.to_token_stream().to_string())
                .unwrap_or_default();
        let path = self.emit_function(item, block, is_default.then(|| symbol.clone()), &runtime);
        self.symbols.extend(expand_symbol(
            &symbol,
            is_leaf,
            self.is_sealed,
            form.tracks_caller.then_some((&path, &arguments)),
            &cfgs,
            &runtime,
        ));
        let adapter = format_ident!(
            "__{}",
            if is_default { "leaf" } else { adapter },
            span = span
        );
        let mut handle = target.expand_handle();
        if !is_default {
            let (form, private) = (form.expand_arguments(), runtime.get_private_path());
            let check = quote!(#private::check_form::<#form, _, _, _, _>);
            let check = relocate_tokens(check, span);
            handle = quote_spanned!(span=> #check(#handle));
        }
        let body = if form.has_witness() {
            let witness = make_local_ident("__witness");
            let mut call = quote_spanned!(span=> #path(#(#arguments),*));
            if form.is_async {
                let private = relocate_tokens(runtime.get_private_path(), span);
                call = quote_spanned!(span=> #private::MethodFuture::new(#witness, #call));
            } else if form.tracks_caller {
                call = expand_uncoerced_call(&witness, &path, &arguments, span);
            }
            quote_spanned!(span=> |#witness, #(#arguments),*| #call)
        } else {
            path
        };
        let descriptor =
            quote_spanned!(span=> #handle.#adapter(&#body, ::core::marker::PhantomData::<#symbol>));
        Method {
            runtime,
            cfgs,
            target,
            descriptor,
            name,
            symbol,
            is_default,
            shape,
        }
    }
}

/// Calls `path` with no coercion of an argument or the result. `MethodSymbol::call_body` relies on the
/// closure having exactly the types of the body.
fn expand_uncoerced_call(
    witness: &Ident,
    path: &TokenStream,
    arguments: &[Ident],
    span: Span,
) -> TokenStream {
    let types = Vec::from_iter((0..arguments.len()).map(|index| format_ident!("__Type{index}")));
    let [body, tuple] = ["__body", "__arguments"].map(make_local_ident);
    quote_spanned! {span=> {
        fn __call_uncoerced<__Bounds, __Result, #(#types),*>(
            _: ::core::marker::PhantomData<(__Bounds, __Result)>,
            (#(#arguments,)*): (#(#types,)*),
            #body: impl ::core::ops::FnOnce(#(#types),*) -> __Result,
        ) -> __Result {
            #body(#(#arguments),*)
        }
        let #tuple = (#(#arguments,)*);
        __call_uncoerced(#witness, #tuple, #path)
    }}
}

/// Makes errors in the top-level `tokens` point at `location`, and keeps their hygiene.
fn relocate_tokens(tokens: TokenStream, location: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(location));
        token
    };
    tokens.into_iter().map(relocate).collect()
}

fn parse_options(role: &Role, runtime: &mut Runtime) -> syn::Result<Path> {
    let name = &role.name;
    let parse = |input: ParseStream<'_>| {
        let usage = |_| {
            syn::Error::new(
                name.span(),
                format!(
                    "expected the path of a generic function: `#[{name}(function)]` or `#[{name}(Class::function)]`"
                ),
            )
        };
        let path: Path = input.parse().map_err(usage)?;
        input.parse::<Option<Token![,]>>()?;
        let options = syn::meta::parser(|meta| match meta.path.is_ident("crate") {
            true => parse_crate_path(&meta).map(|path| runtime.0 = Some(path)),
            false => Err(make_unknown_option_error(&meta, &["crate"])),
        });
        options.parse2(input.parse()?).map(|()| path)
    };
    parse.parse2(role.options.clone())
}

fn validate_role(role: &Role, item: &FnItem) -> syn::Result<()> {
    let (name, sig) = (&role.name, &item.sig);
    if item.body.is_none() {
        return Err(syn::Error::new_spanned(sig, "a method needs a body"));
    }
    let mut leading_inputs = sig.inputs.iter().rev().skip(1);
    if let Some(next) = leading_inputs.find(|input| is_next(&get_input_type(input))) {
        return Err(syn::Error::new_spanned(
            next,
            "`Next` must be the last parameter of a method",
        ));
    }
    if name != "before" && name != "after" {
        return Ok(());
    }
    if let Some(next) = sig
        .inputs
        .last()
        .filter(|last| is_next(&get_input_type(last)))
    {
        return Err(syn::Error::new_spanned(
            next,
            format!(
                "`#[{name}]` methods cannot take `Next`, since all of them run; remove this parameter, or use `#[around]`"
            ),
        ));
    }
    match strip_groups(&get_output_type(sig)) {
        Type::Tuple(unit) if unit.elems.is_empty() => Ok(()),
        output => Err(syn::Error::new_spanned(
            output,
            format!(
                "`#[{name}]` methods return nothing; to change the result or reject the call, use `#[around]`"
            ),
        )),
    }
}

pub fn is_next(ty: &Type) -> bool {
    let Type::Path(path) = strip_groups(ty) else {
        return false;
    };
    path.path.segments.last().is_some_and(|last| {
        last.ident == "Next"
            && match &last.arguments {
                PathArguments::AngleBracketed(arguments) => arguments
                    .args
                    .iter()
                    .all(|argument| matches!(argument, syn::GenericArgument::Lifetime(_))),
                other => other.is_none(),
            }
    })
}

/// Fills in the parameters of a last `Next`, and gives an around method one if it has none. That
/// adds a lifetime, so a result that borrowed from the only other one needs an explicit lifetime.
fn complete_next(
    sig: &mut syn::Signature,
    role: &Role,
    target: &Target,
    runtime: &Runtime,
) -> bool {
    let written = sig
        .inputs
        .last()
        .filter(|last| is_next(&get_input_type(last)))
        .cloned();
    let public = runtime.get_public_path();
    let mut next = match written {
        Some(FnArg::Typed(next)) => {
            sig.inputs = sig
                .inputs
                .iter()
                .take(sig.inputs.len() - 1)
                .cloned()
                .collect();
            next
        }
        _ if role.name == "around" => parse_quote!(_: #public::Next),
        _ => return false,
    };
    if let (false, ReturnType::Type(_, output)) = (borrows_receiver(sig), &mut sig.output)
        && lifetimes::collect_lifetimes(output)
            .iter()
            .any(lifetimes::is_elided)
    {
        let mut types = Vec::from_iter(sig.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(&mut *typed.ty),
            FnArg::Receiver(_) => None,
        }));
        let named = lifetimes::name_elided(&mut types, false, output).unwrap_or_default();
        sig.generics.params.extend(
            named
                .into_iter()
                .map(|lifetime| syn::GenericParam::Lifetime(parse_quote!(#lifetime))),
        );
    }
    if let Type::Path(mut path) = strip_groups(&next.ty).clone()
        && let Some(last) = path.path.segments.last_mut()
    {
        let function = target.expand_type(runtime);
        last.arguments = PathArguments::AngleBracketed(parse_quote!(<'_, #function>));
        *next.ty = Type::Path(path);
    }
    sig.inputs.push(FnArg::Typed(next));
    true
}
