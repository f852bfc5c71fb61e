//! The widget tree with vectors, indices and trait objects.
//!
//! The common fields are in a vector of their own, so accessing them needs no virtual call.

use std::mem;

use super::driver::{Click, WidgetTree, hash_common_state, hash_integers};
use super::geometry::{BUTTON_PADDING, Point, SLIDER_SIZE, Size, TOGGLE_PADDING};
use super::input::{WidgetKind, WidgetSpec};

struct Common {
    parent: Option<usize>,
    children: Vec<usize>,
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
}

trait Behavior {
    /// Sets the origins of the widget's children, and returns its size.
    fn compute_layout(
        &self,
        index: usize,
        widgets: &mut [Common],
        behaviors: &[Box<dyn Behavior>],
    ) -> Size;

    /// Returns the event to bubble, if any.
    fn handle_click(&mut self, _index: usize, _tree: &mut Tree, click: Click) -> Option<Click> {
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
    fn compute_layout(
        &self,
        index: usize,
        widgets: &mut [Common],
        behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        let mut size = Size::default();
        for child_index in 0..widgets[index].children.len() {
            let child = widgets[index].children[child_index];
            if widgets[child].is_visible {
                widgets[child].origin = size.append_right(
                    update_widget_layout(child, widgets, behaviors),
                    self.spacing,
                );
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
    fn compute_layout(
        &self,
        index: usize,
        widgets: &mut [Common],
        behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        let mut size = Size::default();
        for child_index in 0..widgets[index].children.len() {
            let child = widgets[index].children[child_index];
            if widgets[child].is_visible {
                widgets[child].origin = size.append_below(
                    update_widget_layout(child, widgets, behaviors),
                    self.spacing,
                );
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
    fn compute_layout(
        &self,
        index: usize,
        widgets: &mut [Common],
        behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        self.column.compute_layout(index, widgets, behaviors)
    }

    fn handle_click(&mut self, _index: usize, _tree: &mut Tree, click: Click) -> Option<Click> {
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        Size::from_text_length(self.text_length).add_padding(BUTTON_PADDING)
    }

    fn handle_click(&mut self, index: usize, tree: &mut Tree, click: Click) -> Option<Click> {
        self.text_length = 6 + (self.text_length + 1) % 6;
        tree.invalidate_layout(index);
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(&mut self, index: usize, tree: &mut Tree, click: Click) -> Option<Click> {
        self.is_checked ^= true;
        let parent = tree.widgets[index].parent.expect("a control has a parent");
        tree.behaviors[parent].add_checked_count(if self.is_checked { 1 } else { -1 });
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(&mut self, index: usize, tree: &mut Tree, click: Click) -> Option<Click> {
        let parent = tree.widgets[index].parent.expect("a control has a parent");
        for &sibling in &tree.widgets[parent].children {
            tree.behaviors[sibling].uncheck_radio();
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        Size::from_text_length(self.text_length).add_padding(TOGGLE_PADDING)
    }

    fn handle_click(&mut self, index: usize, tree: &mut Tree, click: Click) -> Option<Click> {
        self.is_checked ^= true;
        let parent = tree.widgets[index].parent.expect("a control has a parent");
        if let Some(&sibling) = tree.widgets[parent].children.last() {
            tree.widgets[sibling].is_visible = !self.is_checked;
        }
        tree.invalidate_layout(parent);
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
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        SLIDER_SIZE
    }

    fn handle_click(&mut self, _index: usize, _tree: &mut Tree, click: Click) -> Option<Click> {
        self.value = click.x;
        None
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        hash_integers(checksum, [self.value])
    }
}

/// Replaces a behavior in the tree while its handler runs. Boxing it does not allocate.
struct Placeholder;

impl Behavior for Placeholder {
    fn compute_layout(
        &self,
        _index: usize,
        _widgets: &mut [Common],
        _behaviors: &[Box<dyn Behavior>],
    ) -> Size {
        Size::default()
    }

    fn hash_state(&self, checksum: u64) -> u64 {
        checksum
    }
}

fn create_behavior(kind: WidgetKind) -> Box<dyn Behavior> {
    match kind {
        WidgetKind::Row { spacing } => Box::new(Row {
            spacing,
            checked_count: 0,
        }),
        WidgetKind::Column { spacing } => Box::new(Column {
            spacing,
            checked_count: 0,
        }),
        WidgetKind::Form { spacing } => Box::new(Form {
            column: Column {
                spacing,
                checked_count: 0,
            },
            change_count: 0,
            last_change_x: 0,
        }),
        WidgetKind::Label { text_length } => Box::new(Label { text_length }),
        WidgetKind::Button { text_length } => Box::new(Button { text_length }),
        WidgetKind::Checkbox { text_length } => Box::new(Checkbox {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Radio { text_length } => Box::new(Radio {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Expander { text_length } => Box::new(Expander {
            text_length,
            is_checked: false,
        }),
        WidgetKind::Slider => Box::new(Slider { value: 0 }),
    }
}

fn update_widget_layout(
    index: usize,
    widgets: &mut [Common],
    behaviors: &[Box<dyn Behavior>],
) -> Size {
    let widget = &mut widgets[index];
    if !widget.needs_layout {
        return widget.size;
    }
    widget.needs_layout = false;
    let size = behaviors[index].compute_layout(index, widgets, behaviors);
    widgets[index].size = size;
    size
}

/// A widget has the same index in both vectors. The root has index 0.
pub struct Tree {
    widgets: Vec<Common>,
    behaviors: Vec<Box<dyn Behavior>>,
}

impl Tree {
    fn invalidate_layout(&mut self, index: usize) {
        let widget = &mut self.widgets[index];
        widget.needs_layout = true;
        if let Some(parent) = widget.parent {
            self.invalidate_layout(parent);
        }
    }

    /// Returns the innermost visible widget at `point`, and `point` relative to that widget.
    fn find_target(&self, index: usize, point: Point) -> (usize, Point) {
        for &child_index in &self.widgets[index].children {
            let child = &self.widgets[child_index];
            if child.is_visible
                && let Some(point) = point.locate_in(child.origin, child.size)
            {
                return self.find_target(child_index, point);
            }
        }
        (index, point)
    }

    /// Runs the handler of one widget, and returns the parent and the event to bubble to it, if any.
    fn deliver_click(&mut self, index: usize, click: Click) -> Option<(usize, Click)> {
        let mut behavior = mem::replace(&mut self.behaviors[index], Box::new(Placeholder));
        let click = behavior.handle_click(index, self, click);
        self.behaviors[index] = behavior;
        let (click, widget) = (click?, &mut self.widgets[index]);
        widget.click_count += 1;
        Some((widget.parent?, click.translate_to_parent(widget.origin)))
    }

    fn hash_subtree(&self, index: usize, checksum: u64) -> u64 {
        let widget = &self.widgets[index];
        let checksum = hash_common_state(checksum, widget.origin, widget.size, widget.click_count);
        widget.children.iter().fold(
            self.behaviors[index].hash_state(checksum),
            |checksum, &child| self.hash_subtree(child, checksum),
        )
    }
}

impl WidgetTree for Tree {
    fn from_specs(specs: &[WidgetSpec]) -> Self {
        let mut widgets: Vec<Common> = Vec::with_capacity(specs.len());
        for (index, spec) in specs.iter().enumerate() {
            if let Some(parent_index) = spec.parent_index {
                widgets[parent_index].children.push(index);
            }
            widgets.push(Common {
                parent: spec.parent_index,
                ..Common::new()
            });
        }
        Self {
            widgets,
            behaviors: specs
                .iter()
                .map(|spec| create_behavior(spec.kind))
                .collect(),
        }
    }

    fn update_layout(&mut self) -> Size {
        update_widget_layout(0, &mut self.widgets, &self.behaviors)
    }

    fn dispatch_click(&mut self, point: Point) {
        let (target, point) = self.find_target(0, point);
        let mut pending = Some((target, Click::new(point)));
        while let Some((index, click)) = pending {
            pending = self.deliver_click(index, click);
        }
    }

    fn hash_widgets(&self, checksum: u64) -> u64 {
        self.hash_subtree(0, checksum)
    }
}
