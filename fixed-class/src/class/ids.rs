//! The IDs of classes, layouts, slots and values.

/// A class's index in the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(pub(crate) usize);

impl ClassId {
    pub(crate) const INSTANCE: Self = Self(0);
    pub(crate) const OBJECT: Self = Self(1);
}

/// Unique among the layouts of all classes. A later layout has a larger ID.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct LayoutId(pub(crate) u32);

impl LayoutId {
    /// No layout has the ID zero, so caches use it for a vacant entry.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const MAX: Self = Self(u32::MAX);
}

/// Identifies a slot to compiled accessors. It survives a rename, and its type never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlotId(pub(crate) u64);

/// Identifies a value across the layouts of one class. A slot that is renamed or moved keeps its
/// value ID. One that is added, migrated or reset gets a larger ID than any that the class has used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueId(pub(crate) u32);
