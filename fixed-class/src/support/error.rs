//! The crate's one error type.

use std::error::Error as StdError;
use std::fmt::{self, Debug, Display, Formatter};

use super::image::Image;

/// The category of an [`Error`], for code that handles it.
///
/// ```
/// use fixed_class::{Error, ErrorKind};
///
/// assert_eq!(Error::custom("too heavy").kind(), ErrorKind::Custom);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The class has no slot of that name or index.
    MissingSlot,
    /// The slot or binding holds another type.
    WrongType,
    /// The slot is private to its class.
    PrivateSlot,
    /// The slot may be read from outside its class, but not written.
    ReadOnlySlot,
    /// Methods observe the slot's writes, so it cannot be borrowed mutably by name.
    GuardedSlot,
    /// A slot was given no value and has no default.
    MissingValue,
    /// No class has that name.
    MissingClass,
    /// Several classes have that name.
    AmbiguousClass,
    /// The class is not a subclass of the one required.
    UnrelatedClass,
    /// An abstract class has no instances of its own.
    AbstractClass,
    /// Two slots would have one name or one cell.
    SlotClash,
    /// A redefinition would add, move, retype or remove a fixed slot.
    FixedSlotChanged,
    /// The parents form a cycle, have no C3 order, or may not be extended.
    BadInheritance,
    /// A slot's type lacks a trait that its class needs.
    MissingTrait,
    /// A redefinition would change the hash or the order of instances that may be keys of a collection.
    KeyChanged,
    /// A pool has no instance for the key.
    StaleKey,
    /// A migration returned an error, panicked or needed its own result.
    MigrationFailed,
    /// A definition exceeds one of the documented limits.
    LimitExceeded,
    /// No method applies to the arguments.
    NoApplicableMethod,
    /// Methods apply to the arguments, but no primary one.
    NoPrimaryMethod,
    /// A method called the next one, and there is none.
    NoNextMethod,
    /// Two compiled primary methods have the same specializers.
    DuplicateMethod,
    /// The generic function does not have that method.
    MissingMethod,
    /// A segment of a path is not bound.
    Unbound,
    /// A name or path is malformed.
    InvalidName,
    /// A value could not be saved or loaded.
    Serde,
    /// A plugin's file is missing, empty, truncated or not a dynamic library.
    BadPluginFile,
    /// The library is not a plugin, or its build configuration differs from the host's.
    IncompatiblePlugin,
    /// A type cannot be verified to be the same in two plugins, or in a plugin and the host.
    UnprovenType,
    /// A plugin declares a function with a different signature from the running code's.
    ChangedSignature,
    /// The operating system failed to copy or watch a file.
    Io,
    /// An error of your own, from [`Error::custom`].
    Custom,
}

/// Why an operation failed. The message names the class, slot or function at fault.
///
/// ```
/// use fixed_class::Error;
///
/// let error = Error::custom("a widget needs a width");
/// assert_eq!(error.to_string(), "a widget needs a width");
/// ```
pub struct Error(Box<Inner>);

struct Inner {
    kind: ErrorKind,
    message: Box<dyn StdError + Send + Sync>,
    /// The image that defines the message's type.
    image: Image,
    cause: Option<Error>,
}

impl Error {
    /// Wraps a message or an error of your own, for a hook, writer or migration that fails.
    ///
    /// ```
    /// use fixed_class::Error;
    ///
    /// let error = "x".parse::<u8>().map_err(Error::custom).unwrap_err();
    /// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
    /// ```
    pub fn custom(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self::new(ErrorKind::Custom, error)
    }

    /// The kind of failure.
    ///
    /// ```
    /// # use fixed_class::{Error, ErrorKind};
    /// assert_eq!(Error::custom("no").kind(), ErrorKind::Custom);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The value given to [`Error::custom`], here or in the error that caused this one.
    ///
    /// ```
    /// # use fixed_class::Error;
    /// assert!(Error::custom(std::fmt::Error).downcast_ref::<std::fmt::Error>().is_some());
    /// ```
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        let name = std::any::type_name::<E>();
        let is_compatible = self.0.image.is_type_compatible(Image::get_current(), name);
        let message = is_compatible
            .then(|| self.0.message.downcast_ref())
            .flatten();
        message.or_else(|| self.0.cause.as_ref()?.downcast_ref())
    }

    #[cold]
    pub(crate) fn new(
        kind: ErrorKind,
        message: impl Into<Box<dyn StdError + Send + Sync>>,
    ) -> Self {
        Self(Box::new(Inner {
            kind,
            message: message.into(),
            image: Image::get_current(),
            cause: None,
        }))
    }

    /// Formats its message only when displayed, so that a failed lookup by name is cheap.
    #[cold]
    pub(crate) fn lazy(
        kind: ErrorKind,
        write: impl Fn(&mut Formatter<'_>) -> fmt::Result + Send + Sync + 'static,
    ) -> Self {
        Self::new(kind, Lazy(write))
    }

    pub(crate) fn caused_by(mut self, cause: Error) -> Self {
        self.0.cause = Some(cause);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.message)?;
        match &self.0.cause {
            Some(cause) => write!(f, ": {cause}"),
            None => Ok(()),
        }
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        // `Display` already includes the messages, so only their underlying error is a source.
        match &self.0.cause {
            Some(cause) => cause.source(),
            // Another image's error could be downcast to a type that has changed.
            None if self.0.image != Image::get_current() => None,
            None => self.0.message.source(),
        }
    }
}

struct Lazy<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Lazy<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.0)(f)
    }
}

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Debug for Lazy<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.0)(f)
    }
}

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> StdError for Lazy<F> {}

/// The suffix of a message about an unknown name: the most similar name in `known`, if any.
pub(crate) fn suggest_name<'a>(expected: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .min_by_key(|name| strsim::osa_distance(expected, name))
        .map_or_else(String::new, |name| {
            format!("; the nearest name is `{name}`")
        })
}
