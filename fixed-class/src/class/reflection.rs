//! Reflection on a class's live definition.

use std::fmt::{self, Debug, Display, Formatter};

use super::{Class, ClassId, Diagram, Slot, create_missing_slot_error};
use crate::Error;

impl Class {
    /// The class's doc comment.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// /// Opens and shuts.
    /// #[class]
    /// pub struct Door {}
    ///
    /// assert_eq!(Class::of::<Door>().docs(), "Opens and shuts.");
    /// ```
    pub fn docs(self) -> &'static str {
        &self.layout().get_definition().docs
    }

    /// The direct parents, in the order written. A class that names none has [`Object`](crate::Object),
    /// unless it is local.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door {}
    /// # #[class(extends(Door))] pub struct Gate {}
    /// assert_eq!(Class::of::<Gate>().parents(), [Class::of::<Door>()]);
    /// ```
    pub fn parents(self) -> Vec<Class> {
        self.layout().parents.to_vec()
    }

    /// The class and all its ancestors, most specific first, in C3 order.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door {}
    /// assert_eq!(Class::of::<Door>().precedence(), [Class::of::<Door>(), Class::of::<Object>()]);
    /// ```
    pub fn precedence(self) -> Vec<Class> {
        self.layout().precedence.to_vec()
    }

    /// Whether this class is `other` or a descendant of it.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door {}
    /// assert!(Class::of::<Door>().is_subclass_of(Class::of::<Object>()));
    /// ```
    pub fn is_subclass_of(self, other: Class) -> bool {
        other.id() == ClassId::INSTANCE || self.layout().precedence.contains(&other)
    }

    /// Whether only its subclasses have instances.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert!(Class::of::<Object>().is_abstract());
    /// ```
    pub fn is_abstract(self) -> bool {
        self.layout().get_definition().kind.is_abstract
    }

    /// Whether it can have no subclasses.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// #[class(final)]
    /// pub struct Leaf {}
    /// assert!(Class::of::<Leaf>().is_final());
    /// ```
    pub fn is_final(self) -> bool {
        self.layout().get_definition().kind.is_final
    }

    /// Whether its instances stay on one thread.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// #[class(local)]
    /// pub struct Window {}
    /// assert!(Class::of::<Window>().is_local());
    /// ```
    pub fn is_local(self) -> bool {
        self.layout().get_definition().kind.is_local
    }

    /// Whether it comes from `#[class]` and not from [`Class::define`].
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert!(!Class::define("Imp").commit()?.is_compiled());
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn is_compiled(self) -> bool {
        self.layout().get_definition().kind.is_compiled
    }

    /// The public slots, inherited ones first.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// #[class]
    /// pub struct Door { pub open: bool, code: u32 }
    ///
    /// let names: Vec<_> = Class::of::<Door>().slots().iter().map(|slot| slot.name()).collect();
    /// assert_eq!(names, ["open"]);
    /// ```
    pub fn slots(self) -> Vec<Slot> {
        self.layout().list_public_slots().map(Slot).collect()
    }

    /// The public slot of that name.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door { pub open: bool }
    /// assert_eq!(Class::of::<Door>().slot("open")?.type_name(), "bool");
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn slot(self, name: &str) -> Result<Slot, Error> {
        let layout = self.layout();
        layout
            .find_by_name(name)
            .map(Slot)
            .ok_or_else(|| create_missing_slot_error(layout, name))
    }

    /// How many cells the slot vector of a new instance has, holes included.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// #[class]
    /// pub struct Door { #[fixed_index(2)] pub open: bool }
    /// assert_eq!(Class::of::<Door>().slot_vector_len(), 3);
    /// ```
    pub fn slot_vector_len(self) -> usize {
        self.layout().cell_count as usize
    }

    /// The slot vector as a table, with holes, padding, boxed slots and cache lines marked.
    /// Cache lines are counted from the start of the instance.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Door { #[fixed_index(1)] pub open: bool }
    /// assert!(Class::of::<Door>().diagram().to_string().contains("(hole)"));
    /// ```
    pub fn diagram(self) -> impl Display {
        Diagram(self.layout())
    }
}

impl Debug for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Class({})", self.path())
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
