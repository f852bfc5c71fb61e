//! A class's own declarations, in one form for compiled, run-time and plugin classes.

use std::any::Any;
use std::borrow::Cow;
use std::ptr::NonNull;
use std::sync::Arc;

use super::former_names::FormerNames;
use super::{
    ClassId, CompiledDrop, Header, Instance, ReloadData, SerdeData, SlotDefault, SlotId,
    StaticOffset,
};
use crate::Error;
use crate::placement::{AccessFrequency, IndexConstraint};
use crate::support::features::{Reload, Serde};
use crate::support::image::Image;
use crate::support::unwind::Caught;
use crate::value::{Derives, ErasedBox, Ops, ValueType};

pub(crate) type Text = Cow<'static, str>;

/// A hook takes exclusive access to an instance of its class or of a subclass.
pub(crate) type InitHook =
    Arc<dyn Fn(NonNull<Instance>) -> Caught<Result<(), Error>> + Send + Sync>;
pub(crate) type DropHook = unsafe fn(NonNull<Instance>) -> Caught;

/// The function of `#[class(clone = function)]`.
pub(crate) struct CloneHook {
    /// Takes an instance of the class or of a subclass, and returns the ownership of a complete heap
    /// instance of exactly the class.
    pub(crate) function: CloneHookFunction,
    /// The ancestors that the function was compiled with.
    pub(crate) ancestors: Vec<ClassId>,
}

type CloneHookFunction = Box<dyn Fn(&Instance) -> Caught<NonNull<Header>> + Send + Sync>;

impl CloneHook {
    /// Whether this hook, which `hook_class` declares, clones the compiled slots of `class`.
    pub(crate) fn covers_class(&self, hook_class: ClassId, class: ClassId) -> bool {
        class == hook_class || self.ancestors.contains(&class)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Definition {
    pub(crate) name: Text,
    pub(crate) path: Text,
    pub(crate) docs: Text,
    pub(crate) kind: Kind,
    /// Shared by the instantiations of one generic class.
    pub(crate) family: Option<&'static str>,
    pub(crate) parents: Vec<ClassId>,
    pub(crate) slots: Vec<Arc<SlotDef>>,
    pub(crate) overrides: Vec<SlotOverride>,
    pub(crate) derives: Derives,
    pub(crate) init: Option<InitHook>,
    pub(crate) clone: Option<Arc<CloneHook>>,
    pub(crate) drop: Option<DropHook>,
    pub(crate) drop_slots: Option<Arc<CompiledDrop>>,
    pub(crate) former_names: FormerNames,
    pub(crate) serde: <Serde as SerdeData>::ClassAttributes,
    /// The image that declares it, if it is compiled.
    pub(crate) image: Image,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Kind {
    pub(crate) is_compiled: bool,
    pub(crate) is_abstract: bool,
    pub(crate) is_final: bool,
    pub(crate) is_local: bool,
}

/// What code outside its class may do with a slot by name, key or index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Access {
    Private,
    ReadOnly,
    Writable,
}

/// A slot's declaration. Its operations, default and wrappers are all for the type `ty`.
#[derive(Clone)]
pub(crate) struct SlotDef {
    pub(crate) id: SlotId,
    pub(crate) name: Text,
    pub(crate) docs: Text,
    pub(crate) ty: ValueType,
    pub(crate) ops: Ops,
    /// The type is known to be `Send + Sync`.
    pub(crate) is_thread_safe: bool,
    /// A `#[class]` declares it, so it has accessors.
    pub(crate) is_compiled: bool,
    pub(crate) index_constraint: IndexConstraint,
    pub(crate) frequency: AccessFrequency,
    pub(crate) access: Access,
    pub(crate) default: Option<SlotDefault>,
    pub(crate) static_offset: Option<StaticOffset>,
    pub(crate) wrappers: Wrappers,
    pub(crate) former_names: FormerNames,
    pub(crate) serde: <Serde as SerdeData>::SlotAttributes,
    pub(crate) on_reload: <Reload as ReloadData>::SlotAttributes,
}

/// The generic functions that reads and writes by name go through. Each takes an instance of the
/// slot's class.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wrappers {
    pub(crate) reader: Option<Reader>,
    pub(crate) writer: Option<Writer>,
}

type Reader = unsafe fn(&Instance) -> Caught<NonNull<u8>>;
type Writer = unsafe fn(&mut Instance, ErasedBox) -> Caught<Result<(), Error>>;

/// What a class changes about a slot that it inherits.
#[derive(Clone)]
pub(crate) struct SlotOverride {
    pub(crate) slot: SlotId,
    pub(crate) default: Option<SlotDefault>,
    /// For the traits that this class derives and the slot's own class does not.
    pub(crate) ops: Ops,
}

impl SlotDef {
    pub(crate) fn new<T: Any>(name: Text) -> Self {
        Self::of_type(ValueType::of::<T>(), name)
    }

    fn of_type(ty: ValueType, name: Text) -> Self {
        Self {
            id: SlotId::default(),
            name,
            docs: Text::default(),
            ty,
            ops: Ops::default(),
            is_thread_safe: false,
            is_compiled: false,
            index_constraint: IndexConstraint::Unfixed,
            frequency: AccessFrequency::Normal,
            access: Access::Writable,
            default: None,
            static_offset: None,
            wrappers: Wrappers::default(),
            former_names: FormerNames::default(),
            serde: Default::default(),
            on_reload: Default::default(),
        }
    }

    pub(crate) fn is_public(&self) -> bool {
        self.access != Access::Private
    }

    /// Whether code outside its class may choose its value in a new instance.
    pub(crate) fn is_initializable(&self) -> bool {
        self.access == Access::Writable || (self.is_public() && self.default.is_none())
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.index_constraint != IndexConstraint::Unfixed
    }
}

impl Definition {
    /// This class's override of the inherited `slot`. A new override is empty.
    pub(crate) fn get_or_insert_override(&mut self, slot: SlotId) -> &mut SlotOverride {
        let index = self
            .overrides
            .iter()
            .position(|slot_override| slot_override.slot == slot);
        let index = index.unwrap_or_else(|| {
            self.overrides.push(SlotOverride {
                slot,
                default: None,
                ops: Ops::default(),
            });
            self.overrides.len() - 1
        });
        &mut self.overrides[index]
    }
}
