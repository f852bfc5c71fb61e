//! `#[derive(SlotType)]`

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Expr, Fields, Generics, LitStr, Member, Meta, Token, Type,
    WherePredicate, parse_quote,
};

use super::{IS_ENABLED, expand_type_registration};
use crate::support::{
    Errors, Runtime, allow_lints, get_option_name, get_unraw_name, make_generated_span,
    make_local_ident, make_unknown_option_error, parse_crate_path, parse_expression, set_once,
};

/// A struct is one variant without a name.
struct Variant {
    ident: Option<Ident>,
    was: Vec<LitStr>,
    discriminant: Option<Expr>,
    fields: Vec<Field>,
}

struct Field {
    member: Member,
    ty: Type,
    options: Options,
}

#[derive(Default)]
struct Options {
    runtime: Runtime,
    was: Vec<LitStr>,
    /// `Some(None)` selects the type's `Default`.
    default: Option<Option<Expr>>,
}

pub fn expand_slot_type(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(input) = errors.collect_error(syn::parse2::<DeriveInput>(item)) else {
        return errors.into_token_stream();
    };
    let runtime = Options::parse(&input.attrs, &["crate"], &mut errors).runtime;
    for lifetime in input.generics.lifetimes() {
        errors.push_spanned(
            lifetime,
            "a slot type must be `'static`, so it cannot have a lifetime parameter",
        );
    }
    if let Some(packed) = iter_repr_tokens(&input.attrs).find(|token| token.to_string() == "packed")
    {
        errors.push_spanned(packed, "a reload reads fields through references, which a packed struct does not allow; remove `packed`");
    }
    let variants = parse_variants(&input, &mut errors);
    if !errors.is_empty() {
        return errors.into_token_stream();
    }
    if !IS_ENABLED {
        return expand_default_uses(&input, &variants);
    }
    expand_impls(&input, &variants, &runtime)
}

/// Nothing runs the defaults without `reload`, and what only they name would be reported as unused.
fn expand_default_uses(input: &DeriveInput, variants: &[Variant]) -> TokenStream {
    let fields = variants.iter().flat_map(|variant| &variant.fields);
    let uses = fields.filter_map(|Field { ty, options, .. }| {
        let value = options.default.as_ref()?.as_ref()?;
        Some(quote!(let _: fn() -> #ty = || #value;))
    });
    let (ident, allow) = (&input.ident, allow_lints());
    let generics = add_static_bounds(input);
    let (params, arguments, bounds) = generics.split_for_impl();
    let uses = TokenStream::from_iter(uses);
    if uses.is_empty() {
        return uses;
    }
    quote! {
        #allow
        impl #params #ident #arguments #bounds {
            fn __use_slot_defaults() { #uses }
        }
    }
}

/// Returns the type's generics with the `'static` bounds that a slot requires.
fn add_static_bounds(input: &DeriveInput) -> Generics {
    let mut generics = input.generics.clone();
    for param in input.generics.type_params().map(|param| &param.ident) {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#param: 'static));
    }
    generics
}

impl Options {
    fn parse(attrs: &[Attribute], known_names: &[&str], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("slot")) {
            errors.collect_error(attr.parse_nested_meta(
                |meta| match get_option_name(&meta).as_str() {
                    name if !known_names.contains(&name) => {
                        Err(make_unknown_option_error(&meta, known_names))
                    }
                    "crate" => set_once(&meta, &mut options.runtime.0, parse_crate_path(&meta)?),
                    "was" => meta.value()?.parse().map(|name| options.was.push(name)),
                    _ if meta.input.peek(Token![=]) => set_once(
                        &meta,
                        &mut options.default,
                        Some(parse_expression(meta.value()?)?),
                    ),
                    _ => set_once(&meta, &mut options.default, None),
                },
            ));
        }
        options
    }
}

fn parse_variants(input: &DeriveInput, errors: &mut Errors) -> Vec<Variant> {
    let fields = |fields: &Fields, errors: &mut Errors| {
        Vec::from_iter(
            fields
                .iter()
                .zip(fields.members())
                .map(|(field, member)| Field {
                    member,
                    ty: field.ty.clone(),
                    options: Options::parse(&field.attrs, &["default", "was"], errors),
                }),
        )
    };
    match &input.data {
        Data::Struct(data) => vec![Variant {
            ident: None,
            was: Vec::new(),
            discriminant: None,
            fields: fields(&data.fields, errors),
        }],
        Data::Enum(data) => Vec::from_iter(data.variants.iter().map(|variant| {
            Variant {
                ident: Some(variant.ident.clone()),
                was: Options::parse(&variant.attrs, &["was"], errors).was,
                discriminant: variant
                    .discriminant
                    .as_ref()
                    .map(|(_, value)| value.clone()),
                fields: fields(&variant.fields, errors),
            }
        })),
        Data::Union(data) => {
            errors.push_spanned(
                data.union_token,
                "cannot derive `SlotType` for a union, since its active field is unknown; use an enum",
            );
            Vec::new()
        }
    }
}

fn iter_repr_tokens(attrs: &[Attribute]) -> impl Iterator<Item = TokenTree> {
    let lists = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("repr") => Some(list.tokens.clone()),
        _ => None,
    });
    lists.flatten()
}

/// The `repr` attributes as text, and the type of an enum's discriminants.
fn parse_representation(attrs: &[Attribute]) -> (String, TokenStream) {
    let tokens = Vec::from_iter(iter_repr_tokens(attrs));
    let is_integer = |token: &&TokenTree| matches!(token, TokenTree::Ident(name) if name.to_string().starts_with(['i', 'u']));
    let integer = tokens.iter().find(is_integer);
    let integer = integer.map_or(quote!(isize), ToTokens::to_token_stream);
    (
        quote!(#(#tokens)*).to_string(),
        quote!(::core::primitive::#integer),
    )
}

fn expand_impls(input: &DeriveInput, variants: &[Variant], runtime: &Runtime) -> TokenStream {
    let (private, ident, allow) = (runtime.get_private_path(), &input.ident, allow_lints());
    let mut generics = add_static_bounds(input);
    let fields = variants.iter().flat_map(|variant| &variant.fields);
    if input.generics.type_params().next().is_some() {
        let defaulted = fields
            .clone()
            .filter(|field| matches!(field.options.default, Some(None)));
        let bounds = defaulted.map(|Field { ty, .. }| -> WherePredicate {
            parse_quote!(#ty: ::core::default::Default)
        });
        generics.make_where_clause().predicates.extend(bounds);
    }
    let (params, arguments, bounds) = generics.split_for_impl();
    let (repr, integer) = parse_representation(&input.attrs);
    let [type_info, parts, variant, types] =
        ["form", "parts", "variant", "types"].map(make_local_ident);
    let describe = variants
        .iter()
        .map(|variant| variant.describe(&private, &integer));
    let open = variants
        .iter()
        .enumerate()
        .map(|(index, variant)| variant.expand_open_arm(index));
    let build = variants.iter().map(Variant::expand_build_arm);
    let positions = 0..variants.len();
    let self_type: Type = parse_quote!(Self);
    let type_registration =
        expand_type_registration(&private, fields.map(|field| &field.ty).chain([&self_type]));
    let registration = input.generics.params.is_empty().then(|| {
        quote! {
            #private::register!(slot_type, <#ident as #private::SlotType>::register_types);
        }
    });
    quote! {
        #allow
        const _: () = {
            // SAFETY: `form`, `open` and `build` list the same variants and fields, in the same
            // order and with the same types.
            unsafe impl #params #private::Structured for #ident #arguments #bounds {
                const IS_DERIVED: ::core::primitive::bool = true;
                fn form() -> #private::TypeInfo {
                    #[allow(unused_imports)]
                    use #private::TraitProbeFallback as _;
                    let mut #type_info = #private::TypeInfo::derived::<Self>(#repr, ::core::module_path!());
                    #(#describe)*
                    #private::TraitProbe::<Self>::default_value(&mut #type_info);
                    #private::TraitProbe::<Self>::destructor(&mut #type_info);
                    #type_info
                }
                #[allow(unused_variables)]
                fn open(&self, #parts: &mut #private::FieldPointers) -> ::core::primitive::usize {
                    match *self { #(#open)* }
                }
                #[allow(unused_variables)]
                unsafe fn build(#variant: ::core::primitive::usize, #parts: &mut #private::FieldSource<'_>) -> Self {
                    match #variant { #(#positions => #build,)* _ => ::core::unreachable!() }
                }
            }
            impl #params #private::SlotType for #ident #arguments #bounds {
                fn register_types(#types: &mut #private::Types) {
                    let __fields: fn(&mut #private::Types) = #type_registration;
                    if #types.add::<Self>() { __fields(#types) }
                }
            }
            #registration
        };
    }
}

impl Variant {
    fn expand_path(&self) -> TokenStream {
        let variant = self.ident.iter();
        quote!(Self #(::#variant)*)
    }

    /// By path, since a user trait could intercept a method call.
    fn describe(&self, private: &TokenStream, integer: &TokenStream) -> TokenStream {
        let option = |value: Option<TokenStream>| match value {
            Some(value) => quote!(::core::option::Option::Some(#value)),
            None => quote!(::core::option::Option::None),
        };
        let (type_info, was) = (make_local_ident("form"), &self.was);
        let name = self.ident.as_ref().map(get_unraw_name).unwrap_or_default();
        let discriminant = option(self.discriminant.as_ref().map(|value| {
            quote!(::core::convert::identity::<#integer>(#value) as ::core::primitive::i128)
        }));
        let fields = self.fields.iter().map(
            |Field {
                 member,
                 ty,
                 options,
             }| {
                let name = match member {
                    Member::Named(ident) => get_unraw_name(ident),
                    Member::Unnamed(index) => index.index.to_string(),
                };
                let offset = self
                    .ident
                    .is_none()
                    .then(|| quote!(::core::mem::offset_of!(Self, #member)));
                let default = options.default.as_ref().map(|default| match default {
                    Some(value) => quote!(|| #value),
                    None => quote_spanned!(make_generated_span(ty.span())=> <#ty as ::core::default::Default>::default),
                });
                let (was, offset, default) = (&options.was, option(offset), option(default));
                quote!(let _ = #private::TypeInfo::field::<#ty>(&mut #type_info, #name, &[#(#was),*], #offset, #default);)
            },
        );
        quote!(let _ = #private::TypeInfo::variant(&mut #type_info, #name, &[#(#was),*], #discriminant); #(#fields)*)
    }

    /// Here and in `expand_build_arm` the field types are explicit, since an attribute below the
    /// derive can replace the types that were described.
    fn expand_open_arm(&self, position: usize) -> TokenStream {
        let (path, parts) = (self.expand_path(), make_local_ident("parts"));
        let members = self.fields.iter().map(|field| &field.member);
        let names =
            Vec::from_iter((0..self.fields.len()).map(|index| format_ident!("__field{index}")));
        let types = self.fields.iter().map(|field| &field.ty);
        quote!(#path { #(#members: ref #names),* } => { #(#parts.push::<#types>(#names);)* #position })
    }

    fn expand_build_arm(&self) -> TokenStream {
        let (path, parts) = (self.expand_path(), make_local_ident("parts"));
        let members = self.fields.iter().map(|field| &field.member);
        let types = self.fields.iter().map(|field| &field.ty);
        // SAFETY: the caller of `build` supplies one value of each field's type, in declaration
        // order.
        quote!(#path { #(#members: unsafe { #parts.take::<#types>() }),* })
    }
}
