//! The data and hooks that this feature adds to class registration.

use std::any::Any;
use std::sync::Arc;

use super::classes::register_class;
use super::merge::ReloadAttributes;
use super::types::RegisterTypes;
use crate::Error;
use crate::class::{ClassId, Definition, Registry, ReloadData};
use crate::support::features::Reload;
use crate::support::image::Image;
use crate::typed::{Compiled, Description, RegistrationHooks, SlotDescription};

impl ReloadData for Reload {
    type SlotAttributes = ReloadAttributes;
}

impl RegistrationHooks for Reload {
    type TypeRegistration = Option<RegisterTypes>;

    fn is_declared_by_plugin(
        registry: &Registry,
        definition: &Definition,
        ancestors: &[ClassId],
    ) -> bool {
        registry.involves_plugin(definition, ancestors)
    }

    fn register_with_plugins(image: Image, compiled: Compiled) -> Result<(), Error> {
        register_class(image, compiled)
    }

    fn record_declaration(
        registry: &mut Registry,
        class: ClassId,
        definition: &Arc<Definition>,
        compiled: Compiled,
        register_types: Option<RegisterTypes>,
    ) {
        registry.add_declaration(class, Arc::clone(definition));
        let mut types = definition.image.lock_types();
        types.add_class(&definition.path, compiled.cells);
        types.defer(register_types);
    }
}

#[allow(missing_docs)]
impl Description {
    pub fn register_types(&mut self, register_types: RegisterTypes) {
        self.register_types = Some(register_types);
    }
}

#[allow(missing_docs)]
impl<T: Any> SlotDescription<'_, T> {
    pub fn migrate(
        self,
        migrate: fn(&crate::Old<'_>) -> Result<T, Error>,
        source_hash: u64,
    ) -> Self {
        self.0.on_reload.migration = Some((crate::class::Migration::new(migrate), source_hash));
        self
    }

    pub fn reset(self) -> Self {
        self.0.on_reload.resets = true;
        self
    }
}
