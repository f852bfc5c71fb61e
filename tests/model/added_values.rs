//! The list of values that an instance gains after a redefinition.

use crate::class::ValueId;
use std::rc::Rc;

use loom::cell::Cell;
use loom::thread::{self, JoinHandle};

static LAYOUT: u64 = 7;

/// Loom reports a read of the cell that does not come after its making.
type State = crate::source::state::State<u64, Cell<u32>>;

/// Three threads have too many interleavings to try them all.
fn model(test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(test);
}

fn empty() -> Rc<State> {
    let state = Rc::new(State::new(&LAYOUT, true));
    assert!(state.is_plain());
    state
}

/// The thread's result is whether its value was the one to be published.
fn publish(state: &Rc<State>, value_id: u32, value: u32) -> JoinHandle<bool> {
    let state = Rc::clone(state);
    thread::spawn(move || state.publish(ValueId(value_id), Cell::new(value)).is_ok())
}

/// Loom does not find the orders in which a read on the main thread comes after a writer that
/// itself starts with a read. It does for a reader that is spawned after the writers.
fn read(state: &Rc<State>, check: impl FnOnce(&State) + 'static) {
    let state = Rc::clone(state);
    thread::spawn(move || check(&state)).join().unwrap();
}

fn take(state: Rc<State>) -> Vec<(u32, u32)> {
    let mut state = Rc::into_inner(state).unwrap();
    let added = std::iter::from_fn(|| state.pop_added());
    let mut added = Vec::from_iter(added.map(|(ValueId(value_id), value)| (value_id, value.get())));
    added.sort_unstable();
    added
}

#[test]
fn of_two_values_for_one_slot_everybody_sees_the_same() {
    model(|| {
        let state = empty();
        let other = publish(&state, 3, 10);
        let won = state.publish(ValueId(3), Cell::new(20)).is_ok();
        let seen = state.find(ValueId(3)).unwrap().get();
        assert_ne!(won, other.join().unwrap());
        assert_eq!(seen, if won { 20 } else { 10 });
        assert_eq!(take(state), [(3, seen)]);
    });
}

#[test]
fn a_value_that_is_found_is_seen_whole() {
    model(|| {
        let state = empty();
        let writer = publish(&state, 3, 10);
        read(&state, |state| {
            assert!(state.find(ValueId(3)).is_none_or(|value| value.get() == 10))
        });
        assert!(writer.join().unwrap());
        assert_eq!(take(state), [(3, 10)]);
    });
}

#[test]
fn values_for_different_slots_all_arrive_and_are_seen_whole() {
    model(|| {
        let state = empty();
        let writers = [publish(&state, 1, 10), publish(&state, 2, 20)];
        read(&state, |state| {
            assert!(
                state
                    .list_added_values()
                    .all(|(ValueId(value_id), value)| value.get() == value_id * 10)
            );
            assert_eq!(state.layout(), &LAYOUT);
        });
        assert_eq!(writers.map(|writer| writer.join().unwrap()), [true; 2]);
        assert!(
            state.find(ValueId(1)).is_some()
                && state.find(ValueId(2)).is_some()
                && !state.is_plain()
        );
        assert_eq!(take(state), [(1, 10), (2, 20)]);
    });
}

#[test]
fn whoever_sees_the_caught_up_mark_sees_the_values_below_it() {
    model(|| {
        let state = empty();
        let writers = [0, 1].map(|value_id| {
            let state = Rc::clone(&state);
            thread::spawn(move || {
                assert!(
                    state
                        .publish(ValueId(value_id), Cell::new(value_id))
                        .is_ok()
                );
                if state.find(ValueId(1 - value_id)).is_some() {
                    state.mark_migrated(ValueId(2));
                }
            })
        });
        read(&state, |state| {
            if state.get_migrated_end() == ValueId(2) {
                assert_eq!(
                    [0, 1].map(|value_id| state.find(ValueId(value_id)).unwrap().get()),
                    [0, 1]
                );
            }
        });
        for writer in writers {
            writer.join().unwrap();
        }
        assert_eq!(state.get_migrated_end(), ValueId(2));
        assert_eq!(take(state).len(), 2);
    });
}
