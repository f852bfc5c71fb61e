//! Multiple dispatch over more pairs of classes than the first level of a table holds.

use std::collections::VecDeque;
use std::thread;

use super::*;

const CLASS_COUNT: usize = 150;

#[test]
fn calls_match_model_through_random_changes_of_methods_and_parents() {
    #[class]
    struct Node {}
    #[generic(dispatch(_a, _b))]
    fn list_methods(_a: &Node, _b: &Node) -> Vec<usize> {
        Vec::new()
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut classes = vec![Class::of::<Node>()];
    for index in 1..CLASS_COUNT {
        classes.push(subclass(
            "Derived",
            [classes[random.usize(..index.min(12))]],
        ));
    }
    let create_node = |class: &Class| class.instantiate().finish_as().unwrap();
    let nodes: Vec<Obj<Node>> = classes.iter().map(create_node).collect();
    let mut methods = VecDeque::new();
    for step in 0..40 {
        match random.usize(..5) {
            0 => drop(methods.pop_front()),
            1 => {
                let index = random.usize(1..12);
                let edit = classes[index]
                    .redefine()
                    .parents([classes[random.usize(..index)]]);
                edit.commit().unwrap();
            }
            _ => {
                let specializers = [(); 2].map(|()| classes[random.usize(..12)]);
                let method = list_methods::add_around(specializers, move |a, b, next| {
                    [vec![step], next.call(a, b)].concat()
                });
                methods.push_back((step, specializers, method.unwrap().scoped()));
            }
        }
        // The first step fills the first level, and the later ones sample both.
        for pair in (0..CLASS_COUNT * CLASS_COUNT).filter(|_| step == 0 || random.usize(..32) == 0)
        {
            let arguments = [&nodes[pair / CLASS_COUNT], &nodes[pair % CLASS_COUNT]];
            let [left, right] = arguments.map(|node| node.class().precedence());
            let mut expected =
                Vec::from_iter(methods.iter().rev().filter_map(|(id, [a, b], _)| {
                    let left_rank = left.iter().position(|class| class == a)?;
                    Some(((left_rank, right.iter().position(|class| class == b)?), *id))
                }));
            expected.sort_by_key(|&(rank, _)| rank);
            let expected = Vec::from_iter(expected.iter().map(|&(_, id)| id));
            assert_eq!(
                list_methods(arguments[0], arguments[1]),
                expected,
                "step {step}"
            );
        }
    }
}

#[test]
fn compiled_methods_apply_to_every_pair_of_many_classes() {
    #[generic(dispatch(_a, _b))]
    fn count_ships(_a: &Body, _b: &Body) -> usize {
        0
    }
    #[around(count_ships)]
    fn count_left(a: &Ship, b: &Body, next: Next) -> usize {
        1 + next.call(a, b)
    }
    #[method(count_ships)]
    fn count_right(_: &Body, _: &Ship) -> usize {
        1
    }
    let parents = [Class::of::<Rock>(), Class::of::<Ship>()];
    let create_body = |index: usize| body_of(subclass("Derived", [parents[index % 2]]));
    let bodies = Vec::from_iter((0..CLASS_COUNT).map(create_body));
    for (left_index, left) in bodies.iter().enumerate() {
        for (right_index, right) in bodies.iter().enumerate() {
            assert_eq!(count_ships(left, right), left_index % 2 + right_index % 2);
        }
    }
}

#[test]
fn call_never_runs_chain_of_other_class_from_reused_cell() {
    #[generic]
    fn get_specializer(body: &Body) -> Class {
        body.class()
    }
    let classes = [Class::of::<Ship>(), Class::of::<Rock>()];
    let bodies = classes.map(body_of);
    let check_calls = || {
        for body in &bodies {
            assert_eq!(get_specializer(body), body.class());
        }
    };
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for class in classes.into_iter().cycle().take(2000) {
                let method = get_specializer::add_primary([class], move |_, _| class);
                let _guard = method.unwrap().scoped();
                check_calls();
            }
        });
        while !writer.is_finished() {
            check_calls();
        }
    });
}
