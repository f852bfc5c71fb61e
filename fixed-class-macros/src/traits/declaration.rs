//! `#[methods] trait Name { .. }`: a generic function for each method, and one blanket impl that calls
//! them for every class that declares or inherits the trait.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, ItemTrait, Safety, Signature, TraitItem, TraitItemFn, TypeParamBound,
    WherePredicate, parse_quote,
};

use super::asynchronous::{make_boxed_signature, make_opaque_signature};
use super::{Forwarder, filter_attributes};
use crate::support::{
    Errors, PreservePrecedence, Runtime, allow_lints, get_unraw_name, make_generated_span,
};

/// The attributes of a provided method that apply to its callers, and not to its body.
const INTERFACE_ATTRIBUTES: [&str; 3] = ["doc", "deprecated", "must_use"];

struct Expander<'a> {
    runtime: &'a Runtime,
    /// The class that the generic functions are declared on.
    root: TokenStream,
    /// The private trait that has the bodies of the provided methods.
    defaults_trait: Ident,
    default_declarations: TokenStream,
    default_bodies: TokenStream,
    /// The trait requires `Send` and `Sync`, so its `async` methods return `Send` futures.
    has_send_futures: bool,
    generic_functions: Vec<(TokenStream, Signature, TokenStream)>,
    forwarding_methods: TokenStream,
    has_mutable_receiver: bool,
}

pub fn expand(runtime: &Runtime, mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    if errors.collect_error(validate_trait(&item)).is_none() {
        return item.into_token_stream();
    }
    PreservePrecedence.visit_item_trait_mut(&mut item);
    let (public, private) = (runtime.get_public_path(), runtime.get_private_path());
    let trait_name = get_unraw_name(&item.ident);
    let is_thread_safe = ["Send", "Sync"]
        .iter()
        .any(|name| has_bound(&item.supertraits, name));
    let mut expander = Expander {
        runtime,
        root: match is_thread_safe {
            true => quote!(#public::Object),
            false => quote!(#public::Instance),
        },
        defaults_trait: format_ident!("__{trait_name}Defaults"),
        default_declarations: TokenStream::new(),
        default_bodies: TokenStream::new(),
        has_send_futures: ["Send", "Sync"]
            .iter()
            .all(|name| has_bound(&item.supertraits, name)),
        generic_functions: Vec::new(),
        forwarding_methods: TokenStream::new(),
        has_mutable_receiver: false,
    };
    for member in &mut item.items {
        if let TraitItem::Fn(method) = member
            && !requires_sized(&method.sig)
        {
            expander.add_method(method);
        }
    }
    let Expander {
        root,
        defaults_trait,
        default_declarations,
        default_bodies,
        forwarding_methods,
        ..
    } = &expander;
    let (name, vis, allow) = (&item.ident, &item.vis, allow_lints());
    let lints = Vec::from_iter(filter_attributes(&item.attrs, &["allow", "warn", "deny"]));
    let defaults = (!default_bodies.is_empty()).then(|| {
        quote! {
            #allow
            trait #defaults_trait: #name { #default_declarations }
            #(#lints)*
            impl<__Implementor: #name + ?::core::marker::Sized> #defaults_trait for __Implementor { #default_bodies }
        }
    });
    let functions = (expander.generic_functions.iter())
        .map(|(attrs, sig, body)| quote!(#attrs #[generic] #vis #sig #body));
    let group = format_ident!("{trait_name}Functions");
    let group_items = match expander.generic_functions.is_empty() {
        true => quote!(#vis enum #group {}),
        false => quote! {
            #[#public::methods(group = #group, trait = __Dispatch, crate = #public)]
            impl #root { #(#functions)* }
        },
    };
    let holder = match expander.has_mutable_receiver {
        true => quote!(#public::AsClassMut),
        false => quote!(#public::AsClass),
    };
    let supertraits = item.supertraits.iter();
    quote! {
        #item
        #defaults
        #allow
        const _: () = {
            #group_items
            impl #public::ClassTrait for dyn #name { type Functions = #group; }
            impl<__Implementor> #name for __Implementor
            where
                __Implementor: #private::Implements<dyn #name>
                    + #holder<Class: #public::IsA<#root>> #(+ #supertraits)* + ?::core::marker::Sized
            { #forwarding_methods }
        };
    }
}

impl Expander<'_> {
    fn add_method(&mut self, method: &mut TraitItemFn) {
        let Some(forwarder) = Forwarder::new(&method.sig) else {
            return;
        };
        let (public, private) = (
            self.runtime.get_public_path(),
            self.runtime.get_private_path(),
        );
        let Forwarder {
            sig,
            receiver,
            is_mut,
            arguments,
        } = &forwarder;
        let (name, root) = (&sig.ident, &self.root);
        let cfgs = filter_attributes(&method.attrs, &["cfg"]);
        let cfgs = quote!(#(#cfgs)*);
        let (as_class, wrap) = match is_mut {
            true => (quote!(AsClassMut::as_class_mut), quote!(from_mut)),
            false => (quote!(AsClass::as_class), quote!(from_ref)),
        };
        let instance = quote!(#public::#as_class(#receiver));
        let instance = forwarder.expand_upcast(self.runtime, root, &instance);
        let (is_async, is_send) = (sig.asyncness.is_some(), self.has_send_futures);
        let trait_sig = match is_async {
            true => make_boxed_signature(sig, is_send, &private),
            false => sig.clone(),
        };
        let expand_trait_body = |call| match is_async {
            true => quote!({ #private::Box::pin(#call) }),
            false => quote!({ #call }),
        };
        let forwarding_body =
            expand_trait_body(quote!(<#root as __Dispatch>::#name(#instance, #(#arguments),*)));
        self.forwarding_methods
            .extend(quote!(#cfgs #[inline] #trait_sig #forwarding_body));
        self.has_mutable_receiver |= is_mut;

        let generic_attrs = filter_attributes(&method.attrs, &["cfg", "track_caller"]);
        let generic_attrs = quote!(#(#generic_attrs)*);
        let mut body_sig = std::mem::replace(&mut method.sig, trait_sig);
        let Some(body) = method.default.take() else {
            let function = (generic_attrs, sig.clone(), quote!(;));
            return self.generic_functions.push(function);
        };
        // Both the trait and the generic function call the one copy of the body.
        let span = make_generated_span(name.span());
        body_sig.ident = format_ident!("__{}", get_unraw_name(name), span = span);
        let is_interface = |attr: &&Attribute| {
            INTERFACE_ATTRIBUTES
                .iter()
                .any(|name| attr.path().is_ident(name))
        };
        let body_attrs = method.attrs.iter().filter(|attr| !is_interface(attr));
        self.default_bodies
            .extend(quote!(#(#body_attrs)* #[allow(non_snake_case)] #body_sig #body));
        let mut declaration = match is_async {
            true => make_opaque_signature(sig, is_send),
            false => sig.clone(),
        };
        declaration.ident = body_sig.ident.clone();
        self.default_declarations
            .extend(quote!(#cfgs #declaration;));
        method.attrs.retain(|attr| {
            is_interface(&attr)
                || ["cfg", "allow", "track_caller"]
                    .iter()
                    .any(|name| attr.path().is_ident(name))
        });
        let (defaults_trait, function) = (&self.defaults_trait, &body_sig.ident);
        let call = |this| quote!(#defaults_trait::#function(#this, #(#arguments),*));
        let trait_body = expand_trait_body(call(receiver.clone()));
        method.default = Some(parse_quote!(#trait_body));
        let generic_call = call(quote!(#private::Implementor::#wrap(#receiver)));
        let suffix = is_async.then(|| quote!(.await));
        self.generic_functions.push((
            generic_attrs,
            sig.clone(),
            quote!({ #generic_call #suffix }),
        ));
    }
}

fn has_bound<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>, name: &str) -> bool {
    bounds.into_iter().any(|bound| match bound {
        TypeParamBound::Trait(bound) => {
            (bound.path.segments.last()).is_some_and(|last| last.ident == name)
        }
        _ => false,
    })
}

/// A method with `where Self: Sized` is not dispatched, as in a trait object.
fn requires_sized(sig: &Signature) -> bool {
    let mut predicates = (sig.generics.where_clause.iter()).flat_map(|clause| &clause.predicates);
    predicates.any(|predicate| match predicate {
        WherePredicate::Type(predicate) => {
            predicate.bounded_ty.to_token_stream().to_string() == "Self"
                && has_bound(&predicate.bounds, "Sized")
        }
        _ => false,
    })
}

fn validate_trait(item: &ItemTrait) -> syn::Result<()> {
    let fail = |tokens: &dyn ToTokens, message: &str| Err(syn::Error::new_spanned(tokens, message));
    if let Some(unsafety) = &item.unsafety {
        return fail(
            unsafety,
            "any subclass can override a `#[methods]` trait in safe code, so the trait cannot be `unsafe`",
        );
    }
    if !item.generics.params.is_empty() {
        return fail(
            &item.generics,
            "a `#[methods]` trait cannot have generic parameters; declare a trait for each type",
        );
    }
    if let Some(where_clause) = &item.generics.where_clause {
        return fail(
            where_clause,
            "a `#[methods]` trait cannot have a `where` clause; write the bounds as supertraits",
        );
    }
    for member in &item.items {
        if let TraitItem::Type(_) = member {
            return fail(
                member,
                "an upcast would change an associated type, so a `#[methods]` trait cannot have one; use a concrete type, an enum or a `Box<dyn Trait>` in its methods",
            );
        }
        let TraitItem::Fn(TraitItemFn { sig, default, .. }) = member else {
            return fail(
                member,
                "a `#[methods]` trait can contain only methods; replace this item with a method",
            );
        };
        let has_type_parameters = sig.generics.lifetimes().count() != sig.generics.params.len();
        let is_dispatchable = Forwarder::new(sig).is_some()
            && matches!(sig.safety, Safety::Default)
            && !has_type_parameters;
        if requires_sized(sig) && default.is_none() {
            return fail(
                sig,
                "a class is unsized, so it cannot implement this method; give it a body",
            );
        }
        if !requires_sized(sig) && !is_dispatchable {
            return fail(
                sig,
                "a method that subclasses override must take `&self` or `&mut self`, without `unsafe` or type parameters; change it, or give it a body and `where Self: Sized`",
            );
        }
    }
    Ok(())
}
