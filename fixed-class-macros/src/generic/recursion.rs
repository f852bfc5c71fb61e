//! Rejects `Shape::area(self)` in a method of `Shape::area`. It resembles a call of the overridden
//! method, but dispatches to the same method again.
//!
//! So does `Square::area(self)`, through the extension trait, unless `Square` has an inherent `area`.
//! Only the compiler knows which, so that call is made ambiguous with a trait whose name is the fix.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    BinOp, Expr, ExprCall, ExprPath, FnArg, GenericArgument, Item, LocalInit, Macro, Pat, PatIdent,
    Path, PathArguments, Token, Type, TypeParamBound, parse_quote,
};

use super::FnItem;
use super::dispatch::DispatchForm;
use super::impl_block::Block;
use super::method::{Target, is_next};
use super::signature::get_input_type;
use crate::support::{PreservePrecedence, Runtime, allow_lints, get_unraw_name};

/// Also rewrites the calls in `item` that only the compiler can judge.
pub fn validate_no_self_dispatch(
    item: &mut FnItem,
    target: &Target,
    block: Option<&Block>,
    runtime: &Runtime,
) -> syn::Result<()> {
    let inputs = item.sig.inputs.iter();
    let params = inputs.filter(|input| !is_next(&get_input_type(input)));
    let first_type = item.sig.inputs.first().map(get_input_type);
    let specializer = match first_type.as_ref().and_then(DispatchForm::classify) {
        Some((DispatchForm::Reference, class)) => Some(block.map_or(class, |block| &block.class)),
        _ => None,
    };
    let mut finder = CallFinder {
        target,
        runtime,
        specializer,
        params: params.map(Param::new).collect(),
        is_conditional: false,
        call: None,
        rewrite_count: 0,
    };
    if let Some(body) = &mut item.body {
        finder.visit_block_mut(body);
    }
    let Some(call) = finder.call else {
        return Ok(());
    };
    let message = format!(
        "`{}` dispatches to this method again; to call the overridden method, add a last parameter `next: Next` and write `next.call(..)`",
        normalize_tokens(&call.func)
    );
    Err(syn::Error::new_spanned(call, message))
}

fn make_probe_name(function: &Ident) -> Ident {
    format_ident!("__is_in_scope_{}", get_unraw_name(function))
}

/// A method for the extension trait that has `function`, which shows whether that trait is in scope.
pub fn expand_scope_probe(function: &Ident) -> TokenStream {
    let probe = make_probe_name(function);
    quote!(#[doc(hidden)] fn #probe(&self) {})
}

fn normalize_tokens(tokens: &dyn ToTokens) -> String {
    let text = tokens.to_token_stream().to_string();
    let parts = text.split(" as ").map(|part| part.replace(' ', ""));
    Vec::from_iter(parts).join(" as ")
}

/// Returns `Trait` if `owner` is `FunctionsOf<dyn Trait>`, as in the `impl` of a `#[methods]` trait.
fn find_class_trait(owner: &Type) -> Option<&Path> {
    if let Type::Path(owner) = owner
        && let PathArguments::AngleBracketed(generics) = &owner.path.segments.last()?.arguments
        && owner.path.segments.last()?.ident == "FunctionsOf"
        && let GenericArgument::Type(Type::TraitObject(object)) = generics.args.first()?
        && let TypeParamBound::Trait(bound) = object.bounds.first()?
    {
        return Some(&bound.path);
    }
    None
}

struct Param {
    /// `None` if no variable is known to hold the original argument.
    name: Option<Ident>,
    may_be_dispatched: bool,
}

impl Param {
    fn new(input: &FnArg) -> Self {
        let name = match input {
            FnArg::Receiver(receiver) => Some(Ident::from(receiver.self_token)),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(pattern) if pattern.mutability.is_none() => Some(pattern.ident.clone()),
                _ => None,
            },
        };
        Self {
            name,
            may_be_dispatched: DispatchForm::classify(&get_input_type(input)).is_some(),
        }
    }

    fn is_passed_as(&self, argument: &Expr) -> bool {
        matches!((argument, &self.name), (Expr::Path(path), Some(name)) if path.path.is_ident(name))
    }
}

struct CallFinder<'a> {
    target: &'a Target,
    runtime: &'a Runtime,
    /// The class of the first parameter, if that is a reference.
    specializer: Option<&'a Type>,
    params: Vec<Param>,
    /// Set at the first expression that may branch, since any later one may be skipped.
    is_conditional: bool,
    call: Option<ExprCall>,
    rewrite_count: usize,
}

impl CallFinder<'_> {
    /// A conditional call may be a recursion that terminates. It is rejected only in the form
    /// `Class::function(self, ..)` with unchanged arguments, where a recursion would be `self.function(..)`.
    fn inspect_call(&mut self, call: &mut ExprCall) {
        let Expr::Path(callee) = &*call.func else {
            return;
        };
        let repeats_arguments = self.params.iter().zip(&call.args).all(|(param, argument)| {
            param.is_passed_as(argument) || !(param.may_be_dispatched || self.is_conditional)
        });
        if !repeats_arguments {
            return;
        }
        if self.is_target(callee) {
            self.call.get_or_insert_with(|| call.clone());
        } else if let Some(conflict) = self.expand_conflicting_trait(callee) {
            *call.func = parse_quote!(({ #conflict #callee }));
            self.rewrite_count += 1;
        }
    }

    fn is_target(&self, callee: &ExprPath) -> bool {
        let (owner, name) = match self.target {
            Target::Free(path) => {
                return !self.is_conditional && normalize_tokens(callee) == normalize_tokens(path);
            }
            Target::Member(owner, name) => (owner, name),
        };
        match find_class_trait(owner) {
            // The path of `<Class as Trait>::function` is `Trait::function`.
            Some(path) => normalize_tokens(&callee.path) == normalize_tokens(&quote!(#path::#name)),
            _ => normalize_tokens(callee) == normalize_tokens(&quote!(#owner::#name)),
        }
    }

    /// If `callee` is `Type::function`, returns a trait that has the same function wherever the trait
    /// that dispatches it applies. An inherent function takes precedence over both.
    fn expand_conflicting_trait(&self, callee: &ExprPath) -> Option<TokenStream> {
        let (Target::Member(owner, name), Some(class)) = (self.target, self.specializer) else {
            return None;
        };
        let mut segments = callee.path.segments.iter().rev();
        if segments.next()?.ident != *name || (segments.next().is_none() && callee.qself.is_none())
        {
            return None;
        }
        let (public, private, allow, probe) = (
            self.runtime.get_public_path(),
            self.runtime.get_private_path(),
            allow_lints(),
            make_probe_name(name),
        );
        let is_in_scope = match find_class_trait(owner) {
            Some(_) => quote!(true),
            None => quote! {{
                trait __Fallback { fn #probe(&self) -> ::core::primitive::bool { false } }
                impl __Fallback for #public::Instance {}
                #private::is_zero_sized_result(|__instance: &#class| __instance.#probe())
            }},
        };
        Some(quote! {
            #allow
            const __IS_IN_SCOPE: ::core::primitive::bool = #is_in_scope;
            #allow
            trait call_the_overridden_method_with_next_call { fn #name() {} }
            #allow
            impl<__Class: ?::core::marker::Sized> call_the_overridden_method_with_next_call for __Class
            where __Class: #private::ClassIf<__IS_IN_SCOPE> {}
        })
    }
}

impl VisitMut for CallFinder<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.is_conditional |= match expr {
            Expr::Binary(binary) => matches!(binary.op, BinOp::And(_) | BinOp::Or(_)),
            Expr::Async(_) | Expr::Closure(_) | Expr::If(_) | Expr::Match(_) => true,
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) => true,
            _ => false,
        };
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Try(_) => self.is_conditional = true,
            Expr::Call(call) => self.inspect_call(call),
            _ => {}
        }
    }

    fn visit_local_init_mut(&mut self, init: &mut LocalInit) {
        visit_mut::visit_local_init_mut(self, init);
        self.is_conditional |= init.diverge.is_some();
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        for param in &mut self.params {
            param.name.take_if(|name| *name == pattern.ident);
        }
    }

    /// A macro may evaluate its arguments conditionally, or return.
    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        self.is_conditional = true;
        let parsed = invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let (Ok(mut arguments), previous_count) = (parsed, self.rewrite_count) else {
            return;
        };
        for argument in &mut arguments {
            visit_mut::visit_expr_mut(&mut PreservePrecedence, argument);
            self.visit_expr_mut(argument);
        }
        if self.rewrite_count != previous_count {
            invocation.tokens = arguments.into_token_stream();
        }
    }

    /// A nested item has its own parameters, and may shadow the function.
    fn visit_item_mut(&mut self, _: &mut Item) {
        self.is_conditional = true;
    }
}
