//! For each kind of method: the adapter that checks a compiled one, and the function that adds a closure.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Expander;
use super::thunks::{MethodKind, Origin};
use crate::generic::signature::Param;
use crate::support::{make_local_ident, reserve_type_names};

impl Expander<'_> {
    pub(super) fn expand_adapters(&self) -> TokenStream {
        let adapters = MethodKind::ALL.map(|(kind, name, qualifier)| {
            self.expand_adapter(kind, name, &format_ident!("{qualifier}"))
        });
        let others = ["__Body", "__Holder", "__Symbol"].map(|name| format_ident!("{name}"));
        let reserved = reserve_type_names(self.iter_specializers().chain(others));
        quote!(#reserved #(#adapters)*)
    }

    /// The type parameters for a method's specializers.
    pub(super) fn iter_specializers(&self) -> impl Iterator<Item = Ident> {
        (0..self.function.signature.iter_dispatched().count())
            .map(|index| format_ident!("__Class{index}"))
    }

    /// The trait that explains why the function cannot have this kind of method.
    fn find_rejection_trait(&self, kind: MethodKind) -> Option<TokenStream> {
        let (signature, is_standard) = (
            &self.function.signature,
            self.function.combination.is_none(),
        );
        match kind {
            MethodKind::Chained if !is_standard => Some(quote!(NextIsImpossible)),
            MethodKind::Before | MethodKind::After if !is_standard => Some(quote!(OnlyInStandard)),
            MethodKind::After if signature.params.iter().any(Param::is_consumed) => {
                Some(quote!(InstanceIsConsumed))
            }
            MethodKind::Before => signature
                .iter_escaping_borrows(false)
                .next()
                .map(|_| quote!(BeforeIsImpossible)),
            MethodKind::After => signature
                .iter_escaping_borrows(true)
                .next()
                .map(|_| quote!(AfterIsImpossible)),
            _ => None,
        }
    }

    fn expand_adapter(&self, kind: MethodKind, name: &str, qualifier: &Ident) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            receiver,
            ..
        } = self;
        let (adapter, body, classes) = (
            format_ident!("__{name}"),
            make_local_ident("method"),
            make_local_ident("classes"),
        );
        let arity = function.signature.iter_dispatched().count();
        let is_standard = function.combination.is_none();
        let can_add = !self.is_sealed
            && kind
                != if is_standard {
                    MethodKind::Leaf
                } else {
                    MethodKind::Chained
                };
        let add = format_ident!("add_{}", qualifier.to_string().to_lowercase());
        let add_head = quote!(pub fn #add<__Body>(#receiver #classes: [#public::Class; #arity], #body: __Body) -> ::core::result::Result<#public::MethodId, #public::Error>);

        if let Some(rejection_trait) = self.find_rejection_trait(kind) {
            let add = can_add.then(|| quote!(#[doc(hidden)] #[allow(unused_variables)] #add_head where __Body: #private::#rejection_trait { ::core::unreachable!() }));
            return quote! {
                impl #ty {
                    #[doc(hidden)]
                    pub const fn #adapter<__Body: #private::#rejection_trait>(self, _: &'static __Body, _: ::core::marker::PhantomData<impl #private::MethodSymbol>) -> #private::MethodDescriptor<#ty> { ::core::unreachable!() }
                    #add
                }
            };
        }

        let declared: Vec<_> = function
            .signature
            .iter_dispatched()
            .map(|param| param.get_class().to_token_stream())
            .collect();
        let specializers = Vec::from_iter(self.iter_specializers().map(Ident::into_token_stream));
        let generics =
            quote!(#(#specializers: #public::IsA<#declared> + ?::core::marker::Sized,)* __Body);
        let bounds = self.expand_body_bounds(kind, Origin::Compiled, &specializers);
        // A primary method with `Next` and an around method share one thunk.
        let thunk_kind = if kind.takes_next() { "chained" } else { name };
        let code = self.make_thunk_name(thunk_kind);
        let has_closure_thunk = function.form.has_witness() && can_add;
        let closure_code = match has_closure_thunk {
            true => self.make_thunk_name(&format!("{thunk_kind}_closure")),
            false => code.clone(),
        };
        let thunks = (kind != MethodKind::Chained).then(|| {
            let closure_thunk = has_closure_thunk
                .then(|| self.expand_thunk(kind, Origin::Closure, &closure_code, &generics));
            let thunk = self.expand_thunk(kind, Origin::Compiled, &code, &generics);
            quote!(#thunk #closure_thunk)
        });
        let tracks_caller = function.form.tracks_caller;
        let add = can_add.then(|| {
            let bounds = self.expand_body_bounds(kind, Origin::Closure, &declared);
            let docs = format!("Adds a closure as a method for these classes, with the qualifier `{}`.", qualifier.to_string().to_lowercase());
            let symbol = tracks_caller.then(|| quote!(#private::ClosureSymbol));
            let tracked_code = match &symbol {
                Some(symbol) => self.expand_tracked_code(kind, &closure_code, &declared, symbol),
                None => quote!(::core::ptr::null()),
            };
            quote! {
                #[doc = #docs]
                #[track_caller]
                #add_head where __Body: ::core::marker::Send + ::core::marker::Sync + 'static, #bounds {
                    let statics = <#ty as #public::Generic>::statics();
                    // SAFETY: the thunk has the function's signature, accepts any instances of the
                    // declared classes, and reads its link's body as a `__Body`. The tracked code is
                    // null or runs that thunk.
                    unsafe { #private::Function::add(statics, #public::Qualifier::#qualifier, &#classes, #closure_code::<#(#declared,)* __Body, #symbol> as *const (), #tracked_code, #body) }
                }
            }
        });
        let symbol = tracks_caller.then(|| quote!(__Symbol));
        let with_tracked_code = symbol.as_ref().map(|symbol| {
            let tracked_code = self.expand_tracked_code(kind, &code, &specializers, symbol);
            quote!(.with_tracked_code(#tracked_code))
        });
        let is_leaf = kind == MethodKind::Leaf;
        let name_thunk = if is_leaf
            && is_standard
            && function.has_batch_loops
            && self.find_pooled_param().is_some()
        {
            quote!(name_pool_thunk::<__Symbol, _, _, _, _, _>)
        } else {
            quote!(name_thunk::<__Symbol, _, _, _, _, _, _>)
        };
        let arguments = quote!(__link, __instances, __first, __second, __rest);
        quote! {
            #thunks
            impl #ty {
                #[doc(hidden)]
                pub const fn #adapter<#generics, __Symbol: #private::MethodSymbol>(self, #body: &'static __Body, _: ::core::marker::PhantomData<__Symbol>) -> #private::MethodDescriptor<#ty> where __Body: ::core::marker::Sync, #bounds {
                    let specializers = [#(#private::Specializer::of::<#specializers>()),*];
                    // SAFETY: only the chains of this method call the closure, with its own link
                    // and instances of `specializers`.
                    let (__code, __loop_code) = const {
                        #private::#name_thunk(#[inline(always)] |#arguments| unsafe { #code::<#(#specializers,)* __Body, #symbol>(#arguments) })
                    };
                    // SAFETY: `__code` has the function's signature, accepts instances of
                    // `specializers`, and reads its link's body as a `__Body`. `__loop_code` is
                    // null or runs `__code`, and the tracked code runs the same thunk.
                    unsafe { #private::MethodDescriptor::new(#public::Qualifier::#qualifier, specializers, __code, __loop_code, #body, #is_leaf)#with_tracked_code }
                }
                #add
            }
        }
    }
}
