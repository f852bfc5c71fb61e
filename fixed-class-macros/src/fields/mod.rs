//! Field syntax: rewrites `parameter.x` in a function's body to an access of the slot `x`.
//! `access/fields.rs` in the runtime explains the result.
//!
//! A macro cannot see whether a parameter's type is a class. But a class has a macro under its own
//! name, so the body passes through the macro of each such type, or through a fallback where there
//! is none, and then returns to [`resume_lowering`].
//!
//! For rust-analyzer, a class has real fields and no body is rewritten. Completion, types and
//! navigation then work as for a struct, also in a body with a syntax error.

mod attribute;
mod lower;
mod macro_arguments;
mod operands;
mod usage;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Block, FnArg, Generics, Pat, Path, ReceiverKind, Stmt, Type};

pub use attribute::{apply_attribute, apply_block_attribute, expand_attribute};

use crate::class::get_macro_path;
use crate::generic::DispatchForm;
use crate::generic::lifetimes::strip_groups;
use crate::support::{Runtime, is_rust_analyzer, make_generated_span};
use usage::Usage;

/// An import of one of these names is ambiguous if a glob import shadows the standard prelude.
const PRELUDE_TYPES: [&str; 5] = ["Box", "Option", "Result", "String", "Vec"];

/// A parameter that is, or may be, a reference to a class or an `Obj`.
struct Parameter {
    name: Ident,
    /// It is a `&mut` or an `Obj`.
    is_exclusive: bool,
    /// It is an `Obj`.
    is_owner: bool,
    /// It is declared as `mut name`.
    is_assignable: bool,
}

impl Parameter {
    fn has_name(&self, name: &Ident) -> bool {
        name.unraw() == self.name.unraw()
    }
}

/// The parameters of a function that use field syntax.
#[derive(Clone, Copy)]
enum Selection<'a> {
    /// Each reference to a class, and each `Obj`. The type and the generics are those of the `impl` block.
    /// Without a type, `Self` is known to be a class.
    Inferred(Option<&'a Type>, &'a Generics),
    Listed(&'a [Ident]),
}

/// Lowers the body of a method or a generic function, unless `#[fields]` has done so. `generics` are
/// those of its `impl` block.
pub fn lower_method(
    sig: &syn::Signature,
    body: &mut Block,
    generics: &Generics,
    runtime: &Runtime,
) {
    if !attribute::is_lowered(body) {
        lower_function(sig, body, runtime, Selection::Inferred(None, generics));
    }
}

fn lower_function(
    sig: &syn::Signature,
    body: &mut Block,
    runtime: &Runtime,
    selection: Selection<'_>,
) {
    if is_rust_analyzer() {
        return;
    }
    let (tokens, mut unresolved) = (body.to_token_stream(), Vec::new());
    for (parameter, ty) in sig.inputs.iter().filter_map(parse_parameter) {
        if Usage::scan(tokens.clone(), &parameter.name)
            .fields
            .is_empty()
        {
            continue;
        }
        let ty = match selection {
            Selection::Listed(names) if names.contains(&parameter.name) => None,
            Selection::Listed(_) => continue,
            Selection::Inferred(self_type, _) if is_self_type(&ty) => self_type,
            Selection::Inferred(..) => Some(&ty),
        };
        match ty {
            None => lower::lower_parameter(body, &parameter, &runtime.get_private_path()),
            Some(ty) => unresolved
                .extend(find_class_macro(ty, sig, selection).map(|path| (parameter, path))),
        }
    }
    if !unresolved.is_empty() {
        defer_lowering(body, &unresolved, runtime);
    }
}

/// Returns a named parameter that is a reference or an `Obj`, and the type that it refers to.
fn parse_parameter(input: &FnArg) -> Option<(Parameter, Type)> {
    let (name, is_assignable, ty) = match input {
        FnArg::Receiver(receiver) => {
            let ty = match &receiver.kind {
                ReceiverKind::Reference(_, _, mutability) => &syn::parse_quote!(&#mutability Self),
                ReceiverKind::Typed(_, ty) => &**ty,
                _ => return None,
            };
            (
                receiver.self_token.into(),
                receiver.mutability.is_some(),
                ty.clone(),
            )
        }
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(pattern) if pattern.by_ref.is_none() => (
                pattern.ident.clone(),
                pattern.mutability.is_some(),
                (*typed.ty).clone(),
            ),
            _ => return None,
        },
    };
    let (is_exclusive, is_owner, referent) = match (strip_groups(&ty), DispatchForm::classify(&ty))
    {
        (Type::Reference(reference), _) => {
            (reference.mutability.is_some(), false, &*reference.elem)
        }
        (_, Some((DispatchForm::Owner, class))) => (true, true, class),
        _ => return None,
    };
    let parameter = Parameter {
        name,
        is_exclusive,
        is_owner,
        is_assignable,
    };
    Some((parameter, referent.clone()))
}

fn is_self_type(ty: &Type) -> bool {
    matches!(strip_groups(ty), Type::Path(path) if path.qself.is_none() && path.path.is_ident("Self"))
}

/// The path of the macro that `ty` has if it is a class, or `None` if `ty` cannot be imported.
fn find_class_macro(ty: &Type, sig: &syn::Signature, selection: Selection<'_>) -> Option<Path> {
    let Type::Path(syn::TypePath {
        qself: None, path, ..
    }) = strip_groups(ty)
    else {
        return None;
    };
    let outer_generics = match selection {
        Selection::Inferred(_, generics) => Some(generics),
        Selection::Listed(_) => None,
    };
    let first = &path.segments.first()?.ident;
    let mut type_params = [&sig.generics]
        .into_iter()
        .chain(outer_generics)
        .flat_map(Generics::type_params);
    // A module is written in lower case, so any other prefix makes this an associated type.
    let mut prefix = path.segments.iter().rev().skip(1);
    if PRELUDE_TYPES.iter().any(|name| first == name)
        || type_params.any(|param| param.ident == *first)
        || prefix.any(|segment| segment.ident.to_string().starts_with(char::is_uppercase))
    {
        return None;
    }
    let mut path = get_macro_path(path);
    for segment in &mut path.segments {
        // With the user's span, a path in edition 2015 would be relative to the crate root.
        if segment.ident != "$crate" {
            segment
                .ident
                .set_span(make_generated_span(segment.ident.span()));
        }
    }
    Some(path)
}

/// Replaces `body` with a call of each type's macro in turn, and then of `resume_lowering`.
fn defer_lowering(body: &mut Block, unresolved: &[(Parameter, Path)], runtime: &Runtime) {
    let private = runtime.get_private_path();
    let aliases =
        Vec::from_iter((0..unresolved.len()).map(|index| format_ident!("__Parameter{index}")));
    let (first, rest) = (&aliases[0], &aliases[1..]);
    let paths = unresolved.iter().map(|(_, path)| path);
    let parameters = unresolved.iter().map(|(parameter, _)| {
        let Parameter {
            name,
            is_exclusive,
            is_owner,
            is_assignable,
        } = parameter;
        quote!(#name #is_exclusive #is_owner #is_assignable)
    });
    // With a single expression, the body's braces would be reported as unnecessary.
    body.stmts.insert(
        0,
        syn::parse_quote!(
            const _: () = ();
        ),
    );
    // The inner import shadows the outer one only if it finds a macro.
    let tokens = quote! {
        use #private::{#(not_a_class as #aliases),*};
        {
            #(use #paths as #aliases;)*
            { #first! { #({#rest})* {#private::lower_fields} {#private} {#(#parameters)*} #body } }
        }
    };
    body.stmts = vec![Stmt::Expr(syn::Expr::Verbatim(tokens), None)];
}

/// Each type's macro has appended one token to the state: a literal for a class, and otherwise `_`.
pub fn resume_lowering(state: TokenStream) -> TokenStream {
    let parse = |state: ParseStream<'_>| {
        let (private, parameters, mut body): (Group, Group, Block) =
            (state.parse()?, state.parse()?, state.parse()?);
        let parameters = Vec::from_iter(parameters.stream());
        for parameter in parameters.chunks(4) {
            let [
                TokenTree::Ident(name),
                is_exclusive,
                is_owner,
                is_assignable,
            ] = parameter
            else {
                return Err(state.error("only `fixed-class` may call this macro"));
            };
            let parameter = Parameter {
                name: name.clone(),
                is_exclusive: is_exclusive.to_string() == "true",
                is_owner: is_owner.to_string() == "true",
                is_assignable: is_assignable.to_string() == "true",
            };
            if let TokenTree::Literal(_) = state.parse()? {
                lower::lower_parameter(&mut body, &parameter, &private.stream());
            }
        }
        Ok(body.into_token_stream())
    };
    parse
        .parse2(state)
        .unwrap_or_else(syn::Error::into_compile_error)
}
