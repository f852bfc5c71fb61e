//! These are not in `state.rs`, which the model checker compiles against its own atomics.

use super::ValueId;
use super::state::State;

static LAYOUT: u64 = 0;

/// The most nodes that a search visits, for any of `value_ids` and for one that is absent.
fn count_max_search_steps(value_ids: impl Iterator<Item = u32> + Clone) -> usize {
    let value_ids = value_ids.map(ValueId);
    let mut state = State::new(&LAYOUT, false);
    for value_id in value_ids.clone() {
        assert_eq!(state.publish(value_id, value_id), Ok(()));
    }
    for value_id in value_ids.clone() {
        assert_eq!(state.find(value_id), Some(&value_id));
    }
    assert_eq!(state.find(ValueId(u32::MAX)), None);
    let searches = value_ids.clone().chain([ValueId(u32::MAX)]);
    let step_count = searches
        .map(|value_id| state.count_search_steps(value_id))
        .max();
    let popped_count = std::iter::from_fn(|| state.pop_added()).count();
    assert_eq!(popped_count, value_ids.count());
    step_count.unwrap()
}

#[test]
fn search_visits_logarithmic_node_count() {
    for value_count in [1_000_u32, 10_000] {
        let step_limit = 4 * value_count.ilog2() as usize;
        let step_counts = [
            count_max_search_steps(0..value_count),
            count_max_search_steps((0..value_count).rev()),
            // Each migration computes a default that was added just before it.
            count_max_search_steps((0..value_count).map(|value_id| value_id ^ 1)),
        ];
        assert!(
            step_counts.iter().all(|&count| count <= step_limit),
            "{step_counts:?} steps for {value_count} values"
        );
    }
}
