//! A macro that takes field expressions apart cannot reach a slot through another value's markers.
//! The cases that do not compile are in `compile_fail`.

use fixed_class::prelude::*;

#[class]
struct Counter {
    count: u32,
}

/// Uses the markers of `$other` with the access of a field expression.
macro_rules! replace_markers {
    ($other:ident, $base:tt . $slots:tt . $field:tt [$access:expr] . $value:tt) => {
        $other.$slots.$field[$access].$value
    };
}

#[test]
#[should_panic(expected = "marker_address")]
fn markers_of_another_instance_are_rejected() {
    #[fields(counter)]
    fn alias_count(counter: &mut Counter, other: &mut Counter) {
        let count = &mut counter.count;
        replace_markers!(other, counter.count) += 1;
        *count += 1;
    }
    alias_count(&mut Counter::new(1), &mut Counter::new(2));
}

#[test]
#[should_panic(expected = "marker_address")]
fn markers_of_another_owner_are_rejected() {
    #[fields(counter)]
    fn alias_count(mut counter: Obj<Counter>, mut other: Obj<Counter>) {
        let count = &mut counter.count;
        replace_markers!(other, counter.count) += 1;
        *count += 1;
    }
    alias_count(Counter::new(1), Counter::new(2));
}
