//! The lifetime bounds of a signature.

use quote::ToTokens;
use syn::{Lifetime, ReturnType, TypeParamBound, WherePredicate};

use super::lifetimes::{collect_lifetimes, is_elided};
use super::signature::get_input_type;

/// `longer: shorter`
#[derive(Clone)]
pub struct Outlives {
    pub longer: Lifetime,
    pub shorter: Lifetime,
}

/// Returns the bounds of `sig`. Without type parameters, `Type: 'a` only bounds the lifetimes in `Type`.
pub fn collect_bounds(sig: &syn::Signature) -> syn::Result<Vec<Outlives>> {
    let mut bounds = Vec::new();
    let mut add_bound = |longer: &Lifetime, shorter: &Lifetime| {
        // The lifetimes of a `for<..>` are not the signature's.
        if (sig.generics.lifetimes()).any(|param| param.lifetime == *longer) {
            let (longer, shorter) = (longer.clone(), shorter.clone());
            bounds.push(Outlives { longer, shorter });
        }
    };
    for param in sig.generics.lifetimes() {
        for shorter in &param.bounds {
            add_bound(&param.lifetime, shorter);
        }
    }
    let reject = |tokens: &dyn ToTokens| {
        let message = "the `where` clause of a generic function or method can have only lifetime bounds, such as `'b: 'a`; remove this bound";
        Err(syn::Error::new_spanned(tokens, message))
    };
    for predicate in (sig.generics.where_clause.iter()).flat_map(|clause| &clause.predicates) {
        match predicate {
            WherePredicate::Lifetime(predicate) => {
                for shorter in &predicate.bounds {
                    add_bound(&predicate.lifetime, shorter);
                }
            }
            WherePredicate::Type(predicate) if predicate.lifetimes.is_none() => {
                for bound in &predicate.bounds {
                    let TypeParamBound::Lifetime(shorter) = bound else {
                        return reject(bound);
                    };
                    for longer in collect_lifetimes(&predicate.bounded_ty) {
                        add_bound(&longer, shorter);
                    }
                }
            }
            other => return reject(other),
        }
    }
    Ok(bounds)
}

/// Whether a lifetime of `sig` may be early-bound, so that the function implements no `for<..> Fn`.
/// That is the case for one that occurs in a bound, or only in the result.
pub fn has_early_bound_lifetime(sig: &syn::Signature) -> bool {
    let generics = &sig.generics;
    let is_only_in_result = |lifetime: &Lifetime| {
        let mut inputs = sig.inputs.iter().map(get_input_type);
        !is_elided(lifetime)
            && matches!(&sig.output, ReturnType::Type(_, output) if collect_lifetimes(output).contains(lifetime))
            && !inputs.any(|input| collect_lifetimes(&input).contains(lifetime))
    };
    generics.lifetimes().any(|param| {
        !param.bounds.is_empty()
            || is_only_in_result(&param.lifetime)
            || (generics.where_clause.as_ref()).is_some_and(|clause| !clause.predicates.is_empty())
    })
}
