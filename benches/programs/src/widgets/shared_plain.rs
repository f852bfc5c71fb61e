//! The widget tree with reference-counted trait objects.
//!
//! The common fields precede the trait object in one allocation, so accessing them needs no
//! virtual call.

use super::ownership::{Counted, Handle, ThreadBound, WeakHandle, create_handle};
use crate::widgets::driver::{Click, WidgetTree, hash_common_state, hash_integers};
use crate::widgets::geometry::{BUTTON_PADDING, Point, SLIDER_SIZE, Size, TOGGLE_PADDING};
use crate::widgets::input::{WidgetKind, WidgetSpec};

struct Widget<B: ?Sized = dyn Behavior> {
    common: Common,
    behavior: B,
}

struct Common {
    parent: Option<WeakHandle<Widget>>,
    children: Vec<Handle<Widget>>,
    origin: Point,
    size: Size,
    is_visible: bool,
    needs_layout: bool,
    click_count: i32,
}

impl Common {
    fn new() -> Self {
        Self {
            parent: None,
            children: Vec::new(),
            origin: Point::default(),
            size: Size::default(),
            is_visible: true,
            needs_layout: true,
            click_count: 0,
        }
    }

    fn get_parent(&self) -> Option<Handle<Widget>> {
        self.parent.as_ref()?.upgrade()
    }

    fn invalidate_layout(&mut self) {
        self.needs_layout = true;
        if let Some(parent) = self.get_parent() {
            parent.borrow_mut().common.invalidate_layout();
        }
    }
}

trait Behavior: ThreadBound {
    /// Sets the origins of the widget's children, and returns its size.
    fn compute_layout(&self, common: &Common) -> Size;

    /// Returns the event to bubble, if any.
    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        _common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        Some(click)
    }

    fn hash_state(&self, checksum: u64) -> u64;

    fn add_checked_count(&mut self, _difference: i32) {}

    fn uncheck_radio(&mut self) {}
}

struct Row {
    spacing: i32,
    checked_count: i32,
}

impl Behavior for Row {
    fn compute_layout(&self, common: &Common) -> Size {
        let mut size = Size::default();
        for child in &common.children {
            let mut child = child.borrow_mut();
            if child.common.is_visible {
                child.common.origin = size.append_right(child.update_layout(), self.spacing);
            }
        }
        size
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.checked_count])
    }

    fn add_checked_count(&mut self, difference: i32) {
        self.checked_count += difference;
    }
}

struct Column {
    spacing: i32,
    checked_count: i32,
}

impl Behavior for Column {
    fn compute_layout(&self, common: &Common) -> Size {
        let mut size = Size::default();
        for child in &common.children {
            let mut child = child.borrow_mut();
            if child.common.is_visible {
                child.common.origin = size.append_below(child.update_layout(), self.spacing);
            }
        }
        size
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.checked_count])
    }

    fn add_checked_count(&mut self, difference: i32) {
        self.checked_count += difference;
    }
}

struct Form {
    column: Column,
    change_count: i32,
    last_change_x: i32,
}

impl Behavior for Form {
    fn compute_layout(&self, common: &Common) -> Size {
        self.column.compute_layout(common)
    }

    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        _common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        if click.has_changed_value {
            self.change_count += 1;
            self.last_change_x = click.x;
        }
        Some(click)
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(
            self.column.hash_state(checksum),
            [self.change_count, self.last_change_x],
        )
    }

    fn add_checked_count(&mut self, difference: i32) {
        self.column.checked_count += difference;
    }
}

struct Label {
    text_length: i32,
}

impl Behavior for Label {
    fn compute_layout(&self, _common: &Common) -> Size {
        Size::from_text_length(self.text_length)
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.text_length])
    }
}

struct Button {
    text_length: i32,
}

impl Behavior for Button {
    fn compute_layout(&self, _common: &Common) -> Size {
        Size::from_text_length(self.text_length).add_padding(BUTTON_PADDING)
    }

    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        self.text_length = 6 + (self.text_length + 1) % 6;
        common.invalidate_layout();
        Some(click)
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.text_length])
    }
}

struct Checkbox {
    text_length: i32,
    is_checked: bool,
}

impl Behavior for Checkbox {
    fn compute_layout(&self, _common: &Common) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        self.is_checked ^= true;
        let parent = common.get_parent().expect("a control has a parent");
        parent
            .borrow_mut()
            .behavior
            .add_checked_count(if self.is_checked { 1 } else { -1 });
        Some(click.mark_changed())
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.text_length, i32::from(self.is_checked)])
    }
}

struct Radio {
    text_length: i32,
    is_checked: bool,
}

impl Behavior for Radio {
    fn compute_layout(&self, _common: &Common) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(
        &mut self,
        handle: &Handle<Widget>,
        common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        let parent = common.get_parent().expect("a control has a parent");
        for sibling in &parent.borrow().common.children {
            if !Counted::ptr_eq(sibling, handle) {
                sibling.borrow_mut().behavior.uncheck_radio();
            }
        }
        self.is_checked = true;
        Some(click.mark_changed())
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.text_length, i32::from(self.is_checked)])
    }

    fn uncheck_radio(&mut self) {
        self.is_checked = false;
    }
}

struct Expander {
    text_length: i32,
    is_checked: bool,
}

impl Behavior for Expander {
    fn compute_layout(&self, _common: &Common) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        self.is_checked ^= true;
        let parent = common.get_parent().expect("a control has a parent");
        if let Some(sibling) = parent.borrow().common.children.last() {
            sibling.borrow_mut().common.is_visible = !self.is_checked;
        }
        parent.borrow_mut().common.invalidate_layout();
        Some(click)
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.text_length, i32::from(self.is_checked)])
    }
}

struct Slider {
    value: i32,
}

impl Behavior for Slider {
    fn compute_layout(&self, _common: &Common) -> Size {
        SLIDER_SIZE
    }

    fn handle_click(
        &mut self,
        _handle: &Handle<Widget>,
        _common: &mut Common,
        click: Click,
    ) -> Option<Click> {
        self.value = click.x;
        None
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.value])
    }
}

impl Widget {
    fn update_layout(&mut self) -> Size {
        if self.common.needs_layout {
            self.common.size = self.behavior.compute_layout(&self.common);
            self.common.needs_layout = false;
        }
        self.common.size
    }

    fn hash_subtree(&self, checksum: u64) -> u64 {
        let common = &self.common;
        let checksum = hash_common_state(checksum, common.origin, common.size, common.click_count);
        common
            .children
            .iter()
            .fold(self.behavior.hash_state(checksum), |checksum, child| {
                child.borrow().hash_subtree(checksum)
            })
    }
}

fn allocate_widget(behavior: impl Behavior + 'static) -> Handle<Widget> {
    create_handle::<Widget<_>>(Widget {
        common: Common::new(),
        behavior,
    })
}

fn create_widget(kind: WidgetKind) -> Handle<Widget> {
    match kind {
        WidgetKind::Row { spacing } => allocate_widget(Row {
            spacing,
            checked_count: 0,
        }),
        WidgetKind::Column { spacing } => allocate_widget(Column {
            spacing,
            checked_count: 0,
        }),
        WidgetKind::Form { spacing } => allocate_widget(Form {
            column: Column {
                spacing,
                checked_count: 0,
            },
            change_count: 0,
            last_change_x: 0,
        }),
        WidgetKind::Label { text_length } => allocate_widget(Label { text_length }),
        WidgetKind::Button { text_length } => allocate_widget(Button { text_length }),
        WidgetKind::Checkbox { text_length } => allocate_widget(Checkbox {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Radio { text_length } => allocate_widget(Radio {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Expander { text_length } => allocate_widget(Expander {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Slider => allocate_widget(Slider { value: 0 }),
    }
}

/// Returns the innermost visible widget at `point`, and `point` relative to that widget.
fn find_target(widget: &Handle<Widget>, point: Point) -> (Handle<Widget>, Point) {
    for handle in &widget.borrow().common.children {
        let child = handle.borrow();
        if child.common.is_visible
            && let Some(point) = point.locate_in(child.common.origin, child.common.size)
        {
            drop(child);
            return find_target(handle, point);
        }
    }
    (widget.clone(), point)
}

/// Runs the handler of one widget, and returns the parent and the event to bubble to it, if any.
fn deliver_click(handle: &Handle<Widget>, click: Click) -> Option<(Handle<Widget>, Click)> {
    let Widget { common, behavior } = &mut *handle.borrow_mut();
    let click = behavior.handle_click(handle, common, click)?;
    common.click_count += 1;
    Some((
        common.get_parent()?,
        click.translate_to_parent(common.origin),
    ))
}

pub struct Tree {
    root: Handle<Widget>,
}

impl WidgetTree for Tree {
    fn from_specs(specs: &[WidgetSpec]) -> Self {
        let mut widgets: Vec<Handle<Widget>> = Vec::with_capacity(specs.len());
        for spec in specs {
            let widget = create_widget(spec.kind);
            if let Some(parent_index) = spec.parent_index {
                widget.borrow_mut().common.parent =
                    Some(Counted::downgrade(&widgets[parent_index]));
                widgets[parent_index]
                    .borrow_mut()
                    .common
                    .children
                    .push(widget.clone());
            }
            widgets.push(widget);
        }
        Self {
            root: widgets.swap_remove(0),
        }
    }

    fn update_layout(&mut self) -> Size {
        self.root.borrow_mut().update_layout()
    }

    fn dispatch_click(&mut self, point: Point) {
        let (target, point) = find_target(&self.root, point);
        let mut pending = Some((target, Click::new(point)));
        while let Some((widget, click)) = pending {
            pending = deliver_click(&widget, click);
        }
    }

    fn hash_widgets(&self, checksum: u64) -> u64 {
        self.root.borrow().hash_subtree(checksum)
    }
}
