//! Selects and orders the methods that apply to a tuple of classes.

use std::fmt::Write;
use std::sync::Arc;

use super::Qualifier;
use super::method::{Method, Origin};
use super::method_set::{MAX_LISTED_METHODS, MethodSet};
use crate::class::{Class, Layout};
use crate::{Error, ErrorKind};

/// The reason that a tuple of classes has no effective method.
pub(super) struct SelectionError {
    kind: ErrorKind,
    /// The first of `candidate_count` methods, in tie-break order.
    candidates: Vec<Arc<Method>>,
    candidate_count: usize,
}

impl SelectionError {
    /// Registers the candidates' classes and may drop a closure, so the caller must hold no lock.
    pub(super) fn describe(self, function: &str, layouts: &[&Layout]) -> Error {
        let problem = match self.kind {
            ErrorKind::NoApplicableMethod => "no applicable method",
            ErrorKind::NoPrimaryMethod => "no primary method",
            _ => "several primary methods have the same classes",
        };
        let classes = format_class_names(layouts.iter().map(|layout| layout.class));
        let mut message = format!("{problem} for `{function}({classes})`");
        if !self.candidates.is_empty() {
            message.push_str("; the candidates are:");
        }
        for method in self.candidates.iter().take(MAX_LISTED_METHODS) {
            let _ = write!(message, "\n  {}", super::ExplainedMethod::new(method));
        }
        if let Some(omitted_count @ 1..) = self.candidate_count.checked_sub(MAX_LISTED_METHODS) {
            let _ = write!(message, "\n  and {omitted_count} more");
        }
        Error::new(self.kind, message)
    }
}

/// The applicable methods in the order of a chain: by qualifier, and then most specific first.
pub(super) fn select_methods<'a>(
    methods: &'a MethodSet,
    layouts: &[&Layout],
) -> Result<Vec<&'a Arc<Method>>, SelectionError> {
    let mut applicable = methods.find_applicable(layouts);
    let get_order = |&(rank, method): &(usize, &Arc<Method>)| (method.qualifier, rank);
    applicable.sort_unstable_by(|left, right| {
        let order = get_order(left).cmp(&get_order(right));
        order.then_with(|| left.1.get_tie_break_key().cmp(&right.1.get_tie_break_key()))
    });
    let create_failure = |kind| SelectionError {
        kind,
        candidates: methods.list_first_methods(),
        candidate_count: methods.len(),
    };
    match applicable.last().map(|(_, method)| method.qualifier) {
        None => return Err(create_failure(ErrorKind::NoApplicableMethod)),
        Some(Qualifier::Primary) => {}
        Some(_) => return Err(create_failure(ErrorKind::NoPrimaryMethod)),
    }
    let mut selected = Vec::with_capacity(applicable.len());
    for group in applicable.chunk_by(|left, right| get_order(left) == get_order(right)) {
        let first = group[0].1;
        let group = group.iter().map(|&(_, method)| method);
        match first.qualifier {
            Qualifier::Primary if first.is_closure() => {
                selected.push(first);
                selected.extend(group.filter(|method| matches!(method.origin, Origin::Default)));
            }
            Qualifier::Primary if are_duplicates(group.clone()) => {
                let candidates = Vec::from_iter(group.filter(is_compiled).cloned());
                return Err(SelectionError {
                    kind: ErrorKind::DuplicateMethod,
                    candidate_count: candidates.len(),
                    candidates,
                });
            }
            _ => selected.extend(group),
        }
    }
    Ok(selected)
}

/// Whether primary methods with equal specializers conflict. A closure replaces the compiled ones.
pub(super) fn are_duplicates<'a>(mut group: impl Iterator<Item = &'a Arc<Method>> + Clone) -> bool {
    group.clone().filter(is_compiled).count() > 1 && !group.any(|method| method.is_closure())
}

fn is_compiled(method: &&Arc<Method>) -> bool {
    matches!(method.origin, Origin::Compiled)
}

pub(super) fn format_class_names(classes: impl IntoIterator<Item = Class>) -> String {
    Vec::from_iter(classes.into_iter().map(Class::name)).join(", ")
}
