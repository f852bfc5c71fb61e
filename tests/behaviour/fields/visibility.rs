//! A slot is visible where a field with the same declaration would be.

use fixed_class::prelude::*;

mod library {
    use fixed_class::prelude::*;

    #[class]
    pub struct Widget {
        #[slot(readonly)]
        pub widths: Vec<u32>,
        #[slot(default)]
        pub(crate) log: Vec<u32>,
        #[slot(default = 7)]
        id: u32,
    }

    #[class]
    pub struct Tagged {
        #[slot(default = vec![5])]
        pub(super) tags: Vec<u32>,
    }

    #[class(extends(Widget))]
    pub struct Panel {}

    #[methods]
    impl Panel {
        pub fn add_column(&mut self) {
            self.widths.push(self.id);
        }
    }
}

#[class(extends(library::Panel, library::Tagged))]
struct List {
    #[slot(default)]
    id: u32,
}

#[methods]
impl List {
    fn record_sizes(&mut self) {
        for size in self.widths.iter().chain(&self.tags) {
            self.log.push(*size);
            self.id += 1;
        }
    }
}

#[test]
fn subclass_reaches_restricted_slots_of_every_parent() {
    let mut list = List::new(vec![1]);
    list.record_sizes();
    list.add_column();
    assert_eq!((&list.log()[..], list.id()), (&[1, 5][..], &2));
    assert_eq!(list.widths(), &[1, 7]);
}

#[class]
struct Scrollable {
    #[slot(default)]
    pub(crate) offset: u32,
}

#[class(extends(library::Widget, Scrollable))]
struct Table {
    #[slot(default)]
    cache: Vec<u32>,
}

#[test]
fn subclass_exposes_crate_visible_slots_of_every_parent() {
    let mut table = make!(Table {
        widths: vec![],
        log: vec![4],
        offset: 1
    });
    *table.offset_mut() += 1;
    let slots = table.slots_mut();
    for entry in slots.log.drain(..) {
        slots.cache.push(entry + *slots.offset);
    }
    let values = Table::into_slots(table);
    assert_eq!(
        (values.cache, values.log, values.offset),
        (vec![6], vec![], 2)
    );
}
