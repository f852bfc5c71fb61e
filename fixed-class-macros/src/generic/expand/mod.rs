//! Code generation for the type that represents a generic function, which is infallible.

mod adapters;
mod asynchronous;
mod call_all;
mod calls;
mod forwarding;
mod thunks;
mod tracking;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::dispatch::DispatchForm;
use super::function::Function;
use super::method::{Method, Target};
use super::shadowing;
use super::signature::Param;
use crate::support::{compute_hash, get_unraw_name, make_generated_span, make_local_ident};
use forwarding::Duplication;

struct Expander<'a> {
    function: &'a Function,
    is_sealed: bool,
    public: TokenStream,
    private: TokenStream,
    /// The function's type.
    ty: TokenStream,
    /// `self,` for a member, whose type users reach through a constant.
    receiver: Option<TokenStream>,
}

pub fn expand_function(function: &Function, is_sealed: bool) -> TokenStream {
    let is_member = matches!(function.target, Target::Member(..));
    let expander = Expander {
        function,
        is_sealed,
        public: function.runtime.get_public_path(),
        private: function.runtime.get_private_path(),
        ty: if is_member {
            format_ident!("__{}", get_unraw_name(&function.ident)).into_token_stream()
        } else {
            function.ident.to_token_stream()
        },
        receiver: is_member.then(|| quote!(self,)),
    };
    let parts = [
        expander.expand_handle(),
        expander.expand_generic_impl(),
        expander.expand_send_flag(),
        expander.expand_tracking_items(),
        expander.expand_calls(),
        expander.expand_decorated_call(),
        expander.expand_next(),
        expander.expand_bound(),
        expander.expand_call_all(),
        expander.expand_introspection(),
        expander.expand_adapters(),
    ];
    let (cfgs, private) = (&function.cfgs, &expander.private);
    quote!(#cfgs #[allow(unreachable_code)] const _: () = { use #private::OwnedFallback as _; #(#parts)* };)
}

impl Expander<'_> {
    /// Names code that all methods share after the function, since profiles show it.
    fn make_thunk_name(&self, kind: &str) -> Ident {
        format_ident!("{}__{kind}", get_unraw_name(&self.function.ident))
    }

    /// `(ThinRef, ThinRef)`
    fn expand_dispatched_type(&self) -> TokenStream {
        let private = &self.private;
        let erased_types =
            self.function
                .signature
                .iter_dispatched()
                .map(|param| match param.get_form() {
                    DispatchForm::Reference => quote!(#private::ThinRef),
                    DispatchForm::Handle => quote!(#private::HandleRef),
                    DispatchForm::Key => quote!(#private::KeyRef),
                    DispatchForm::Owner => quote!(#private::OwnerRef),
                });
        quote!((#(#erased_types,)*))
    }

    /// The ordinary and consumed parameters in the calling convention: two separate values, then a tuple.
    fn expand_ordinary_params(&self, each: impl Fn(&Param) -> TokenStream) -> [TokenStream; 3] {
        let params = self.function.signature.params.iter();
        let mut params = params
            .filter(|param| !param.is_dispatched || param.is_consumed())
            .map(each);
        let mut next = || params.next().unwrap_or(quote!(()));
        let (first, second) = (next(), next());
        [first, second, quote!((#(#params,)*))]
    }

    /// The ordinary arguments, passed by move.
    fn expand_moved_arguments(&self) -> TokenStream {
        let arguments = self.expand_ordinary_params(|param| param.name.to_token_stream());
        quote!(#(#arguments),*)
    }

    /// The parameter list that all thunks of the function share.
    fn expand_thunk_params(&self) -> TokenStream {
        let (private, link, instances, dispatched) = (
            &self.private,
            make_local_ident("__link"),
            make_local_ident("__instances"),
            self.expand_dispatched_type(),
        );
        let (patterns, types) = (
            self.expand_ordinary_params(|param| param.name.to_token_stream()),
            self.expand_ordinary_params(|param| param.ty.to_token_stream()),
        );
        quote!(#link: *const #private::Link, #instances: #dispatched, #(#patterns: #types),*)
    }

    /// The constant that methods name the function by.
    fn expand_handle(&self) -> TokenStream {
        let Self {
            function,
            private,
            ty,
            ..
        } = self;
        let Target::Member(owner, name) = &function.target else {
            return quote!(impl #ty { #[doc(hidden)] pub const __HANDLE: Self = Self {}; });
        };
        let (mut constant, hash, vis) = (
            Target::make_constant_name(name),
            Target::hash_name(name),
            &function.vis,
        );
        let is_on_instance = function.signature.params[0].get_form() == DispatchForm::Reference;
        let marker = is_on_instance.then(|| shadowing::expand_marker(owner, vis, name));
        constant.set_span(make_generated_span(name.span()));
        let docs = format!(
            "The generic function `{}`, with `add_primary`, `add_before`, `add_after`, `add_around`, `remove_method`, `try_call`, `bind`, `call_all`, `explain`, `check` and `watch`.",
            get_unraw_name(name)
        );
        quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            pub struct #ty {}
            impl #private::HasGeneric<#hash> for #owner { type Function = #ty; }
            impl #owner { #[doc = #docs] #vis const #constant: #ty = #ty {}; #marker }
        }
    }

    fn expand_generic_impl(&self) -> TokenStream {
        let Self {
            function,
            public,
            private,
            ty,
            ..
        } = self;
        let name = match &function.target {
            Target::Member(owner, name) => format!(
                "{}::{}",
                owner.to_token_stream().to_string().replace(' ', ""),
                get_unraw_name(name)
            ),
            Target::Free(_) => get_unraw_name(&function.ident),
        };
        let (key, dispatched, params) = (
            compute_hash(&name),
            self.expand_dispatched_type(),
            self.expand_thunk_params(),
        );
        let (lifetimes, output) = (
            function.signature.declare_lifetimes(),
            &function.signature.output,
        );
        let declared = function.signature.iter_dispatched().map(Param::get_class);
        let methods = function.methods.iter().map(|method| {
            let (cfgs, descriptor, source, is_default) = (
                &method.cfgs,
                &method.descriptor,
                method.expand_source(),
                method.is_default,
            );
            if is_default {
                quote!(__DEFAULT.own(#source, true))
            } else {
                quote!(#cfgs #descriptor.own(#source, false))
            }
        });
        let default = function.methods.iter().find(|method| method.is_default);
        let default_item = default.map(|Method { descriptor, .. }| quote!(const __DEFAULT: #private::MethodDescriptor<#ty> = #descriptor;));
        let default_code = default.filter(|_| function.combination.is_none()).map(|_| quote!(const DEFAULT_CODE: ::core::option::Option<#private::Pointer> = ::core::option::Option::Some(__DEFAULT.get_code());));
        let (combiner, combiner_item) = self.expand_combiner();
        let (fused, fused_items) = self.expand_fused_chains();
        let (identity, registration) = self.expand_plugin_metadata();
        let form = function.form.expand_arguments();
        let open = (!self.is_sealed).then(|| quote!(impl #private::Open for #ty {}));
        let bound = if self.find_bound_param().is_some() {
            quote!(__Bound<'__instance>)
        } else {
            quote!(())
        };
        quote! {
            #open
            #default_item
            #combiner_item
            #fused_items
            #registration
            // SAFETY: `STATICS` belongs to this function alone, and every thunk has the signature
            // of `__types`.
            unsafe impl #public::Generic for #ty {
                type Dispatched = #dispatched;
                type Next = __Next;
                type Bound<'__instance> = #bound;
                type Form = #private::Form<#form>;
                const HANDLE: Self = Self {};
                const KEY: ::core::primitive::u64 = #key;
                #default_code
                #[inline(always)]
                fn statics() -> &'static #private::GenericStatics {
                    // SAFETY: `__describe` describes the function that owns these statics.
                    static STATICS: #private::GenericStatics = unsafe { #private::GenericStatics::new(__describe) };
                    &STATICS
                }
            }
            #[allow(unused_variables)]
            unsafe fn __types<#(#lifetimes),*>(#params) -> #output { ::core::unreachable!() }
            fn __describe() -> #private::Signature {
                #private::Signature {
                    key: #key,
                    name: #name,
                    module: ::core::module_path!(),
                    declared: ::core::convert::From::from([#(#private::Compiled::of::<#declared>()),*]),
                    thunks: #private::Thunks::of::<#ty, _, _, _, _>(__types),
                    combiner: #combiner,
                    methods: ::core::convert::From::from([#(#methods),*]),
                    fused: ::core::convert::From::from([#(#fused),*]),
                    #identity
                }
            }
        }
    }

    /// The fields of the description that a plugin load compares, and their linker section entry.
    fn expand_plugin_metadata(&self) -> (TokenStream, TokenStream) {
        if !crate::reload::IS_ENABLED {
            return (quote!(classes: "", shape: "",), TokenStream::new());
        }
        let Self {
            function,
            private,
            ty,
            ..
        } = self;
        let signature = &function.signature;
        let lifetimes = |ty| {
            let used = super::lifetimes::collect_lifetimes(ty).into_iter();
            Vec::from_iter(used.map(|used| {
                signature
                    .lifetimes
                    .iter()
                    .position(|lifetime| *lifetime == used)
            }))
        };
        let params = signature.params.iter();
        let params = params.map(|param| {
            (
                param.is_dispatched.then(|| param.get_form()),
                param.is_mut(),
                lifetimes(&param.ty),
            )
        });
        let combination = function.combination.to_token_stream().into_iter().last();
        let combination = combination.map(|name| name.to_string());
        let witness = signature.make_witness_type();
        let shape = (
            lifetimes(&witness),
            Vec::from_iter(params),
            lifetimes(&signature.output),
            combination,
            self.is_sealed,
        );
        let (shape, declared) = (
            format!("{:x}", compute_hash(shape)),
            signature.iter_dispatched().map(Param::get_class),
        );
        let fields = quote!(classes: ::core::any::type_name::<(#(&#declared,)*)>(), shape: #shape,);
        let registration = quote! {
            #private::register!(generic, #private::GenericEntry::new::<#ty>());
        };
        (fields, registration)
    }

    /// The value for the description, and the code that it names.
    fn expand_combiner(&self) -> (TokenStream, TokenStream) {
        let Self {
            function,
            public,
            private,
            ty,
            ..
        } = self;
        let Some(combination) = &function.combination else {
            return (quote!(::core::option::Option::None), TokenStream::new());
        };
        let (lifetimes, output, params) = (
            function.signature.declare_lifetimes(),
            &function.signature.output,
            self.expand_thunk_params(),
        );
        let (item, link, instances, forwarded) = (
            function.make_thunk_output(&function.get_item_type(&function.result)),
            make_local_ident("__link"),
            make_local_ident("__instances"),
            self.expand_ordinary_params(|param| self.forward_argument(param, Duplication::Clone)),
        );
        let (moved, combine) = (
            self.expand_moved_arguments(),
            self.make_thunk_name("combine"),
        );
        let shared = self
            .iter_owned_arguments(Duplication::Clone)
            .map(|(function, can_duplicate)| quote!(#private::must_share::<#function, #can_duplicate>();));
        let result = &function.result;
        let combination = quote!(<#combination as #public::combination::Combination<#result>>);
        // Through a function with the signature, so that the compiler checks the reborrows.
        let (caller, tracking_attribute) = match function.form.tracks_caller {
            true => (
                quote!(__call_tracked_primary),
                Some(quote!(#[track_caller])),
            ),
            false => (quote!(__call_primary), None),
        };
        let call_primary = quote!(#caller(#link, #instances, #(#forwarded),*));
        let statements = match function.form.is_async || function.form.tracks_caller {
            true => self.expand_eager_combination(&combination, &call_primary),
            false => quote! {
                #combination::combine(::core::iter::Iterator::map(
                    // SAFETY: a combiner's link is followed by the links of the primary methods,
                    // which apply to the instances and return the item type.
                    unsafe { #private::Link::following(#link) },
                    |#link| -> #item { unsafe { #call_primary } },
                ))
            },
        };
        let code = quote! {
            #[inline(always)]
            #tracking_attribute
            unsafe fn #combine<#(#lifetimes),*>(#params) -> #output {
                #(#shared)*
                #statements
            }
            #[inline(always)]
            unsafe fn __call_primary<#(#lifetimes),*>(#params) -> #item {
                // SAFETY: the caller guarantees that the link is a primary method of a live chain
                // for the instances.
                unsafe { #private::call_link(#link, #instances, #moved) }
            }
        };
        let value = quote!(::core::option::Option::Some((#private::Pointer::new(#combine as *const ()), #private::Thunks::of::<#ty, _, _, _, _>(__call_primary))));
        (value, code)
    }

    /// Runs the primary methods before it folds their results, since the closure of an iterator can neither
    /// `await` nor pass on its caller's location.
    fn expand_eager_combination(
        &self,
        combination: &TokenStream,
        call_primary: &TokenStream,
    ) -> TokenStream {
        let (private, function) = (&self.private, self.function);
        let [link, items, item] = ["__link", "__items", "__item"].map(make_local_ident);
        let suffix = function.form.expand_await();
        let body = self.expand_future(quote! {
            let mut #items = #private::Vec::new();
            for #link in #private::Link::following(#link) {
                let #item = #call_primary #suffix;
                let __is_final = #combination::is_final(&#item);
                #items.push(#item);
                if __is_final {
                    break;
                }
            }
            #combination::combine(::core::iter::IntoIterator::into_iter(#items))
        });
        let send_check = function.form.is_async.then(|| {
            let captured = self.make_captured_type(Some(&function.get_item_type(&function.result)));
            quote!(#private::require_send_if::<#captured, __IS_SEND>();)
        });
        quote! {
            #send_check
            // SAFETY: a combiner's link is followed by the links of the primary methods, which apply
            // to the instances and return the item type or its future. The caller retains the chain.
            unsafe { #body }
        }
    }

    /// For a sealed function, the code of one constant chain for each list of specializers.
    fn expand_fused_chains(&self) -> (Vec<TokenStream>, TokenStream) {
        let Self {
            function,
            private,
            ty,
            ..
        } = self;
        // A tracked or `async` call runs the links of its chain, and not the code of its table entry.
        if !self.is_sealed || function.form.tracks_caller || function.form.is_async {
            return Default::default();
        }
        let (lifetimes, output, params) = (
            function.signature.declare_lifetimes(),
            &function.signature.output,
            self.expand_thunk_params(),
        );
        let (links, instances, moved) = (
            function.methods.len() + 2,
            make_local_ident("__instances"),
            self.expand_moved_arguments(),
        );
        let combine = self.make_thunk_name("combine");
        let combiner = match function.combination {
            Some(_) => {
                quote!(::core::option::Option::Some(#private::Pointer::new(#combine as *const ())))
            }
            None => quote!(::core::option::Option::None),
        };
        let descriptors = function
            .methods
            .iter()
            .map(|method| (&method.cfgs, &method.descriptor))
            .map(|(cfgs, descriptor)| quote!(#cfgs #descriptor));
        let mut items =
            quote!(const __METHODS: &[#private::MethodDescriptor<#ty>] = &[#(#descriptors),*];);
        let mut seen = std::collections::HashSet::new();
        let representatives = function
            .methods
            .iter()
            .filter(|method| seen.insert((&method.shape, method.cfgs.to_string())));
        let chains = representatives.enumerate().map(|(index, method)| {
            let (cfgs, representative, chain) = (&method.cfgs, &method.descriptor, format_ident!("__CHAIN_{index}"));
            // The chain inlines its methods, so its symbol lists those with exactly its
            // specializers.
            let members = function.methods.iter().filter(|other| other.shape == method.shape);
            let symbols = Vec::from_iter(members.map(|member| member.symbol.to_string()));
            let code = format_ident!("{}__chain{index}", symbols.join("__"));
            items.extend(quote! {
                #cfgs
                const #chain: &#private::StaticChain<#links> = &#private::StaticChain::new(__METHODS, #representative, #combiner);
                #cfgs
                #[allow(unused_variables)]
                unsafe fn #code<#(#lifetimes),*>(#params) -> #output {
                    // SAFETY: the runtime selects this thunk only for instances whose applicable
                    // methods are exactly those of the constant chain.
                    unsafe { #private::call_link(#chain.first(), #instances, #moved) }
                }
            });
            quote!(#cfgs #chain.with_code(#code as *const ()))
        });
        (chains.collect(), items)
    }

    fn expand_introspection(&self) -> TokenStream {
        let Self {
            function,
            public,
            ty,
            receiver,
            ..
        } = self;
        let arity = function.signature.iter_dispatched().count();
        let (classes, callback, method) = (
            make_local_ident("classes"),
            make_local_ident("callback"),
            make_local_ident("method"),
        );
        let (function, result) = (
            quote!(<#ty as #public::Generic>::statics().function()),
            quote!(::core::result::Result),
        );
        let changes = (!self.is_sealed).then(|| quote! {
            /// Removes a method that was added at run time. Calls that are running it complete normally.
            pub fn remove_method(#receiver #method: #public::MethodId) -> #result<(), #public::Error> { #function.remove(#method) }
        });
        quote! {
            impl #ty {
                /// The methods that a call would run for these classes, or the error that it would give.
                pub fn explain(#receiver #classes: [#public::Class; #arity]) -> #result<#public::Explanation, #public::Error> {
                    #function.explain(&#classes)
                }
                /// The concrete classes for which a call would fail because no unique primary method applies.
                #[must_use]
                pub fn check(#receiver) -> #public::__private::Vec<[#public::Class; #arity]> { #function.check() }
                /// Calls `callback` after each change of the methods, until the guard is dropped.
                pub fn watch(#receiver #callback: impl ::core::ops::Fn() + ::core::marker::Send + ::core::marker::Sync + 'static) -> #public::Watch {
                    #function.watch(#callback)
                }
                #changes
            }
        }
    }
}
