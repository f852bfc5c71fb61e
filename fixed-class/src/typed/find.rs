//! Class lookup by type or by name. Lookups over all classes register the linked classes first.

use super::{ClassType, get_binding, register_linked_classes};
use crate::class::{Class, Registry};
use crate::support::error::suggest_name;
use crate::{Error, ErrorKind};

impl Class {
    /// The class of a `#[class]` type.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door {}
    /// assert_eq!(Class::of::<Door>(), Door::new().class());
    /// ```
    #[inline]
    pub fn of<C: ClassType + ?Sized>() -> Self {
        get_binding::<C>().layout.class
    }

    /// The direct subclasses, sorted by path. An instantiation of a generic class is included after
    /// its first use.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door {}
    /// # #[class(extends(Door))] pub struct Gate {}
    /// assert_eq!(Class::of::<Door>().subclasses(), [Class::of::<Gate>()]);
    /// ```
    pub fn subclasses(self) -> Vec<Class> {
        register_linked_classes();
        let registry = Registry::lock();
        let mut subclasses: Vec<_> = registry
            .list_children(self.id())
            .map(|id| registry.get_class(id))
            .collect();
        subclasses.sort();
        subclasses
    }

    /// Every class of the program, sorted by path. An instantiation of a generic class is included
    /// after its first use.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert!(Class::all().contains(&Class::of::<Object>()));
    /// ```
    pub fn all() -> Vec<Class> {
        register_linked_classes();
        let mut classes: Vec<_> = Registry::lock().list_classes().collect();
        classes.sort();
        classes
    }

    /// The class whose name or path suffix is `name`: `Door`, `house::Door`, `Holder<u8>`. An exact
    /// path match takes priority over suffix matches. Otherwise, several matches are an error.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// mod garden {
    ///     #[fixed_class::class]
    ///     pub struct Gate {}
    /// }
    /// assert_eq!(Class::find("garden::Gate")?, Class::of::<garden::Gate>());
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn find(name: &str) -> Result<Class, Error> {
        register_linked_classes();
        let registry = Registry::lock();
        let mut matches = Vec::from_iter(registry.find_by_name(name));
        if name.contains("::") && matches.iter().any(|class| class.path() == name) {
            matches.retain(|class| class.path() == name);
        }
        matches.sort();
        match matches[..] {
            [class] => Ok(class),
            [] => {
                let (name, class_count) = (name.to_owned(), registry.get_next_class_id().0);
                Err(Error::lazy(ErrorKind::MissingClass, move |f| {
                    // Classes are only appended, so these are the ones that were searched.
                    let searched =
                        Vec::from_iter(Registry::lock().list_classes().take(class_count));
                    write!(
                        f,
                        "there is no class `{name}`{}",
                        suggest_name(&name, searched.iter().map(|class| class.name()))
                    )
                }))
            }
            _ => {
                let paths = Vec::from_iter(matches.iter().map(|class| class.path())).join("`, `");
                let message =
                    format!("several classes are named `{name}`; give more of the path: `{paths}`");
                Err(Error::new(ErrorKind::AmbiguousClass, message))
            }
        }
    }
}
