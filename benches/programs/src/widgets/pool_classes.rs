//! The widget tree with classes in a pool.

use fixed_class::{Key, Pool, prelude::*};

use super::driver::{Click, WidgetTree, hash_common_state, hash_integers};
use super::geometry::{BUTTON_PADDING, Point, SLIDER_SIZE, Size, TOGGLE_PADDING};
use super::input::{WidgetKind, WidgetSpec};

#[class(abstract)]
pub struct Widget {
    #[slot(default)]
    pub parent: Option<Key<Widget>>,
    #[slot(default)]
    pub children: Vec<Key<Widget>>,
    #[slot(default)]
    pub origin: Point,
    #[slot(default)]
    pub size: Size,
    #[slot(default = true)]
    pub is_visible: bool,
    #[slot(default = true)]
    pub needs_layout: bool,
    #[slot(default)]
    pub click_count: i32,
}

/// Sets the origins of the widget's children, and returns its size.
#[generic(dispatch(key in tree.widgets))]
fn compute_layout(key: Key<Widget>, tree: &mut Tree) -> Size;

#[generic(dispatch(key in tree.widgets))]
fn handle_click(key: Key<Widget>, tree: &mut Tree, click: Click) {
    let widget = &mut tree.widgets[key];
    *widget.click_count_mut() += 1;
    if let Some(parent) = *widget.parent() {
        let click = click.translate_to_parent(*widget.origin());
        handle_click(parent, tree, click);
    }
}

#[generic]
fn hash_state(widget: &Widget, checksum: u64) -> u64 {
    hash_common_state(
        checksum,
        *widget.origin(),
        *widget.size(),
        *widget.click_count(),
    )
}

#[class(abstract, extends(Widget))]
pub struct Panel {
    pub spacing: i32,
    #[slot(default)]
    pub checked_count: i32,
}

#[method(hash_state)]
fn hash_panel_state(panel: &Panel, checksum: u64, next: Next) -> u64 {
    hash_integers(next.call(panel, checksum), [*panel.checked_count()])
}

#[class(extends(Panel))]
pub struct Row {}

#[method(compute_layout)]
fn compute_row_layout(key: Key<Row>, tree: &mut Tree) -> Size {
    let panel = &tree.widgets[key];
    let (spacing, child_count) = (*panel.spacing(), panel.children().len());
    let mut size = Size::default();
    for child_index in 0..child_count {
        let child = tree.widgets[key].children()[child_index];
        if *tree.widgets[child].is_visible() {
            let origin = size.append_right(tree.update_widget_layout(child), spacing);
            tree.widgets[child].set_origin(origin);
        }
    }
    size
}

#[class(extends(Panel))]
pub struct Column {}

#[method(compute_layout)]
fn compute_column_layout(key: Key<Column>, tree: &mut Tree) -> Size {
    let panel = &tree.widgets[key];
    let (spacing, child_count) = (*panel.spacing(), panel.children().len());
    let mut size = Size::default();
    for child_index in 0..child_count {
        let child = tree.widgets[key].children()[child_index];
        if *tree.widgets[child].is_visible() {
            let origin = size.append_below(tree.update_widget_layout(child), spacing);
            tree.widgets[child].set_origin(origin);
        }
    }
    size
}

#[class(extends(Column))]
pub struct Form {
    #[slot(default)]
    pub change_count: i32,
    #[slot(default)]
    pub last_change_x: i32,
}

#[method(handle_click)]
fn handle_form_click(key: Key<Form>, tree: &mut Tree, click: Click, next: Next) {
    if click.has_changed_value {
        let form = &mut tree.widgets[key];
        *form.change_count_mut() += 1;
        form.set_last_change_x(click.x);
    }
    next.call(key, tree, click);
}

#[method(hash_state)]
fn hash_form_state(form: &Form, checksum: u64, next: Next) -> u64 {
    hash_integers(
        next.call(form, checksum),
        [*form.change_count(), *form.last_change_x()],
    )
}

#[class(extends(Widget))]
pub struct Label {
    pub text_length: i32,
}

#[method(compute_layout)]
fn compute_label_layout(key: Key<Label>, tree: &mut Tree) -> Size {
    Size::from_text_length(*tree.widgets[key].text_length())
}

#[method(hash_state)]
fn hash_label_state(label: &Label, checksum: u64, next: Next) -> u64 {
    hash_integers(next.call(label, checksum), [*label.text_length()])
}

#[class(extends(Label))]
pub struct Button {}

#[method(compute_layout)]
fn compute_button_layout(key: Key<Button>, tree: &mut Tree, next: Next) -> Size {
    next.call(key, tree).add_padding(BUTTON_PADDING)
}

#[method(handle_click)]
fn handle_button_click(key: Key<Button>, tree: &mut Tree, click: Click, next: Next) {
    let text_length = tree.widgets[key].text_length_mut();
    *text_length = 6 + (*text_length + 1) % 6;
    tree.invalidate_layout(key.upcast());
    next.call(key, tree, click);
}

#[class(abstract, extends(Label))]
pub struct Toggle {
    #[slot(default)]
    pub is_checked: bool,
}

#[method(compute_layout)]
fn compute_toggle_layout(key: Key<Toggle>, tree: &mut Tree, next: Next) -> Size {
    next.call(key, tree).add_padding(TOGGLE_PADDING)
}

#[method(hash_state)]
fn hash_toggle_state(toggle: &Toggle, checksum: u64, next: Next) -> u64 {
    hash_integers(
        next.call(toggle, checksum),
        [i32::from(*toggle.is_checked())],
    )
}

impl Toggle {
    /// Inverts `is_checked`, and returns its new value.
    fn invert_state(&mut self) -> bool {
        *self.is_checked_mut() ^= true;
        *self.is_checked()
    }
}

#[class(extends(Toggle))]
pub struct Checkbox {}

#[method(handle_click)]
fn handle_checkbox_click(key: Key<Checkbox>, tree: &mut Tree, click: Click, next: Next) {
    let is_checked = tree.widgets[key].invert_state();
    let parent = tree.widgets[key].parent().expect("a control has a parent");
    if let Some(panel) = tree.widgets[parent].downcast_mut::<Panel>() {
        *panel.checked_count_mut() += if is_checked { 1 } else { -1 };
    }
    next.call(key, tree, click.mark_changed());
}

#[class(extends(Toggle))]
pub struct Radio {}

#[method(handle_click)]
fn handle_radio_click(key: Key<Radio>, tree: &mut Tree, click: Click, next: Next) {
    let parent = tree.widgets[key].parent().expect("a control has a parent");
    for child_index in 0..tree.widgets[parent].children().len() {
        let sibling = tree.widgets[parent].children()[child_index];
        if let Some(radio) = tree.widgets[sibling].downcast_mut::<Radio>() {
            radio.set_is_checked(false);
        }
    }
    tree.widgets[key].set_is_checked(true);
    next.call(key, tree, click.mark_changed());
}

#[class(extends(Toggle))]
pub struct Expander {}

#[method(handle_click)]
fn handle_expander_click(key: Key<Expander>, tree: &mut Tree, click: Click, next: Next) {
    let is_collapsed = tree.widgets[key].invert_state();
    let parent = tree.widgets[key].parent().expect("a control has a parent");
    if let Some(&sibling) = tree.widgets[parent].children().last() {
        tree.widgets[sibling].set_is_visible(!is_collapsed);
    }
    tree.invalidate_layout(parent);
    next.call(key, tree, click);
}

#[class(extends(Widget))]
pub struct Slider {
    #[slot(default)]
    pub value: i32,
}

#[method(compute_layout)]
fn compute_slider_layout(_key: Key<Slider>, _tree: &mut Tree) -> Size {
    SLIDER_SIZE
}

#[method(handle_click)]
fn handle_slider_click(key: Key<Slider>, tree: &mut Tree, click: Click) {
    tree.widgets[key].set_value(click.x);
}

#[method(hash_state)]
fn hash_slider_state(slider: &Slider, checksum: u64, next: Next) -> u64 {
    hash_integers(next.call(slider, checksum), [*slider.value()])
}

fn insert_widget(widgets: &mut Pool<Widget>, kind: WidgetKind) -> Key<Widget> {
    match kind {
        WidgetKind::Row { spacing } => widgets.insert(Row::inline(spacing)).upcast(),
        WidgetKind::Column { spacing } => widgets.insert(Column::inline(spacing)).upcast(),
        WidgetKind::Form { spacing } => widgets.insert(Form::inline(spacing)).upcast(),
        WidgetKind::Label { text_length } => widgets.insert(Label::inline(text_length)).upcast(),
        WidgetKind::Button { text_length } => widgets.insert(Button::inline(text_length)).upcast(),
        WidgetKind::Checkbox { text_length } => {
            widgets.insert(Checkbox::inline(text_length)).upcast()
        }
        WidgetKind::Radio { text_length } => widgets.insert(Radio::inline(text_length)).upcast(),
        WidgetKind::Expander { text_length } => {
            widgets.insert(Expander::inline(text_length)).upcast()
        }
        WidgetKind::Slider => widgets.insert(Slider::inline()).upcast(),
    }
}

pub struct Tree {
    widgets: Pool<Widget>,
    root: Key<Widget>,
}

impl Tree {
    fn update_widget_layout(&mut self, key: Key<Widget>) -> Size {
        let widget = &mut self.widgets[key];
        if !*widget.needs_layout() {
            return *widget.size();
        }
        widget.set_needs_layout(false);
        let size = compute_layout(key, self);
        self.widgets[key].set_size(size);
        size
    }

    fn invalidate_layout(&mut self, key: Key<Widget>) {
        let widget = &mut self.widgets[key];
        widget.set_needs_layout(true);
        if let Some(parent) = *widget.parent() {
            self.invalidate_layout(parent);
        }
    }

    /// Returns the innermost visible widget at `point`, and `point` relative to that widget.
    fn find_target(&self, key: Key<Widget>, point: Point) -> (Key<Widget>, Point) {
        for &child_key in self.widgets[key].children() {
            let child = &self.widgets[child_key];
            if *child.is_visible()
                && let Some(point) = point.locate_in(*child.origin(), *child.size())
            {
                return self.find_target(child_key, point);
            }
        }
        (key, point)
    }

    fn hash_subtree(&self, key: Key<Widget>, checksum: u64) -> u64 {
        let widget = &self.widgets[key];
        widget
            .children()
            .iter()
            .fold(hash_state(widget, checksum), |checksum, &child| {
                self.hash_subtree(child, checksum)
            })
    }
}

impl WidgetTree for Tree {
    fn from_specs(specs: &[WidgetSpec]) -> Self {
        let mut widgets = Pool::new();
        let mut keys: Vec<Key<Widget>> = Vec::with_capacity(specs.len());
        for spec in specs {
            let key = insert_widget(&mut widgets, spec.kind);
            if let Some(parent_index) = spec.parent_index {
                widgets[key].set_parent(Some(keys[parent_index]));
                widgets[keys[parent_index]].children_mut().push(key);
            }
            keys.push(key);
        }
        Self {
            widgets,
            root: keys[0],
        }
    }

    fn update_layout(&mut self) -> Size {
        self.update_widget_layout(self.root)
    }

    fn dispatch_click(&mut self, point: Point) {
        let (target, point) = self.find_target(self.root, point);
        handle_click(target, self, Click::new(point));
    }

    fn hash_widgets(&self, checksum: u64) -> u64 {
        self.hash_subtree(self.root, checksum)
    }
}
