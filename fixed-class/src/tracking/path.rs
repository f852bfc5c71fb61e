//! Dotted paths: validation, resolution, and errors that name the failed step.

use std::any::{Any, type_name};
use std::sync::Arc;

use super::{Namespace, Value};
use crate::support::error::{Error, ErrorKind, suggest_name};
use crate::support::signal::Signal;

/// Called before each step is read, with the step's signal and whether it is the last step.
type Subscribe<'a> = &'a mut dyn FnMut(&Signal, bool);

pub(super) fn validate(path: &str) -> Result<(), Error> {
    let mut steps = path.split('.').zip(1..);
    steps.try_for_each(
        |(step, step_number): (_, usize)| match find_step_problem(step) {
            None => Ok(()),
            Some(problem) => Err(Error::new(
                ErrorKind::InvalidName,
                format!("step {step_number} of the path {path:?} {problem}"),
            )),
        },
    )
}

fn find_step_problem(step: &str) -> Option<&'static str> {
    if step.is_empty() {
        Some("is empty")
    } else if step.starts_with(char::is_whitespace) || step.ends_with(char::is_whitespace) {
        Some("starts or ends with white space")
    } else {
        None
    }
}

/// The value that the validated `path` referred to at some instant during the call.
pub(super) fn resolve(
    root: &Namespace,
    path: &str,
    mut subscribe: Option<Subscribe<'_>>,
) -> Result<Value, Error> {
    loop {
        let mut visited = Vec::new();
        let result = resolve_once(root, path, &mut subscribe, &mut visited);
        // Steps are read one lock at a time. If a namespace was detached after it was entered, the
        // later steps may have been read from one that is no longer on the path, so the lookup is
        // retried.
        let mut parent = root;
        let is_consistent = visited.iter().all(|(detachment_count, child)| {
            let is_unchanged = parent.table.get_detachment_count() == *detachment_count;
            parent = child;
            is_unchanged
        });
        if is_consistent {
            return result;
        }
    }
}

/// Resolves `path` once. Appends to `visited` each namespace entered, with its parent's detachment
/// count.
fn resolve_once(
    root: &Namespace,
    path: &str,
    subscribe: &mut Option<Subscribe<'_>>,
    visited: &mut Vec<(usize, Arc<Namespace>)>,
) -> Result<Value, Error> {
    let mut start = 0;
    loop {
        let dot_offset = path[start..].find('.');
        let end = dot_offset.map_or(path.len(), |length| start + length);
        let name = &path[start..end];
        let namespace = visited.last().map_or(root, |(_, namespace)| namespace);
        let table = &namespace.table;
        let detachment_count = table.get_detachment_count();
        if let Some(subscribe) = subscribe {
            table.with_signal(name, |signal| subscribe(signal, dot_offset.is_none()));
        }
        let value = table.get(name);
        let value = value.ok_or_else(|| create_unbound_error(namespace, &path[..end]))?;
        if dot_offset.is_none() {
            return Ok(value);
        }
        visited.push((detachment_count, downcast_value(value, &path[..end])?));
        start = end + 1;
    }
}

/// The value found at `path`, as a `T`.
#[inline]
pub(super) fn downcast_value<T: Any + Send + Sync>(
    value: Value,
    path: &str,
) -> Result<Arc<T>, Error> {
    value
        .downcast()
        .map_err(|value| create_wrong_type_error(path, value.type_name(), type_name::<T>()))
}

#[cold]
fn create_wrong_type_error(path: &str, actual: &str, expected: &str) -> Error {
    if actual == expected {
        let message = format!(
            "`{path}` is bound to a `{actual}` that cannot be verified to be the same type as in this code"
        );
        return Error::new(ErrorKind::UnprovenType, message);
    }
    let message = format!("`{path}` is bound to a `{actual}`, not a `{expected}`");
    Error::new(ErrorKind::WrongType, message)
}

/// The error for a path whose last step is missing from `namespace`.
#[cold]
pub(super) fn create_unbound_error(namespace: &Namespace, path: &str) -> Error {
    let (table, path) = (Arc::downgrade(&namespace.table), path.to_owned());
    Error::lazy(ErrorKind::Unbound, move |f| {
        let missing_name = path.rsplit_once('.').map_or(&*path, |(_, name)| name);
        let bindings = table
            .upgrade()
            .map_or(Vec::new(), |table| table.list_bindings());
        let names = bindings.iter().map(|(name, _)| name.as_str());
        let hint = suggest_name(missing_name, names.filter(|name| *name != missing_name));
        write!(f, "`{path}` is not bound{hint}")
    })
}
