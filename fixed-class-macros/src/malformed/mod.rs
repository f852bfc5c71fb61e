//! A seeded property test: whatever a macro is given, it does not panic, and it either reports an
//! error or emits well-formed Rust.
//!
//! `MALFORMED_SEEDS=a..b` overrides the default seed range.

mod mutate;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, DeriveInput, Item, Macro, Meta};

use crate::{class, generic, make, match_class, reload, traits};
use mutate::Mutator;

const SAMPLES: [&str; 2] = [
    include_str!("samples.rs"),
    if cfg!(feature = "serde") {
        include_str!("serde_samples.rs")
    } else {
        ""
    },
];

/// One use of a macro. A function-like one has no options.
#[derive(Clone)]
struct Call {
    name: String,
    options: TokenStream,
    input: TokenStream,
}

impl Call {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = |path: &syn::Path| path.to_token_stream().to_string();
        let mut attrs = input.call(Attribute::parse_outer)?;
        let Some(index) = attrs.iter().position(|attr| !attr.path().is_ident("doc")) else {
            let call: Macro = input.parse()?;
            input.parse::<Option<syn::Token![;]>>()?;
            return Ok(Self {
                name: name(&call.path),
                options: quote!(),
                input: call.tokens,
            });
        };
        let (attr, item) = (attrs.remove(index), input.parse::<Item>()?);
        let options = attr.meta.require_list().map(|list| list.tokens.clone());
        Ok(Self {
            name: name(attr.path()),
            options: options.unwrap_or_default(),
            input: quote!(#(#attrs)* #item),
        })
    }

    fn is_attribute(&self) -> bool {
        !["make", "match_class", "sealed"].contains(&&*self.name)
    }
}

/// Simulates the compiler between the expansion steps of `#[class]`.
#[derive(Default)]
struct MockCompiler {
    hierarchies: HashMap<String, TokenTree>,
}

impl MockCompiler {
    fn expand(&self, call: Call) -> TokenStream {
        let Call {
            name,
            options,
            input,
        } = call;
        match &*name {
            "class" => self.finish_class(class::expand_attribute(options, input)),
            "methods" => traits::expand_methods(options, input),
            "sealed" => generic::expand_sealed(input),
            "derive" => reload::expand_slot_type(input),
            "export" => reload::expand_export(options, input),
            "make" => {
                let expansion = make::expand(quote!(::fixed_class, true, #input));
                quote!(fn statement() { #expansion })
            }
            "match_class" => {
                let expansion = match_class::expand(quote!(::fixed_class, #input));
                quote!(fn statement() { #expansion })
            }
            role => generic::expand_attribute(role, options, input),
        }
    }

    fn finish_class(&self, step: TokenStream) -> TokenStream {
        if let Ok(mut item) = syn::parse2::<DeriveInput>(step.clone())
            && let [_, erase, ..] = &item.attrs[..]
            && let Meta::List(erase) = &erase.meta
            && erase
                .path
                .segments
                .last()
                .is_some_and(|last| last.ident == "erase")
        {
            item.attrs.remove(0);
            return self.finish_class(class::expand_configured(item.into_token_stream()));
        }
        let Ok(first) = syn::parse2::<Macro>(step.clone()) else {
            return step;
        };
        let groups = Vec::from_iter(first.tokens);
        let [others @ .., _inherit, options, item] = &groups[..] else {
            return step;
        };
        let parents = others.iter().map(get_group_contents);
        let hierarchies = [first.path.into_token_stream()]
            .into_iter()
            .chain(parents)
            .map(|path| {
                let name = path.into_iter().last().map(|name| name.to_string());
                // A parent that is not among the samples counts as `Object`.
                self.hierarchies
                    .get(&name.unwrap_or_default())
                    .map_or(quote!(""), |hierarchy| quote!(#hierarchy))
            });
        class::resume_expansion(quote!(#options #item #(#hierarchies)*))
    }

    /// Extracts the hierarchy from the end of the `macro_rules` that a class exports.
    fn record_hierarchy(&mut self, class: &Call, output: &syn::File) {
        let name = syn::parse2::<DeriveInput>(class.input.clone())
            .unwrap()
            .ident;
        let rules = output.items.iter().find_map(|item| match item {
            Item::Macro(item) if item.ident.is_some() => Some(item.mac.tokens.clone()),
            _ => None,
        });
        let body = get_group_contents(&rules.unwrap().into_iter().nth(3).unwrap());
        let state = get_group_contents(&body.into_iter().last().unwrap());
        self.hierarchies
            .insert(name.to_string(), state.into_iter().last().unwrap());
    }
}

fn get_group_contents(token: &TokenTree) -> TokenStream {
    match token {
        TokenTree::Group(group) => group.stream(),
        _ => TokenStream::new(),
    }
}

fn has_error(output: &TokenStream) -> bool {
    output.clone().into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "compile_error",
        token => has_error(&get_group_contents(&token)),
    })
}

/// The compiler ignores the invisible delimiters in the output of a procedural macro.
fn flatten_groups(stream: TokenStream) -> TokenStream {
    let flatten = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            flatten_groups(group.stream())
        }
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), flatten_groups(group.stream())).into_token_stream()
        }
        token => token.into(),
    };
    stream.into_iter().map(flatten).collect()
}

fn load_samples() -> (Vec<Call>, MockCompiler, Mutator) {
    let tokens: TokenStream = SAMPLES.concat().parse().unwrap();
    let parse = |input: ParseStream<'_>| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| Call::parse(input).unwrap()))
            .map(Ok)
            .collect()
    };
    let (calls, mut compiler): (Vec<Call>, _) = (
        parse.parse2(tokens.clone()).unwrap(),
        MockCompiler::default(),
    );
    for call in &calls {
        let output = compiler.expand(call.clone());
        assert!(
            !has_error(&output),
            "a sample is rejected: {:.600}",
            output.to_string()
        );
        let output = syn::parse2(output).unwrap();
        if call.name == "class" {
            compiler.record_hierarchy(call, &output);
        }
    }
    (calls, compiler, Mutator::new(tokens))
}

fn get_seeds() -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("MALFORMED_SEEDS") else {
        return 0..6000;
    };
    let bounds = range
        .split_once("..")
        .and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    bounds.expect("MALFORMED_SEEDS is a range, such as 0..100000")
}

#[test]
fn rare_invalid_inputs_produce_errors() {
    let calls = [
        quote!(#[class] struct Gap { _: u8 }),
        quote!(
            #[class(crate = facade<>)]
            struct Unit {}
        ),
        quote!(
            #[generic(crate = facade<T>::U)]
            fn area(_: &Shape);
        ),
        quote!(
            #[method(area<T>)]
            fn circle(_: &Circle) {}
        ),
        quote!(
            #[method(Shape::area::<u8>)]
            fn circle(_: &Circle) {}
        ),
    ];
    for call in calls {
        let output = MockCompiler::default().expand(Call::parse.parse2(call.clone()).unwrap());
        assert!(has_error(&output), "{call}");
    }
}

#[test]
fn malformed_input_produces_error_without_panic() {
    let (samples, compiler, mut mutator) = load_samples();
    let (mut failures, mut outcomes) = (Vec::new(), BTreeMap::<_, [u32; 2]>::new());
    for seed in get_seeds() {
        mutator.random.seed(seed);
        let mut call = mutator.random.choice(&samples).unwrap().clone();
        let name = &mutator.random.choice(&samples).unwrap().name;
        let is_misplaced = mutator.random.u8(..20) == 0;
        if is_misplaced {
            call.name.clone_from(name);
        }
        for _ in 0..mutator.random.choice([1, 1, 1, 2, 2, 5]).unwrap() - u8::from(is_misplaced) {
            let in_options = call.is_attribute() && mutator.random.u8(..3) == 0;
            let part = if in_options {
                &mut call.options
            } else {
                &mut call.input
            };
            *part = mutator.mutate(part.clone());
        }

        let Call {
            name,
            options,
            input,
        } = &call;
        let mut record_failure = |description: &str| {
            failures.push(format!(
                "seed {seed} {description}: {name}({options}) {input}"
            ))
        };
        let Ok(output) = catch_unwind(AssertUnwindSafe(|| compiler.expand(call.clone()))) else {
            record_failure("panics");
            continue;
        };
        let is_rejected = has_error(&output);
        outcomes.entry(name.clone()).or_default()[usize::from(is_rejected)] += 1;
        // The compiler rejects an unparsable item before any attribute sees it.
        let is_reached =
            !call.is_attribute() || syn::parse2::<Item>(flatten_groups(input.clone())).is_ok();
        if is_reached
            && !is_rejected
            && let Err(error) = syn::parse2::<syn::File>(output)
        {
            record_failure(&format!("emits unparsable code ({error})"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    // Every macro both accepted and rejected some input.
    println!("accepted and rejected: {outcomes:?}");
    assert!(outcomes.len() == 12 && outcomes.values().flatten().all(|&count| count > 0));
}
