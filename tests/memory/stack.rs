//! The stack that one level of a recursive structure takes, beside that of a `Box`.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Arc, RwLock};

use fixed_class::NewSlot;
use fixed_class::prelude::*;

const LEVEL_COUNT: usize = 200;
const MAX_RATIO: usize = 4;

thread_local!(static ADDRESS_RANGE: Cell<(usize, usize)> = const { Cell::new((usize::MAX, 0)) });

/// Records the stack's depth when it is cloned or dropped.
struct Probe;

#[inline(never)]
fn record_stack_address() {
    let marker = 0_u8;
    let address = std::ptr::from_ref(black_box(&marker)).addr();
    let (lowest, highest) = ADDRESS_RANGE.get();
    ADDRESS_RANGE.set((lowest.min(address), highest.max(address)));
}

impl Clone for Probe {
    fn clone(&self) -> Self {
        record_stack_address();
        Self
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        record_stack_address();
    }
}

fn measure_level_bytes<R>(operation: impl FnOnce() -> R) -> usize {
    ADDRESS_RANGE.set((usize::MAX, 0));
    let _result = operation();
    let (lowest, highest) = ADDRESS_RANGE.get();
    (highest - lowest) / (LEVEL_COUNT - 1)
}

fn build_list<N>(create_node: impl Fn(Option<N>) -> N) -> N {
    let list = (0..LEVEL_COUNT).fold(None, |next, _| Some(create_node(next)));
    black_box(list.unwrap())
}

/// The bytes that a level takes to clone, and to drop.
fn measure_list<N: Clone>(list: N) -> [usize; 2] {
    [
        measure_level_bytes(|| list.clone()),
        measure_level_bytes(|| drop(list)),
    ]
}

#[track_caller]
fn assert_within_ratio<const N: usize>(measured: [usize; N], baseline: [usize; N]) {
    println!("{measured:?} bytes, and {baseline:?} for plain Rust");
    for (measured, baseline) in measured.into_iter().zip(baseline) {
        assert!(
            measured <= MAX_RATIO * baseline,
            "{measured} bytes, and {baseline} for plain Rust"
        );
    }
}

#[derive(Clone)]
struct BoxNode {
    _probe: Probe,
    _next: Option<Box<Self>>,
}

fn measure_box_list() -> [usize; 2] {
    measure_list(build_list(|next| {
        Box::new(BoxNode {
            _probe: Probe,
            _next: next,
        })
    }))
}

#[test_fork::test]
fn obj_list_is_within_ratio_of_box_list() {
    #[class]
    #[derive(Clone)]
    struct Node {
        probe: Probe,
        next: Option<Obj<Self>>,
    }

    let list = build_list(|next| Node::new(Probe, next));
    assert_within_ratio(measure_list(list), measure_box_list());
}

#[test_fork::test]
fn list_through_added_slot_is_within_ratio_of_box_list() {
    #[class]
    #[derive(Clone)]
    struct Node {
        probe: Probe,
    }

    let nodes = Cell::new(Vec::from_iter((0..LEVEL_COUNT).map(|_| Node::new(Probe))));
    let next_slot = NewSlot::new("next").default(None::<Obj<Node>>);
    Class::of::<Node>()
        .redefine()
        .add(next_slot)
        .commit()
        .unwrap();
    let list = build_list(|next| {
        let mut unlinked = nodes.take();
        let mut node = unlinked.pop().unwrap();
        nodes.set(unlinked);
        node.set_slot("next", next).unwrap();
        node
    });
    assert_within_ratio(measure_list(list), measure_box_list());
}

#[test_fork::test]
fn tree_is_within_ratio_of_box_tree() {
    #[class]
    #[derive(Clone)]
    struct Node {
        probe: Probe,
        children: Vec<Obj<Self>>,
    }

    #[derive(Clone)]
    #[allow(clippy::vec_box, reason = "it mirrors `Vec<Obj<_>>`")]
    struct PlainNode {
        _probe: Probe,
        _children: Vec<Box<Self>>,
    }

    let list = build_list(|next| Node::new(Probe, Vec::from_iter(next)));
    let baseline = build_list(|next| {
        Box::new(PlainNode {
            _probe: Probe,
            _children: Vec::from_iter(next),
        })
    });
    assert_within_ratio(measure_list(list), measure_list(baseline));
}

#[test_fork::test]
fn shared_list_is_within_ratio_of_arc_list() {
    #[class]
    struct Node {
        probe: Probe,
        next: Option<Shared<Self>>,
    }

    struct ArcNode {
        _probe: Probe,
        _next: Option<Arc<RwLock<Self>>>,
    }

    let list = build_list(|next| Shared::new(Node::new(Probe, next)));
    let baseline = build_list(|next| {
        Arc::new(RwLock::new(ArcNode {
            _probe: Probe,
            _next: next,
        }))
    });
    assert_within_ratio(
        [measure_level_bytes(|| drop(list))],
        [measure_level_bytes(|| drop(baseline))],
    );
}
