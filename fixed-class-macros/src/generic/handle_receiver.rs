//! Methods whose receiver is a handle: `self: &Shared<Self>` or `self: Obj<Self>`.
//!
//! Stable Rust does not allow those receivers, so such a method becomes one of a trait that is
//! implemented for the handle.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, FnArg, Item, Macro, Receiver, ReturnType, Type, TypeReference, parse_quote};

use super::dispatch::{DispatchForm, replace_identifiers};
use super::lifetimes::{replace_self, strip_groups};
use super::signature::get_input_type;
use crate::support::get_unraw_name;

/// The methods of `Shared` that take precedence over those of an extension trait, or conflict with them.
const SHARED_METHODS: [&str; 8] = [
    "class",
    "clone",
    "downcast",
    "read",
    "try_read",
    "try_write",
    "upcast",
    "write",
];

/// The same for `Obj`.
const OBJ_METHODS: [&str; 2] = ["downcast", "upcast"];

/// The form of the receiver of `sig`, if that is a handle.
pub fn find_handle_form(sig: &syn::Signature) -> Option<DispatchForm> {
    sig.receiver()?;
    let (form, _) = DispatchForm::classify(&get_input_type(&sig.inputs[0]))?;
    matches!(form, DispatchForm::Handle | DispatchForm::Owner).then_some(form)
}

pub fn get_handle_name(form: DispatchForm) -> &'static str {
    if form == DispatchForm::Owner {
        "Obj"
    } else {
        "Shared"
    }
}

/// Rejects a generic function that a method of its handle would hide.
pub fn validate_name(sig: &syn::Signature) -> syn::Result<()> {
    let (form, reserved_names) = match find_handle_form(sig) {
        Some(form @ DispatchForm::Owner) => (form, &OBJ_METHODS[..]),
        Some(form) => (form, &SHARED_METHODS[..]),
        None => return Ok(()),
    };
    let (ident, handle) = (&sig.ident, get_handle_name(form));
    if !reserved_names.contains(&get_unraw_name(ident).as_str()) {
        return Ok(());
    }
    let message = format!(
        "`handle.{ident}()` would call the method of `{handle}` with that name; rename this function"
    );
    Err(syn::Error::new_spanned(ident, message))
}

/// If `sig` has a handle receiver, changes that to `&self` or `self`, and `Self` to `class`. Returns the
/// type of the handle.
pub fn lower_signature(sig: &mut syn::Signature, class: &Type) -> Option<Type> {
    find_handle_form(sig)?;
    let Receiver {
        mutability,
        self_token,
        ..
    } = sig.receiver()?;
    let (receiver, handle): (FnArg, _) = match strip_groups(&get_input_type(&sig.inputs[0])) {
        Type::Reference(TypeReference { lifetime, elem, .. }) => (
            parse_quote!(&#lifetime #self_token),
            replace_self(elem, class),
        ),
        owner => (
            parse_quote!(#mutability #self_token),
            replace_self(owner, class),
        ),
    };
    sig.inputs[0] = receiver;
    for input in &mut sig.inputs {
        if let FnArg::Typed(typed) = input {
            *typed.ty = replace_self(&typed.ty, class);
        }
    }
    if let ReturnType::Type(_, output) = &mut sig.output {
        **output = replace_self(output, class);
    }
    Some(handle)
}

/// Makes `Self` in `body` mean `class`, and not the handle.
pub fn lower_body(body: &mut Block, class: &Type) {
    let mut replacer = ReplaceSelf { is_used: false };
    replacer.visit_block_mut(body);
    if replacer.is_used {
        body.stmts.insert(0, parse_quote!(type __Self = #class;));
    }
}

struct ReplaceSelf {
    is_used: bool,
}

impl VisitMut for ReplaceSelf {
    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if ident == "Self" {
            (*ident, self.is_used) = (Ident::new("__Self", ident.span()), true);
        }
    }

    fn visit_macro_mut(&mut self, invocation: &mut Macro) {
        let tokens = std::mem::take(&mut invocation.tokens);
        invocation.tokens = replace_identifiers(tokens, &mut |mut ident| {
            self.visit_ident_mut(&mut ident);
            ident
        });
    }

    /// Any other nested item has its own `Self`, or none.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if matches!(item, Item::Macro(_)) {
            visit_mut::visit_item_mut(self, item);
        }
    }
}
