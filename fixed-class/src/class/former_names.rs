//! The names that a slot or class had before.

use std::sync::Arc;

use super::Text;

/// Newest first. The versions of a slot share their tails, so a rename adds only its own name.
#[derive(Clone, Default)]
pub(crate) struct FormerNames(Option<Arc<(Text, Self)>>);

impl FormerNames {
    pub(crate) fn push(&mut self, name: impl Into<Text>) {
        self.0 = Some(Arc::new((name.into(), std::mem::take(self))));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(self.0.as_deref(), |(_, earlier)| earlier.0.as_deref())
            .map(|(name, _)| &**name)
    }
}
