//! Generates the description of a widget tree: a grid of forms, each with four rows of controls.

use crate::random::Random;

/// A widget's class, and its constructor's argument.
#[derive(Clone, Copy)]
pub enum WidgetKind {
    /// Arranges its children from left to right.
    Row {
        spacing: i32,
    },
    /// Arranges its children from top to bottom.
    Column {
        spacing: i32,
    },
    /// A column that records the changes of its descendants.
    Form {
        spacing: i32,
    },
    Label {
        text_length: i32,
    },
    /// A click changes its text, and therefore the layout of its ancestors.
    Button {
        text_length: i32,
    },
    /// A click toggles it, and updates its parent's count of checked children.
    Checkbox {
        text_length: i32,
    },
    /// A click checks it, and unchecks its siblings.
    Radio {
        text_length: i32,
    },
    /// A click hides or shows its last sibling.
    Expander {
        text_length: i32,
    },
    /// A click sets its value, and does not bubble.
    Slider,
}

pub struct WidgetSpec {
    pub kind: WidgetKind,
    pub parent_index: Option<usize>,
}

/// Returns the widgets of a tree with `form_count` forms, in preorder.
pub fn generate_widgets(form_count: usize) -> Vec<WidgetSpec> {
    let mut generator = Generator {
        widgets: Vec::new(),
        random: Random::new(4),
    };
    generator.append_group(None, form_count, true);
    generator.widgets
}

struct Generator {
    widgets: Vec<WidgetSpec>,
    random: Random,
}

impl Generator {
    fn append_widget(&mut self, parent_index: Option<usize>, kind: WidgetKind) -> Option<usize> {
        self.widgets.push(WidgetSpec { kind, parent_index });
        Some(self.widgets.len() - 1)
    }

    /// Appends `form_count` forms, nested in alternating rows and columns of up to four children.
    fn append_group(&mut self, parent_index: Option<usize>, form_count: usize, is_row: bool) {
        if form_count == 1 {
            return self.append_form(parent_index);
        }
        let kind = if is_row {
            WidgetKind::Row { spacing: 6 }
        } else {
            WidgetKind::Column { spacing: 6 }
        };
        let group_index = self.append_widget(parent_index, kind);
        for child_index in 0..form_count.min(4) {
            self.append_group(group_index, (form_count + 3 - child_index) / 4, !is_row);
        }
    }

    fn append_form(&mut self, parent_index: Option<usize>) {
        let form_index = self.append_widget(parent_index, WidgetKind::Form { spacing: 2 });
        self.append_widget(form_index, WidgetKind::Expander { text_length: 30 });
        for row_number in 0..4 {
            let row_index = self.append_widget(form_index, WidgetKind::Row { spacing: 4 });
            for _ in 0..5 {
                let text_length = 6 + self.random.generate_below(6) as i32;
                let kind = match self.random.generate_below(6) {
                    0 => WidgetKind::Label { text_length },
                    _ if row_number == 0 => WidgetKind::Radio { text_length },
                    1 | 2 => WidgetKind::Button { text_length },
                    3 | 4 => WidgetKind::Checkbox { text_length },
                    _ => WidgetKind::Slider,
                };
                self.append_widget(row_index, kind);
            }
        }
    }
}
