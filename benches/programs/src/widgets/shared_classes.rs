//! The widget tree with classes in `Shared`.

use fixed_class::{Weak, prelude::*};

use super::ownership::define_root_class;
use crate::widgets::driver::{Click, WidgetTree, hash_common_state, hash_integers};
use crate::widgets::geometry::{BUTTON_PADDING, Point, SLIDER_SIZE, Size, TOGGLE_PADDING};
use crate::widgets::input::{WidgetKind, WidgetSpec};

define_root_class! {
    #[class(abstract)]
    pub struct Widget {
        #[slot(default)]
        pub parent: Weak<Widget>,
        #[slot(default)]
        pub children: Vec<Shared<Widget>>,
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
}

#[methods]
impl Widget {
    /// Sets the origins of the widget's children, and returns its size.
    #[generic]
    pub fn compute_layout(&self) -> Size;

    #[generic]
    pub fn handle_click(self: &Shared<Self>, click: Click) {
        let (parent, origin) = {
            let mut widget = self.write();
            *widget.click_count_mut() += 1;
            (widget.parent().upgrade(), *widget.origin())
        };
        if let Some(parent) = parent {
            parent.handle_click(click.translate_to_parent(origin));
        }
    }

    #[generic]
    pub fn hash_state(&self, checksum: u64) -> u64 {
        hash_common_state(checksum, self.origin, self.size, self.click_count)
    }

    fn update_layout(&mut self) -> Size {
        if self.needs_layout {
            let size = self.compute_layout();
            self.size = size;
            self.needs_layout = false;
        }
        self.size
    }

    fn invalidate_layout(&mut self) {
        self.needs_layout = true;
        if let Some(parent) = self.parent.upgrade() {
            parent.write().invalidate_layout();
        }
    }

    fn hash_subtree(&self, checksum: u64) -> u64 {
        self.children
            .iter()
            .fold(self.hash_state(checksum), |checksum, child| {
                child.read().hash_subtree(checksum)
            })
    }
}

#[class(abstract, extends(Widget))]
pub struct Panel {
    pub spacing: i32,
    #[slot(default)]
    pub checked_count: i32,
}

#[methods]
impl Panel {
    #[method(Widget::hash_state)]
    fn hash_state(&self, checksum: u64, next: Next) -> u64 {
        hash_integers(next.call(self, checksum), [self.checked_count])
    }
}

#[class(extends(Panel))]
pub struct Row {}

#[methods]
impl Row {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self) -> Size {
        let mut size = Size::default();
        for child in &self.children {
            let mut child = child.write();
            if *child.is_visible() {
                let origin = size.append_right(child.update_layout(), self.spacing);
                child.set_origin(origin);
            }
        }
        size
    }
}

#[class(extends(Panel))]
pub struct Column {}

#[methods]
impl Column {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self) -> Size {
        let mut size = Size::default();
        for child in &self.children {
            let mut child = child.write();
            if *child.is_visible() {
                let origin = size.append_below(child.update_layout(), self.spacing);
                child.set_origin(origin);
            }
        }
        size
    }
}

#[class(extends(Column))]
pub struct Form {
    #[slot(default)]
    pub change_count: i32,
    #[slot(default)]
    pub last_change_x: i32,
}

#[methods]
impl Form {
    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click, next: Next) {
        if click.has_changed_value {
            let mut form = self.write();
            *form.change_count_mut() += 1;
            form.set_last_change_x(click.x);
        }
        next.call(self, click);
    }

    #[method(Widget::hash_state)]
    fn hash_state(&self, checksum: u64, next: Next) -> u64 {
        hash_integers(
            next.call(self, checksum),
            [self.change_count, self.last_change_x],
        )
    }
}

#[class(extends(Widget))]
pub struct Label {
    pub text_length: i32,
}

#[methods]
impl Label {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self) -> Size {
        Size::from_text_length(self.text_length)
    }

    #[method(Widget::hash_state)]
    fn hash_state(&self, checksum: u64, next: Next) -> u64 {
        hash_integers(next.call(self, checksum), [self.text_length])
    }
}

#[class(extends(Label))]
pub struct Button {}

#[methods]
impl Button {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self, next: Next) -> Size {
        next.call(self).add_padding(BUTTON_PADDING)
    }

    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click, next: Next) {
        let mut button = self.write();
        let text_length = button.text_length_mut();
        *text_length = 6 + (*text_length + 1) % 6;
        button.invalidate_layout();
        drop(button);
        next.call(self, click);
    }
}

#[class(abstract, extends(Label))]
pub struct Toggle {
    #[slot(default)]
    pub is_checked: bool,
}

#[methods]
impl Toggle {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self, next: Next) -> Size {
        next.call(self).add_padding(TOGGLE_PADDING)
    }

    #[method(Widget::hash_state)]
    fn hash_state(&self, checksum: u64, next: Next) -> u64 {
        hash_integers(next.call(self, checksum), [i32::from(self.is_checked)])
    }
}

#[fields]
impl Toggle {
    /// Inverts `is_checked`, and returns its new value.
    fn invert_state(&mut self) -> bool {
        self.is_checked ^= true;
        self.is_checked
    }
}

#[class(extends(Toggle))]
pub struct Checkbox {}

#[methods]
impl Checkbox {
    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click, next: Next) {
        let is_checked = self.write().invert_state();
        let parent = self
            .read()
            .parent()
            .upgrade()
            .expect("a control has a parent");
        if let Some(panel) = parent.write().downcast_mut::<Panel>() {
            *panel.checked_count_mut() += if is_checked { 1 } else { -1 };
        }
        next.call(self, click.mark_changed());
    }
}

#[class(extends(Toggle))]
pub struct Radio {}

#[methods]
impl Radio {
    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click, next: Next) {
        let parent = self
            .read()
            .parent()
            .upgrade()
            .expect("a control has a parent");
        for sibling in parent.read().children() {
            if let Some(radio) = sibling.write().downcast_mut::<Radio>() {
                radio.set_is_checked(false);
            }
        }
        self.write().set_is_checked(true);
        next.call(self, click.mark_changed());
    }
}

#[class(extends(Toggle))]
pub struct Expander {}

#[methods]
impl Expander {
    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click, next: Next) {
        let is_collapsed = self.write().invert_state();
        let parent = self
            .read()
            .parent()
            .upgrade()
            .expect("a control has a parent");
        if let Some(sibling) = parent.read().children().last() {
            sibling.write().set_is_visible(!is_collapsed);
        }
        parent.write().invalidate_layout();
        next.call(self, click);
    }
}

#[class(extends(Widget))]
pub struct Slider {
    #[slot(default)]
    pub value: i32,
}

#[methods]
impl Slider {
    #[method(Widget::compute_layout)]
    fn compute_layout(&self) -> Size {
        SLIDER_SIZE
    }

    #[method(Widget::handle_click)]
    fn handle_click(self: &Shared<Self>, click: Click) {
        self.write().set_value(click.x);
    }

    #[method(Widget::hash_state)]
    fn hash_state(&self, checksum: u64, next: Next) -> u64 {
        hash_integers(next.call(self, checksum), [self.value])
    }
}

fn create_widget(kind: WidgetKind) -> Shared<Widget> {
    match kind {
        WidgetKind::Row { spacing } => make!(shared Row { spacing }).upcast(),
        WidgetKind::Column { spacing } => make!(shared Column { spacing }).upcast(),
        WidgetKind::Form { spacing } => make!(shared Form { spacing }).upcast(),
        WidgetKind::Label { text_length } => make!(shared Label { text_length }).upcast(),
        WidgetKind::Button { text_length } => make!(shared Button { text_length }).upcast(),
        WidgetKind::Checkbox { text_length } => make!(shared Checkbox { text_length }).upcast(),
        WidgetKind::Radio { text_length } => make!(shared Radio { text_length }).upcast(),
        WidgetKind::Expander { text_length } => make!(shared Expander { text_length }).upcast(),
        WidgetKind::Slider => make!(shared Slider {}).upcast(),
    }
}

/// Returns the innermost visible widget at `point`, and `point` relative to that widget.
fn find_target(widget: &Shared<Widget>, point: Point) -> (Shared<Widget>, Point) {
    for handle in widget.read().children() {
        let child = handle.read();
        if *child.is_visible()
            && let Some(point) = point.locate_in(*child.origin(), *child.size())
        {
            drop(child);
            return find_target(handle, point);
        }
    }
    (widget.clone(), point)
}

pub struct Tree {
    root: Shared<Widget>,
}

impl WidgetTree for Tree {
    fn from_specs(specs: &[WidgetSpec]) -> Self {
        let mut widgets: Vec<Shared<Widget>> = Vec::with_capacity(specs.len());
        for spec in specs {
            let widget = create_widget(spec.kind);
            if let Some(parent_index) = spec.parent_index {
                widget
                    .write()
                    .set_parent(Shared::downgrade(&widgets[parent_index]));
                widgets[parent_index]
                    .write()
                    .children_mut()
                    .push(widget.clone());
            }
            widgets.push(widget);
        }
        Self {
            root: widgets.swap_remove(0),
        }
    }

    fn update_layout(&mut self) -> Size {
        self.root.write().update_layout()
    }

    fn dispatch_click(&mut self, point: Point) {
        let (target, point) = find_target(&self.root, point);
        target.handle_click(Click::new(point));
    }

    fn hash_widgets(&self, checksum: u64) -> u64 {
        self.root.read().hash_subtree(checksum)
    }
}
