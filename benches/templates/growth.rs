//! Times one operation for each of a number of classes. The checksum is the share that gave the
//! expected result, so that it is 1 at every size.

use std::time::Instant;

use fixed_class::Pool;
use fixed_class::prelude::*;

#[class]
pub struct Root {}

#[generic]
fn get_index(_: &Root) -> usize {
    usize::MAX
}

/// Runs `operation`, and returns its nanoseconds and its result.
fn measure<R>(operation: impl FnOnce() -> R) -> (u128, R) {
    let start = Instant::now();
    let result = operation();
    (start.elapsed().as_nanos(), result)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, operation, class_count] = &arguments[..] else {
        return Err("usage: growth OPERATION CLASS_COUNT".into());
    };
    let class_count: usize = class_count.parse()?;
    let (mut classes, mut instances) = (Vec::new(), Vec::<Obj<Root>>::new());
    for index in 0..class_count {
        let definition = Class::define(format!("Class{index}")).parents([Class::of::<Root>()]);
        let class = definition.commit()?;
        get_index::add_primary([class], move |_, _| index)?;
        classes.push(class);
        instances.push(class.instantiate().finish_as()?);
    }
    let call_all = || {
        (0..class_count)
            .filter(|&index| get_index(&instances[index]) == index)
            .count()
    };
    let (nanoseconds, success_count) = match operation.as_str() {
        "find" => {
            let is_found = |class: &&Class| Class::find(class.name()).ok() == Some(**class);
            measure(|| classes.iter().filter(is_found).count())
        }
        "first-call" => measure(call_all),
        "method-change" => {
            call_all();
            let change_method = |&index: &usize| {
                let method = get_index::add_primary([classes[index]], |_, _| usize::MAX - 1);
                let guard = method.expect("the class is a `Root`").scoped();
                let changed = get_index(&instances[index]);
                drop(guard);
                changed == usize::MAX - 1 && get_index(&instances[index]) == index
            };
            measure(|| (0..class_count).filter(change_method).count())
        }
        "first-insertion" => {
            let (nanoseconds, pool) = measure(|| Pool::<Root>::from_iter(instances));
            (nanoseconds, pool.len())
        }
        "migrate" => {
            let mut pool = Pool::<Root>::from_iter(instances);
            Class::of::<Root>()
                .redefine()
                .slot("added", 1_usize)
                .commit()?;
            let (nanoseconds, outcome) = measure(|| pool.migrate());
            outcome?;
            let values = pool
                .values()
                .map(|instance| instance.slot::<usize>("added"));
            (nanoseconds, values.sum::<Result<usize, _>>()?)
        }
        _ => return Err(format!("no operation is named {operation}").into()),
    };
    let per_operation = nanoseconds as f64 / class_count as f64;
    println!(
        "{operation}\t{per_operation}\t{}",
        success_count / class_count
    );
    assert_eq!(success_count, class_count);
    Ok(())
}
