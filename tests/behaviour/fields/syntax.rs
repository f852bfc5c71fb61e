//! Which expressions are rewritten, and that their order of evaluation is kept.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fixed_class::prelude::*;

struct Point {
    x: i32,
}

#[class]
struct Counter {
    x: i32,
    #[slot(default)]
    history: Vec<usize>,
    #[slot(default = |value| value * 2)]
    callback: fn(i32) -> i32,
    #[slot(default)]
    label: Option<Box<dyn Display + Send + Sync>>,
    #[slot(default, accessor = get_type)]
    r#type: u8,
    #[slot(default)]
    instance: u8,
    #[cfg(any())]
    absent: u8,
}

macro_rules! increment {
    ($place:expr) => {
        $place += 1
    };
}

macro_rules! define_doubling {
    ($name:ident, $this:ident, $operand:expr) => {
        #[fields]
        fn $name($this: &mut Counter) {
            $this.x = $operand * 2;
        }
    };
}

define_doubling!(double_successor, counter, counter.x + 1);

fn increment_and_get(value: &mut usize) -> usize {
    *value += 1;
    *value
}

#[methods]
impl Counter {
    fn use_macros(&mut self) -> String {
        macro_rules! record {
            ($value:expr) => {
                self.history.push($value)
            };
        }
        increment!(self.x);
        record!(7);
        let copies = vec![self.x; self.history.len() + 1];
        let is_positive = matches!(self.x, 1.. if self.r#type == 0);
        format!(
            "{copies:?} {is_positive} {width:.*} {}",
            1,
            stringify!(self.x),
            width = self.x as f32
        )
    }

    fn assert_negative(&self) {
        assert!(self.x < 0);
    }

    fn debug_value(&self) -> i32 {
        dbg!(self.x)
    }

    fn use_nested_item(&self) -> i32 {
        struct Local {
            x: i32,
        }
        impl Local {
            fn get_x(&self) -> i32 {
                self.x
            }
        }
        Local { x: 100 }.get_x() + (self.callback)(self.x) + i32::from(self.instance)
    }

    fn use_conditional_statements(&mut self) {
        #[cfg(any())]
        self.history.push(self.history.len() + self.absent as usize);
        #[cfg(test)]
        self.history.push(self.history.len());
    }

    fn insert_in_order(&mut self) {
        let mut index = 0;
        self.history
            .insert(index, increment_and_get(&mut index) + self.history.len());
    }

    fn set_dynamic_label(&mut self, label: Option<Box<dyn Display + Send + Sync>>) {
        self.label = label;
    }

    fn label_with_value(&mut self) {
        self.set_dynamic_label(Some(Box::new(self.x)));
    }
}

#[fields]
fn sum_shadowed(counter: &Counter, points: &[Point]) -> Vec<i32> {
    let mut values = vec![counter.x];
    for counter in points {
        values.push(counter.x);
    }
    values.extend(points.iter().map(|counter| counter.x));
    if let Some(counter) = points.get(counter.x as usize)
        && counter.x > 0
    {
        values.push(counter.x);
    } else {
        values.push(counter.x);
    }
    match points {
        [counter] if counter.x > 0 => values.push(counter.x),
        _ => values.push(counter.x),
    }
    let counter = Point { x: counter.x + 1 };
    values.push(counter.x);
    values
}

#[test]
fn macro_arguments_use_slots() {
    assert_eq!(Counter::new(1).use_macros(), "[2, 2] true 2.0 self.x");
    assert_eq!(Counter::new(4).debug_value(), 4);
}

#[test]
fn assertion_message_shows_the_written_expression() {
    let counter = Counter::new(1);
    let payload = catch_unwind(AssertUnwindSafe(|| counter.assert_negative())).unwrap_err();
    assert_eq!(
        *payload.downcast::<String>().unwrap(),
        "assertion failed: self.x < 0"
    );
}

#[test]
fn macro_fragments_keep_their_precedence() {
    let mut counter = Counter::new(3);
    double_successor(&mut counter);
    assert_eq!(counter.x(), &8);
}

#[test]
fn nested_item_has_its_own_self() {
    assert_eq!(Counter::new(3).use_nested_item(), 106);
}

#[test]
fn local_variables_shadow_the_parameter() {
    assert_eq!(
        sum_shadowed(&Counter::new(5), &[Point { x: 9 }]),
        [5, 9, 9, 5, 9, 6]
    );
}

#[test]
fn disabled_statement_may_name_an_absent_slot() {
    let mut counter = Counter::new(0);
    counter.use_conditional_statements();
    assert_eq!(counter.history(), &[0]);
}

#[test]
fn hoisted_arguments_keep_their_order_and_coercions() {
    let mut counter = make!(Counter {
        x: 4,
        history: vec![9]
    });
    counter.insert_in_order();
    counter.label_with_value();
    assert_eq!(counter.history(), &[2, 9]);
    assert_eq!(counter.label().as_ref().unwrap().to_string(), "4");
}

#[methods]
impl Counter {
    fn store(&mut self, point: &mut Point, labels: Vec<Box<dyn Display>>, value: i32) {
        point.x += labels.len() as i32 + value;
    }

    fn store_twice(&mut self, point: &mut Point) {
        #![allow(unused_parens)]
        self.store(point, Vec::new(), (point.x + self.x));
        self.store(point, vec![Box::new(1), Box::new("a")], self.x);
    }
}

#[test]
fn call_of_own_method_keeps_reborrows_and_expected_types() {
    let mut point = Point { x: 1 };
    Counter::new(10).store_twice(&mut point);
    assert_eq!(point.x, 24);
}
