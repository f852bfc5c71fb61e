//! Untyped class metadata: definitions, layouts, the instance header, the registry and transactions.

mod compatibility;
mod definition;
mod diagram;
mod drop_plan;
mod extensions;
mod former_names;
mod handle;
mod header;
mod ids;
mod inline_cache;
mod invalidation;
mod key_order;
mod layout;
mod layout_cache;
mod layout_table;
pub(crate) mod matching;
mod migration;
mod name_index;
mod publication;
mod reflection;
mod registry;
mod resolve;
mod slot;
mod slot_default;
mod state;
#[cfg(test)]
mod state_tests;
mod superset;
mod transaction;
mod transition;

pub(crate) use compatibility::StaticInterface;
pub use definition::Access;
pub(crate) use definition::{CloneHook, Definition, Kind, SlotDef, Text};
use diagram::Diagram;
pub use drop_plan::DropCursor;
pub(crate) use drop_plan::{CompiledDrop, StepGlue};
pub(crate) use extensions::{ReloadData, SerdeData};
pub use handle::Class;
pub(crate) use handle::SpecializerKey;
pub(crate) use header::AddedValue;
pub use header::{Cell, HEADER_SIZE, Header, Instance};
pub(crate) use ids::{ClassId, LayoutId, SlotId, ValueId};
pub use inline_cache::InlineCache;
pub(crate) use inline_cache::StaticOffset;
pub(crate) use invalidation::{PostCommitActions, invalidate_static_offsets};
pub(crate) use key_order::KeyUsage;
pub(crate) use layout::{Layout, LayoutSlot};
pub(crate) use layout_cache::{CacheWriter, LayoutCache};
pub(crate) use layout_table::{LAYOUTS, LayoutTable};
pub use migration::Old;
pub(crate) use migration::{Migration, MigrationInputs};
pub(crate) use registry::{ChangeCursor, Commit, REGISTRY, Registry};
pub(crate) use resolve::{Placement, ResolvedClass, Resolver};
pub use slot::Slot;
pub(crate) use slot::{create_missing_slot_error, create_wrong_type_error};
pub use slot_default::DefaultInputs;
pub(crate) use slot_default::{DependentDefault, SlotDefault};
pub(crate) use transaction::Transaction;
pub(crate) use transition::{
    LayoutTransition, RelocationPlan, RetainedSlot, SlotAddition, SlotInitializers, ValueSource,
    create_missing_value_error,
};
