//! Code generation for a validated class, which is infallible.

mod accessors;
mod constructors;
mod defaults;
mod derives;
mod description;
mod fields;
mod implements;
mod serialization;
mod shadowed_accessors;
mod views;
mod wrappers;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Visibility, parse_quote};

pub use constructors::get_constructor_names;

use super::ast::{Class, ResolvedAncestor};
use super::serde_bounds;
use crate::support::{allow_lints, is_rust_analyzer, make_generated_span};

/// A class, and the tokens that most of its code repeats.
struct Expander<'a> {
    class: &'a Class,
    /// `::fixed_class`
    public: TokenStream,
    /// `::fixed_class::__private`
    private: TokenStream,
    /// The class's parameters, with the bounds that being a class adds.
    generics: Generics,
    /// `Foo<T>`
    ty: TokenStream,
}

pub fn expand_class(class: &Class) -> TokenStream {
    let (ident, (_, arguments, _)) = (&class.ident, class.generics.split_for_impl());
    let expander = Expander {
        class,
        public: class.options.runtime.get_public_path(),
        private: class.options.runtime.get_private_path(),
        generics: add_class_bounds(class),
        ty: quote!(#ident #arguments),
    };
    let (declaration, export) = (
        expander.expand_declaration(),
        expander.expand_hierarchy_macro(),
    );
    let methods = [
        expander.expand_constructors(),
        expander.expand_accessors(),
        expander.expand_view_methods(),
    ];
    let methods = expander.expand_impl(TokenStream::new(), quote!(#(#methods)*));
    let items = [
        expander.expand_reserved_names(),
        expander.expand_default_functions(),
        expander.expand_class_type(),
        expander.expand_inheritance_impls(),
        expander.expand_views(),
        expander.expand_field_structs(),
        expander.expand_make_support(),
        expander.expand_derives(),
        expander.expand_trait_impls(),
    ];
    let (allow, private, get_runtime_alias) =
        (allow_lints(), &expander.private, get_runtime_alias());
    let wrappers = expander.expand_wrappers();
    // Their spans would stop an editor from renaming the slot.
    let warnings = (!is_rust_analyzer()).then(|| expander.expand_shadowing_warnings());
    quote! {
        #declaration
        #export
        #wrappers
        #warnings
        #allow
        const _: () = {
            use #private as #get_runtime_alias;
            #methods
            #(#items)*
        };
    }
}

/// The hidden module, as the class's own block imports it. Per-slot code uses
/// this short path, which compiles measurably faster.
fn get_runtime_alias() -> Ident {
    Ident::new("__fixed_class", Span::call_site())
}

/// The runtime has the names `P0` to `P23`, each both a type and a value.
const NAMED_POSITIONS: usize = 24;
/// The longest tuple for which the runtime implements its lists.
const MAX_TUPLE_LENGTH: usize = 12;

/// Returns the type that encodes `position` among the slots that a class declares. The same tokens
/// are the value of that type.
fn expand_position(position: usize) -> TokenStream {
    let private = get_runtime_alias();
    if position < NAMED_POSITIONS {
        let name = Ident::new(&format!("P{position}"), Span::call_site());
        quote!(#private::#name)
    } else {
        quote!(#private::Position::<#position>)
    }
}

/// Returns a tuple of `elements`. A longer list is split into halves, which `join` combines.
fn expand_list<T: ToTokens>(
    elements: &[T],
    join: fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    if elements.len() <= MAX_TUPLE_LENGTH {
        return quote!((#(#elements,)*));
    }
    let (left, right) = elements.split_at(elements.len() / 2);
    join(expand_list(left, join), expand_list(right, join))
}

/// The bounds go on the struct, and not only on its impls, so that an `impl Drop` has them too.
fn add_class_bounds(class: &Class) -> Generics {
    let mut generics = class.generics.clone();
    let thread_safe =
        (!class.is_local()).then(|| quote!(+ ::core::marker::Send + ::core::marker::Sync));
    let derived = class.get_slot_derives().iter_names();
    let derived: Vec<_> = derived.map(derives::get_trait_path).collect();
    for param in class.generics.type_params() {
        let ident = &param.ident;
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#ident: 'static #thread_safe #(+ #derived)*));
    }
    for predicate in serde_bounds::collect_predicates(class) {
        generics.make_where_clause().predicates.push(predicate);
    }
    generics
}

impl Expander<'_> {
    /// An impl for the class: inherent if `for_trait` is empty, and else of that trait.
    fn expand_impl(&self, for_trait: TokenStream, body: TokenStream) -> TokenStream {
        let ((params, _, where_clause), ty) = (self.generics.split_for_impl(), &self.ty);
        let for_trait = (!for_trait.is_empty()).then(|| quote!(#for_trait for));
        quote!(impl #params #for_trait #ty #where_clause { #body })
    }

    /// The class's parameters and one more, without their defaults.
    fn prepend_generic_param(&self, extra: GenericParam) -> Generics {
        let mut generics = self.generics.clone();
        for param in &mut generics.params {
            match param {
                GenericParam::Type(param) => param.default = None,
                GenericParam::Const(param) => param.default = None,
                GenericParam::Lifetime(_) => {}
            }
        }
        generics.params.insert(0, extra);
        generics
    }

    fn expand_root_class(&self) -> TokenStream {
        let public = &self.public;
        if self.class.is_local() {
            quote!(#public::Instance)
        } else {
            quote!(#public::Object)
        }
    }

    fn expand_first_parent(&self) -> TokenStream {
        self.class.parents.first().map_or_else(
            || self.expand_root_class(),
            |parent| parent.path.to_token_stream(),
        )
    }

    /// An ancestor's type, spelled through a parent so that it need not be in scope.
    fn expand_ancestor_via_parent(
        &self,
        ancestor: &ResolvedAncestor,
        parent: usize,
    ) -> TokenStream {
        let (private, key, parent) = (
            &self.private,
            ancestor.class.key,
            &self.class.parents[parent],
        );
        let path = &parent.path;
        if parent.hierarchy.precedence.first() == Some(&key) {
            return path.to_token_stream();
        }
        quote_spanned!(make_generated_span(path.span())=> <#path as #private::Inherits<#private::Key<#key>>>::Class)
    }

    fn expand_ancestor_type(&self, ancestor: &ResolvedAncestor) -> TokenStream {
        self.expand_ancestor_via_parent(ancestor, ancestor.parent_indices[0])
    }

    fn expand_slot_type(&self, owner: &TokenStream, position: usize) -> TokenStream {
        let private = &self.private;
        quote!(<#owner as #private::SlotOf<#position>>::Type)
    }

    /// `self` as the class that declares a slot: an ancestor, or else this one.
    fn expand_owner_upcast(
        &self,
        ancestor: Option<&TokenStream>,
        upcast: TokenStream,
    ) -> TokenStream {
        let public = &self.public;
        ancestor.map_or(
            quote!(self),
            |owner| quote!(#public::ClassType::#upcast::<#owner>(self)),
        )
    }

    fn expand_declaration(&self) -> TokenStream {
        let Class {
            attrs, vis, ident, ..
        } = self.class;
        let (generics, where_clause) = (&self.generics, &self.generics.where_clause);
        let params = generics.type_params().map(|param| &param.ident);
        // Invariant in its parameters, since subtyping would change the `TypeId`.
        let marker = (self.class.is_generic() && !is_rust_analyzer())
            .then(|| quote!(__params: ::core::marker::PhantomData<fn(#(*mut #params),*)>,));
        let fields = self.expand_struct_fields();
        let fields = quote!(#marker #fields);
        // At the user's own tokens, so that the compiler suggests a derive below `#[class]`.
        let item = quote_spanned!(self.class.keyword=> #vis struct #ident #generics #where_clause { #fields });
        quote!(#(#attrs)* #[repr(C)] #item)
    }

    /// The `macro_rules` that passes the encoded hierarchy to subclasses.
    fn expand_hierarchy_macro(&self) -> TokenStream {
        let Class {
            vis, ident, key, ..
        } = self.class;
        let name = format_ident!("__fixed_class_{key:016x}");
        let hierarchy = Literal::string(&self.class.build_hierarchy().encode());
        let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
        quote! {
            #[doc(hidden)]
            #[allow(unused_macros, non_local_definitions)]
            #export
            macro_rules! #name {
                ({$($callback:tt)*} $($state:tt)*) => { $($callback)*! { $($state)* #hierarchy } };
            }
            #[doc(hidden)]
            #[allow(unused_imports, unreachable_pub)]
            #vis use #name as #ident;
        }
    }

    fn expand_class_type(&self) -> TokenStream {
        let Self {
            class,
            public,
            private,
            ty,
            ..
        } = self;
        let (key, count, own_slot_count) = (class.key, class.count_slots(), class.slots.len());
        let (names, (_, arguments, _)) = (
            self.make_helper_name("SlotNames"),
            self.generics.split_for_impl(),
        );
        let digest = class.build_hierarchy().compute_digest();
        let (shape, describe, defaults) = (
            self.expand_shape(),
            self.expand_describe(),
            self.expand_put_defaults(),
        );
        let (field_types, visible_slots) = (self.expand_field_types(), self.expand_visible_slots());
        // rust-analyzer would report these conversions: it sees a sized class, and cannot unsize `STATICS`.
        let [statics, from_erased, to_erased] = [
            quote!(&STATICS),
            quote!(__instance as _),
            quote!(__this as _),
        ]
        .map(|conversion| {
            if is_rust_analyzer() {
                quote!(loop {})
            } else {
                conversion
            }
        });
        let class_type = self.expand_impl(quote!(#public::ClassType), quote! {
            type Key = #private::Key<#key>;
            type Lineage = #private::Key<#digest>;
            type Names = #names #arguments;
            #field_types
            type Flags = [::core::primitive::bool; #count];
            type VisibleSlots = #visible_slots;
            #[allow(long_running_const_eval)]
            const SHAPE: #private::Shape = #shape;
            #[inline(always)]
            fn statics() -> &'static #private::Statics {
                static STATICS: #private::Statics<[#private::InlineCache; #own_slot_count]> = #private::Statics::new();
                #statics
            }
            #describe
            #defaults
            #[inline(always)]
            fn from_erased(__instance: *mut #public::Instance) -> *mut Self { #from_erased }
            #[inline(always)]
            fn to_erased(__this: *mut Self) -> *mut #public::Instance { #to_erased }
        });
        let slot_types = self.expand_slot_types();
        let shape = quote!(<#ty as #public::ClassType>::SHAPE);
        let storage = match (class.is_generic(), class.is_abstract()) {
            (true, _) => None,
            (false, true) => Some(quote!(const _: #private::Shape = #shape;)),
            (false, false) => Some(
                // SAFETY: `Cells` has the cell count of the compiled layout.
                quote!(unsafe impl #public::InlineClass for #ty { type Cells = [#private::Cell; #shape.cells]; }),
            ),
        };
        // SAFETY: the struct has the layout of its root class, and `SHAPE`, `VisibleSlots`
        // and `describe` are generated from the same slots and parents.
        quote!(unsafe #class_type #slot_types #storage)
    }

    /// Each type goes through `Same`, since a public impl may not name a private type. The tuple
    /// lets a slot's value infer the class's parameters.
    fn expand_slot_types(&self) -> TokenStream {
        let (private, ty) = (get_runtime_alias(), &self.ty);
        let generics = self.prepend_generic_param(parse_quote!(__Type: 'static));
        let (params, _, where_clause) = generics.split_for_impl();
        let bounds = where_clause
            .into_iter()
            .flat_map(|clause| &clause.predicates);
        let (params, bounds) = (params.into_token_stream(), quote!(#(#bounds,)*));
        let slot_types = self.class.slots.iter().map(|slot| &slot.ty);
        let first_types = slot_types.clone().take(MAX_TUPLE_LENGTH);
        let mut impls = quote! {
            // SAFETY: `Same` makes `__Type` the tuple of the first slots' declared types.
            unsafe impl #params #private::OwnSlotTypes for #ty
            where #bounds (#(#first_types,)*): #private::Same<As = __Type> { type Types = __Type; }
        };
        for (position, slot_type) in slot_types.enumerate().skip(MAX_TUPLE_LENGTH) {
            impls.extend(quote! {
                // SAFETY: `Same` makes `__Type` the declared type of the slot at `position`.
                unsafe impl #params #private::SlotOf<#position> for #ty
                where #bounds (#slot_type,): #private::Same<As = (__Type,)> { type Type = __Type; }
            });
        }
        impls
    }

    /// Places the slots in constant evaluation. An error is reported at the slot's `fixed_index`,
    /// or at the parent from which the slot is inherited.
    fn expand_shape(&self) -> TokenStream {
        let Self {
            class,
            public,
            private,
            ..
        } = self;
        let (key, name, count, own_slot_count) = (
            class.key,
            class.get_name(),
            class.count_slots(),
            class.slots.len(),
        );
        let ancestors = class
            .ancestors
            .iter()
            .filter(|ancestor| !ancestor.class.slots.is_empty());
        let ancestors = ancestors.map(|ancestor| self.expand_ancestor_type(ancestor));
        let slot_specs = class.slots.iter().map(|slot| {
            let (private, ty, name) = (get_runtime_alias(), &slot.ty, slot.get_name());
            if slot.fixed_index.is_none() && slot.options.access_frequency.is_none() {
                return quote!(#private::SlotSpec::plain::<#ty>(#name));
            }
            let fixed_index = match slot.fixed_index.as_ref().map(|fixed_index| (&fixed_index.start, &fixed_index.end)) {
                Some((start, Some(end))) => quote!(Range(#start, #end)),
                Some((index, None)) => quote!(Cell(#index)),
                None => quote!(Unfixed),
            };
            let access_frequency = match &slot.options.access_frequency {
                Some(access_frequency) if access_frequency.is_ident("hot") => quote!(Hot),
                Some(_) => quote!(Cold),
                None => quote!(Normal),
            };
            quote!(#private::SlotSpec::of::<#ty>(#name, #private::IndexConstraint::#fixed_index, #private::AccessFrequency::#access_frequency))
        });
        let auto_fix = class.options.auto_fix.as_ref().map_or(quote!(No), |auto| {
            let from = auto
                .from
                .as_ref()
                .map_or(quote!(0), ToTokens::to_token_stream);
            if auto.mode == "append" {
                quote!(Append(#from))
            } else {
                quote!(Fill(#from))
            }
        });

        let plan = crate::support::make_local_ident("plan");
        let fail = |span| quote_spanned!(make_generated_span(span)=> ::core::panic!("{}", #plan.message().as_str()));
        let mut error_arms = Vec::new();
        for (position, parent) in class.parents.iter().enumerate().skip(1) {
            let end = class
                .iter_inherited_slots()
                .take_while(|(ancestor, ..)| ancestor.parent_indices[0] <= position)
                .count();
            let fail = fail(parent.path.span());
            error_arms
                .push(quote!(::core::option::Option::Some(__slot) if __slot < #end => #fail,));
        }
        for (position, slot) in (count - own_slot_count..).zip(&class.slots) {
            let fail = slot
                .fixed_index
                .as_ref()
                .map(|fixed_index| fail(fixed_index.span));
            error_arms
                .extend(fail.map(|fail| quote!(::core::option::Option::Some(#position) => #fail,)));
        }
        let is_local = class.is_local();
        let precedence = [key]
            .into_iter()
            .chain(class.precedence.iter().flatten().copied())
            .chain((!is_local).then_some(1))
            .chain([0]);
        let required = self
            .collect_required_slots()
            .into_iter()
            .map(|slot| slot.slot_index);
        let (default_error, is_generic) = (fail(class.ident.span()), class.is_generic());
        quote!({
            let #plan = &const {
                #private::Plan::<#count>::new(
                    (#key, #name),
                    &[#(<#ancestors as #public::ClassType>::SHAPE.get_own_specs()),*],
                    &[#(#slot_specs),*],
                    #private::AutoFix::#auto_fix,
                )
            };
            match #plan.failed_slot_index() {
                ::core::option::Option::None => #plan.shape(&[#(#precedence),*], &[#(#required),*], #own_slot_count, #is_generic, #is_local),
                #(#error_arms)*
                _ => #default_error,
            }
        })
    }

    fn expand_inheritance_impls(&self) -> TokenStream {
        let Self {
            class,
            public,
            private,
            ..
        } = self;
        let expand_key = |key: u64| quote!(#private::Key<#key>);
        let object =
            (!class.is_local()).then(|| (quote!(#private::ObjectKey), self.expand_root_class()));
        let ancestors = class.ancestors.iter().map(|ancestor| {
            (
                expand_key(ancestor.class.key),
                self.expand_ancestor_type(ancestor),
            )
        });
        let inherits = ancestors
            .chain(object)
            .chain([(expand_key(class.key), quote!(Self))])
            .map(|(key, ancestor)| {
                self.expand_impl(
                    quote!(#private::Inherits<#key>),
                    quote!(type Class = #ancestor;),
                )
            });
        let parent = self.expand_first_parent();
        let impls = [
            self.expand_impl(
                quote!(::core::ops::Deref),
                quote! {
                    type Target = #parent;
                    #[inline(always)]
                    fn deref(&self) -> &#parent { #public::ClassType::upcast_ref(self) }
                },
            ),
            self.expand_impl(
                quote!(::core::ops::DerefMut),
                quote! {
                    #[inline(always)]
                    fn deref_mut(&mut self) -> &mut #parent { #public::ClassType::upcast_mut(self) }
                },
            ),
            self.expand_impl(
                quote!(#public::AsClass),
                quote! {
                    type Class = Self;
                    #[inline(always)]
                    fn as_class(__this: &Self) -> &Self { __this }
                },
            ),
            self.expand_impl(
                quote!(#public::AsClassMut),
                quote! {
                    #[inline(always)]
                    fn as_class_mut(__this: &mut Self) -> &mut Self { __this }
                },
            ),
        ];
        // SAFETY: each `Inherits` impl names the class itself, a root, or an ancestor from a
        // hierarchy whose digest `describe` checks.
        quote!(#(unsafe #inherits)* #(#impls)*)
    }

    /// A type that only the class's own block can name.
    fn make_helper_name(&self, suffix: &str) -> Ident {
        format_ident!("__{}{suffix}", self.class.get_name())
    }
}
