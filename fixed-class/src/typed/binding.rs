//! How a `#[class]` type finds its class, and registers it on first use.
//!
//! Invariant: `Statics::bindings` is null or the head of a list of leaked bindings, which grows
//! only under the registry's lock.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Once};

use super::{ClassType, Description};
use crate::Error;
use crate::class::{
    Class, ClassId, Definition, InlineCache, Layout, LayoutCache, LayoutSlot, Registry,
    ResolvedClass, SlotId, SpecializerKey, StaticOffset, Transaction,
};
use crate::placement::SlotLocation;
use crate::support::features::{Disabled, Reload};
use crate::support::image::Image;
use crate::support::registration::collect_entries;

/// Every non-generic class that is linked into this image.
pub(crate) fn get_linked_classes() -> &'static [fn() -> Compiled] {
    collect_entries!(FC_0_1_CLASSES, fn() -> Compiled)
}

/// The run-time state of one `#[class]` item. It starts as all zeros.
pub struct Statics<InlineCaches: ?Sized = [InlineCache]> {
    bindings: AtomicPtr<Binding>,
    /// Caches, for each layout, whether it belongs to this class or a subclass. Unused if the class
    /// is generic.
    pub(crate) members: LayoutCache,
    /// One for each slot that the class declares.
    pub(crate) inline_caches: InlineCaches,
}

impl<const N: usize> Statics<[InlineCache; N]> {
    #[allow(missing_docs, clippy::new_without_default)]
    pub const fn new() -> Self {
        Self {
            bindings: AtomicPtr::new(ptr::null_mut()),
            members: LayoutCache::new(),
            inline_caches: [const { InlineCache::new() }; N],
        }
    }
}

impl Statics {
    #[inline(always)]
    fn get_newest_binding(&self) -> Option<&'static Binding> {
        // SAFETY: bindings are leaked, and published with `Release`.
        unsafe { self.bindings.load(Ordering::Acquire).as_ref() }
    }

    #[inline]
    fn find_binding(&self, type_id: TypeId) -> Option<&'static Binding> {
        std::iter::successors(self.get_newest_binding(), |binding| binding.next)
            .find(|binding| binding.type_id == type_id)
    }
}

/// Associates one Rust type with its class.
pub struct Binding {
    type_id: TypeId,
    /// Another instantiation of the same generic class.
    next: Option<&'static Binding>,
    /// The layout that the type's constructors build. It equals the placement computed at compile
    /// time.
    pub(crate) layout: &'static Layout,
    /// The slots that the type declares.
    pub(crate) slots: Box<[SlotId]>,
    /// The definition as compiled, without later redefinitions.
    definition: Arc<Definition>,
}

impl Binding {
    /// The slot that the type declares at `position`, as it was compiled.
    pub(crate) fn get_slot(&self, position: usize) -> &'static LayoutSlot {
        self.layout
            .find_by_slot_id(self.slots[position])
            .expect("a class has its own slots")
    }
}

/// A type-erased `ClassType`.
#[derive(Clone, Copy)]
pub struct Compiled {
    statics: &'static Statics,
    pub(crate) type_id: TypeId,
    locations: &'static [SlotLocation],
    is_generic: bool,
    pub(crate) cells: usize,
    /// It runs in the class's own image, and so do the functions that it records.
    describe: fn(&mut Description),
}

/// What the `reload` feature adds to the registration of a compiled class.
pub(crate) trait RegistrationHooks {
    /// Describes the types of the class's slots.
    type TypeRegistration: Copy + Default;

    /// Whether a plugin declares `definition` or one of its `ancestors`.
    fn is_declared_by_plugin(
        _: &Registry,
        _definition: &Definition,
        _ancestors: &[ClassId],
    ) -> bool {
        false
    }

    /// Registers and binds a class for which `is_declared_by_plugin` holds.
    fn register_with_plugins(_: Image, _: Compiled) -> Result<(), Error> {
        unreachable!("no plugin declares a class")
    }

    fn record_declaration(
        _: &mut Registry,
        _: ClassId,
        _: &Arc<Definition>,
        _: Compiled,
        _: Self::TypeRegistration,
    ) {
    }
}

impl RegistrationHooks for Disabled {
    type TypeRegistration = ();
}

/// The binding of `C`. Registers `C` on first use.
#[inline(always)]
pub(crate) fn get_binding<C: ClassType + ?Sized>() -> &'static Binding {
    let existing_binding = if const { C::SHAPE.is_generic } {
        C::statics().find_binding(TypeId::of::<C>())
    } else {
        C::statics().get_newest_binding()
    };
    match existing_binding {
        Some(binding) => binding,
        None => register::<C>(),
    }
}

#[cold]
#[inline(never)]
fn register<C: ClassType + ?Sized>() -> &'static Binding {
    Compiled::of::<C>().get_binding()
}

/// Registers every linked class, for queries and redefinitions that involve all classes.
pub(crate) fn register_linked_classes() {
    static REGISTRATION: Once = Once::new();
    REGISTRATION.call_once_force(|_| {
        for compiled in get_linked_classes() {
            compiled().get_binding();
        }
    });
}

impl Compiled {
    #[allow(missing_docs)]
    pub fn of<C: ClassType + ?Sized>() -> Self {
        Self {
            statics: C::statics(),
            type_id: TypeId::of::<C>(),
            locations: const { C::SHAPE.locations },
            is_generic: const { C::SHAPE.is_generic },
            cells: const { C::SHAPE.cells },
            describe: C::describe,
        }
    }

    pub(crate) fn get_class(self) -> Class {
        self.get_binding().layout.class
    }

    pub(crate) fn find_binding(self) -> Option<&'static Binding> {
        self.statics.find_binding(self.type_id)
    }

    /// The key of the class, without registering it. The type must be neither generic nor a root,
    /// unless it is bound. A load binds the types of both images, so an unbound type is not shared.
    pub(crate) fn get_specializer_key(self) -> SpecializerKey {
        match self.find_binding() {
            Some(binding) => binding.layout.class.get_specializer_key(),
            None => SpecializerKey(ptr::from_ref(self.statics).addr()),
        }
    }

    /// The position among the class's own slots of the one that `inline_cache` belongs to.
    pub(crate) fn get_slot_position(self, inline_cache: &InlineCache) -> usize {
        let first = self.statics.inline_caches.as_ptr();
        (ptr::from_ref(inline_cache).addr() - first.addr()) / size_of::<InlineCache>()
    }

    pub(crate) fn describe(self) -> Description {
        let mut description = Description::default();
        (self.describe)(&mut description);
        description
    }

    /// The class ID, and the definition that this type was compiled with.
    pub(crate) fn get_declaration(self) -> (ClassId, Arc<Definition>) {
        let binding = self.get_binding();
        (binding.layout.class.id(), Arc::clone(&binding.definition))
    }

    pub(crate) fn get_binding(self) -> &'static Binding {
        if let Some(binding) = self.find_binding() {
            return binding;
        }
        let description = self.describe();
        let name = description.definition.path.clone();
        for ancestor in description.ancestors.iter().chain(&description.parents) {
            ancestor.get_binding();
        }
        self.register(description)
            .unwrap_or_else(|error| panic!("class `{name}` cannot be used: {error}"))
    }

    fn register(self, description: Description) -> Result<&'static Binding, Error> {
        let mut registry = Registry::lock();
        if let Some(binding) = self.find_binding() {
            return Ok(binding);
        }
        if let Some(root) = description.root {
            let definition = Arc::clone(registry.get_definition(root));
            // SAFETY: the registry is locked, and neither a root type nor its layout has slots.
            return Ok(unsafe { self.bind(registry.get_class(root).layout(), definition) });
        }
        let ancestor_ids = Vec::from_iter(
            description
                .ancestors
                .iter()
                .map(|ancestor| ancestor.get_class().id()),
        );
        if Reload::is_declared_by_plugin(&registry, &description.definition, &ancestor_ids) {
            drop(registry);
            Reload::register_with_plugins(description.definition.image, self)?;
            return Ok(self.get_binding());
        }
        #[allow(clippy::let_unit_value, reason = "it is `()` only without `reload`")]
        let register_types = description.register_types;
        let mut definition = description.into_definition(Self::get_declaration);
        self.assign_slot_ids(&mut definition, &mut registry);
        let definition = Arc::new(definition);
        let resolved = registry.resolve_original(&definition)?;
        self.check_placement(&resolved, ancestor_ids)?;
        let class_id = registry.get_next_class_id();
        let transaction = Transaction::prepare_compiled(&registry, resolved)?;

        let static_offsets = definition
            .slots
            .iter()
            .filter_map(|slot| slot.static_offset);
        static_offsets.for_each(StaticOffset::enable_fast_path);
        // No existing class changes, so nothing remains to do after the lock is released.
        drop(transaction.apply(&mut registry));
        let class = registry.get_class(class_id);
        if !self.is_generic {
            let key = self.get_specializer_key();
            class.0.compiled_key.get_or_init(|| key);
        }
        let compiled_layout = class
            .layout()
            .list_history()
            .last()
            .expect("a class has a layout");
        Reload::record_declaration(&mut registry, class_id, &definition, self, register_types);
        // SAFETY: the registry is locked, and the first layout is the one that passed `check_placement`.
        Ok(unsafe { self.bind(compiled_layout, definition) })
    }

    /// Assigns new IDs to the slots of `definition`, and copies their compile-time placement.
    pub(crate) fn assign_slot_ids(self, definition: &mut Definition, registry: &mut Registry) {
        let own_locations = &self.locations[self.locations.len() - definition.slots.len()..];
        let slots = definition.slots.iter_mut().map(Arc::make_mut);
        for ((slot, &location), inline_cache) in
            slots.zip(own_locations).zip(&self.statics.inline_caches)
        {
            (slot.id, slot.index_constraint, slot.frequency) = (
                registry.allocate_slot_id(),
                location.to_index_constraint(),
                location.frequency,
            );
            slot.static_offset = (!location.is_fixed()).then_some(StaticOffset {
                inline_cache,
                location,
            });
        }
    }

    /// Checks that `resolved` has the ancestors and slot locations computed at compile time. The
    /// soundness of generated code depends on this.
    pub(crate) fn check_placement(
        self,
        resolved: &ResolvedClass,
        ancestor_ids: impl IntoIterator<Item = ClassId>,
    ) -> Result<(), Error> {
        let is_ancestor = |id: &ClassId| ![ClassId::OBJECT, resolved.precedence[0]].contains(id);
        let ancestors = resolved.slot_owners.iter().copied().filter(is_ancestor);
        if ancestors.eq(ancestor_ids)
            && resolved
                .slots
                .iter()
                .map(|slot| &slot.location)
                .eq(self.locations)
        {
            return Ok(());
        }
        Err(Error::custom("it was compiled against different ancestors"))
    }

    /// Publishes the binding of this type. The caller must hold the registry's lock, and `layout`
    /// must have passed `check_placement` unless the class is a root.
    ///
    /// # Safety
    /// The registry is locked, and `layout` has the slots and locations that passed `check_placement`.
    pub(crate) unsafe fn bind(
        self,
        layout: &'static Layout,
        definition: Arc<Definition>,
    ) -> &'static Binding {
        assert_eq!(layout.cell_count as usize, self.cells);
        let binding = &*Box::leak(Box::new(Binding {
            type_id: self.type_id,
            next: self.statics.get_newest_binding(),
            layout,
            slots: definition.slots.iter().map(|slot| slot.id).collect(),
            definition,
        }));
        self.statics
            .bindings
            .store(ptr::from_ref(binding).cast_mut(), Ordering::Release);
        binding
    }
}
