//! Classes as Rust types: their traits, constructors and derives, and the owners of instances.

mod accessor_hints;
mod arguments;
mod binding;
mod builder;
mod cast;
pub mod derive;
mod description;
mod drop_glue;
mod find;
mod forward;
mod forward_io;
mod guard;
mod implements;
mod inline;
mod instantiate;
mod macros;
pub mod make;
mod obj;
mod owner;
mod parts;
pub mod position;
mod roots;
pub mod select;
mod shared;
mod slot_list;
mod traits;
mod unique_shared;

pub use arguments::{Concat, construct, try_construct};
pub use binding::{Compiled, Statics};
pub(crate) use binding::{
    RegistrationHooks, get_binding, get_linked_classes, register_linked_classes,
};
pub use builder::Builder;
pub(crate) use description::SlotDescription;
pub use description::{Description, DropHookOf, Probe, ProbeFallback};
pub use forward::{AsClass, AsClassMut};
pub use guard::{ReadGuard, WriteGuard};
pub use implements::{
    ClassTrait, FunctionsOf, Implementor, Implements, InheritsMixin, NamedTrait, SameTrait,
    require_class_trait, require_declaration,
};
pub use inline::Inline;
pub use instantiate::Instantiate;
pub use obj::{Obj, OwnedInstance};
pub use owner::Owner;
use owner::finish_construction;
pub use parts::into_values;
pub(crate) use parts::panic_on_removed_slot;
pub use position::Position;
pub use roots::Object;
pub(crate) use shared::get_static_locality;
pub use shared::{Shared, Weak};
pub use slot_list::{Inherited, OwnSlotTypes};
pub(crate) use slot_list::{SlotList, SlotVisitor};
pub use traits::{
    ClassType, CloneClass, DefaultClass, HasLineage, Inherits, InlineClass, IsA, Key, ObjectKey,
    Same, Shape, SlotOf, ThreadSafe, same_ancestor,
};
pub(crate) use traits::{erase, erase_mut};
pub use unique_shared::UniqueShared;
