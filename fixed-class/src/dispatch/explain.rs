//! Reports which methods a call would run.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::method::Method;
use super::select::{format_class_names, select_methods};
use super::{Function, Qualifier};
use crate::Error;
use crate::class::Class;

/// The methods that a call would run, from a generic function's `explain`. It prints one to a line.
///
/// ```
/// use fixed_class::{Qualifier, prelude::*};
///
/// #[class]
/// pub struct Ship {}
///
/// #[generic]
/// fn launch(_: &Ship) {}
///
/// #[before(launch)]
/// fn fuel(_: &Ship) {}
///
/// let explanation = launch::explain([Class::of::<Ship>()])?;
/// assert!(explanation.to_string().starts_with("before  fuel(Ship) at "));
/// assert_eq!(explanation.methods()[1].qualifier, Qualifier::Primary);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation(Vec<ExplainedMethod>);

/// One line of an [`Explanation`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExplainedMethod {
    /// The method's role in the combination.
    pub qualifier: Qualifier,
    /// The name of its `fn`, or `(closure)`.
    pub name: &'static str,
    /// The class that it is specialized on, for each dispatched parameter.
    pub specializers: Vec<Class>,
    /// The source file that defines or adds it.
    pub file: &'static str,
    /// The line in that file.
    pub line: u32,
}

impl Explanation {
    /// Returns the methods in the order in which they start, assuming that each one that takes a
    /// [`Next`](crate::Next) calls it.
    pub fn methods(&self) -> &[ExplainedMethod] {
        &self.0
    }
}

impl ExplainedMethod {
    pub(super) fn new(method: &Method) -> Self {
        let source = method.source;
        Self {
            qualifier: method.qualifier,
            name: source.name,
            specializers: method.list_classes().collect(),
            file: source.file,
            line: source.line,
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(ToString::to_string)).join("\n"))
    }
}

impl Display for ExplainedMethod {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            qualifier,
            name,
            specializers,
            file,
            line,
        } = self;
        write!(
            f,
            "{qualifier:<7} {name}({}) at {file}:{line}",
            format_class_names(specializers.iter().copied())
        )
    }
}

impl Function {
    /// The methods that would run for instances of these classes, or the error that a call would give.
    pub fn explain(&self, classes: &[Class]) -> Result<Explanation, Error> {
        self.check_classes(classes)?;
        let layouts: Vec<_> = classes.iter().map(|class| class.layout()).collect();
        let selected = select_methods(&self.lock().methods, &layouts)
            .map(|selected| Vec::from_iter(selected.into_iter().cloned()));
        let mut selected =
            selected.map_err(|failure| failure.describe(self.get_name(), &layouts))?;
        let is_terminal = |method: &Arc<Method>| {
            method.is_leaf && method.statics.get_signature().combiner.is_none()
        };
        if let Some(last) = selected.iter().position(is_terminal) {
            selected.truncate(last + 1);
        }
        let selected = selected.iter().map(|method| ExplainedMethod::new(method));
        let (afters, mut methods): (Vec<_>, Vec<_>) =
            selected.partition(|method| method.qualifier == Qualifier::After);
        methods.extend(afters.into_iter().rev());
        Ok(Explanation(methods))
    }
}
