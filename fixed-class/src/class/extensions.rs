//! The data that the optional features keep in class metadata.

use crate::support::features::Disabled;

pub(crate) trait SerdeData {
    type ClassAttributes: Clone + Default;
    type SlotAttributes: Clone + Default;
    type ClassState: Default;
    type LayoutState: Default;
}

impl SerdeData for Disabled {
    type ClassAttributes = ();
    type SlotAttributes = ();
    type ClassState = ();
    type LayoutState = ();
}

pub(crate) trait ReloadData {
    type SlotAttributes: Clone + Default;
}

impl ReloadData for Disabled {
    type SlotAttributes = ();
}
