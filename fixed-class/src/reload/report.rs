//! The report of the changes that a load makes.

use std::fmt::{self, Display, Formatter};

use super::classes::PreparedRegistration;
use super::functions::MethodChanges;
use crate::ClassChanges;
use crate::class::Registry;
use crate::support::image::Image;

/// What a load did, or a dry run would do. It prints a line for the plugin, and one for each change.
///
/// ```no_run
/// // SAFETY: we built this plugin, with the host's `Cargo.lock`.
/// let report = unsafe { fixed_class::reload::load("target/debug/libgame.so") }?;
/// for changes in &report.changed_classes {
///     println!("{} lost {:?}", changes.class, changes.dropped);
/// }
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The plugin's crate, whose name its exports are bound under.
    pub plugin: &'static str,
    /// Whether it replaces an earlier version.
    pub is_reload: bool,
    /// The names of the classes that the program did not have, sorted.
    pub new_classes: Vec<String>,
    /// The classes whose instances do not keep every slot as it is.
    pub changed_classes: Vec<ClassChanges>,
    /// The classes that the previous version had and this one lacks. They and their instances are
    /// unchanged.
    pub abandoned_classes: Vec<crate::Class>,
    /// The methods that the program did not have, sorted, as in `before update(Enemy)`.
    pub added_methods: Vec<String>,
    /// The methods that are removed from the program.
    pub removed_methods: Vec<String>,
    /// How many functions it exports.
    pub exports: usize,
}

impl Report {
    pub(super) fn new(
        plugin: &'static str,
        registration: &PreparedRegistration,
        registry: &Registry,
        previous_image: Option<Image>,
        methods: &MethodChanges,
        exports: usize,
    ) -> Self {
        let mut new_classes = registration.list_new_classes();
        new_classes.sort();
        let mut changed_classes = registration.transaction.create_report().classes().to_vec();
        changed_classes.retain(|changes| {
            changes.renamed.len()
                + changes.added.len()
                + changes.converted.len()
                + changes.dropped.len()
                != 0
        });
        let declared = registration.list_classes();
        let mut abandoned_classes = Vec::from_iter(registry.list_classes().filter(|class| {
            let mut declarations = registry.get_declarations(class.id()).iter();
            // An instantiation of a generic class is registered when it is used.
            !declared.contains(&class.id())
                && declarations.any(|declaration| {
                    Some(declaration.image) == previous_image && declaration.family.is_none()
                })
        }));
        abandoned_classes.sort();
        let (added_methods, removed_methods) = methods.describe();
        Self {
            plugin,
            is_reload: previous_image.is_some(),
            new_classes,
            changed_classes,
            abandoned_classes,
            added_methods,
            removed_methods,
            exports,
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verb = if self.is_reload { "reloaded" } else { "loaded" };
        let plural = if self.exports == 1 { "" } else { "s" };
        write!(
            f,
            "{verb} `{}`, with {} export{plural}",
            self.plugin, self.exports
        )?;
        for changes in &self.changed_classes {
            write!(f, "\n  {changes}")?;
        }
        let abandoned = Vec::from_iter(self.abandoned_classes.iter().map(ToString::to_string));
        let lists = [
            ("new classes", &self.new_classes),
            (
                "classes removed from the source, which are unchanged",
                &abandoned,
            ),
            ("new methods", &self.added_methods),
            ("removed methods", &self.removed_methods),
        ];
        let mut lists = lists.iter().filter(|(_, names)| !names.is_empty());
        lists.try_for_each(|(title, names)| write!(f, "\n  {title}: {}", names.join(", ")))
    }
}
