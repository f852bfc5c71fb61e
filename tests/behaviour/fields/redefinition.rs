//! Field syntax when the class is redefined before or during a method.

use std::sync::atomic::{AtomicI64, Ordering};

use fixed_class::prelude::*;
use fixed_class::{Error, Old};

macro_rules! define_timer {
    ($name:ident) => {
        #[class]
        pub struct $name {
            pub duration: i64,
            #[slot(default)]
            pub laps: Vec<i64>,
        }
    };
}

fn convert_to_seconds(old: &Old<'_>) -> Result<i64, Error> {
    assert!(old.slot::<Vec<i64>>("laps")?.len() < 100);
    Ok(old.slot::<i64>("duration")? * 60)
}

fn commit_conversion(class: Class) {
    class
        .redefine()
        .migrate("duration", convert_to_seconds)
        .commit()
        .unwrap();
}

#[test]
fn method_migrates_the_instance_on_entry() {
    define_timer!(Timer);
    #[fields]
    fn add_lap(timer: &mut Timer) {
        timer.laps.push(timer.duration);
    }
    #[fields]
    fn format_duration(timer: &mut Timer) -> String {
        format!("{}", timer.duration)
    }
    #[fields]
    fn get_duration(timer: &Timer) -> i64 {
        timer.duration
    }
    let [mut first, mut second, third] = [1, 2, 3].map(Timer::new);
    commit_conversion(Class::of::<Timer>());
    add_lap(&mut first);
    assert_eq!(
        (
            first.laps()[0],
            &*format_duration(&mut second),
            get_duration(&third)
        ),
        (60, "120", 180)
    );
}

#[test]
fn migration_reads_the_value_from_before_the_method() {
    define_timer!(Timer);
    #[fields]
    fn reset(timer: &mut Timer) {
        timer.duration = 0;
    }
    let mut timer = Timer::new(2);
    let redefinition = Class::of::<Timer>().redefine().slot("seconds", 0_i64);
    redefinition
        .migrate("seconds", convert_to_seconds)
        .commit()
        .unwrap();
    reset(&mut timer);
    assert_eq!(
        (timer.duration(), timer.slot::<i64>("seconds").unwrap()),
        (&0, &120)
    );
}

#[test]
fn no_migration_runs_while_a_slot_is_borrowed_mutably() {
    define_timer!(Timer);
    #[fields]
    fn run(timer: &mut Timer) {
        let class = timer.class();
        let laps = &mut timer.laps;
        laps.resize(100, 0);
        commit_conversion(class);
        timer.duration += 1;
        laps.clear();
        laps.push(timer.duration);
    }
    let mut timer = Timer::new(1);
    run(&mut timer);
    assert_eq!((timer.duration(), &timer.laps()[..]), (&120, &[2][..]));
}

#[test]
fn write_after_migration_within_the_method_is_kept() {
    define_timer!(Timer);
    #[fields]
    fn run(timer: &mut Timer) {
        timer.duration += 1;
        commit_conversion(Class::of::<Timer>());
        timer.duration += 1;
        assert_eq!(timer.duration(), &180);
        for _ in 0..2 {
            timer.duration += 1;
        }
    }
    let mut timer = Timer::new(1);
    run(&mut timer);
    assert_eq!(timer.duration(), &182);
}

#[test]
fn write_that_leaves_a_loop_finds_the_migrated_value() {
    define_timer!(Timer);
    #[fields]
    fn run(timer: &mut Timer) {
        let alias = &*timer;
        for attempt in 0.. {
            commit_conversion(Class::of::<Timer>());
            if *alias.duration() > 100 {
                timer.duration = attempt;
                break;
            }
        }
    }
    let mut timer = Timer::new(1);
    run(&mut timer);
    assert_eq!(timer.duration(), &1);
}

#[test]
fn reassigned_parameter_is_migrated() {
    define_timer!(Timer);
    #[fields]
    fn sum_durations<'a>(mut timer: &'a mut Timer, other: &'a mut Timer) -> i64 {
        let first = timer.duration;
        timer = other;
        first + timer.duration
    }
    let [mut first, mut second] = [1, 2].map(Timer::new);
    commit_conversion(Class::of::<Timer>());
    assert_eq!(sum_durations(&mut first, &mut second), 180);
}

#[test]
fn removed_slot_panics_only_when_it_is_used() {
    define_timer!(Timer);
    #[fields]
    fn run(timer: &mut Timer, adds_lap: bool) {
        timer.duration += 1;
        if adds_lap {
            timer.laps.push(0);
        }
    }
    let mut timer = Timer::new(1);
    Class::of::<Timer>()
        .redefine()
        .remove("laps")
        .commit()
        .unwrap();
    run(&mut timer, false);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&mut timer, true)));
    let message = result.unwrap_err().downcast::<String>().unwrap();
    assert!(
        message.starts_with("slot `laps` of class `Timer` was removed"),
        "{message}"
    );
    assert_eq!(timer.duration(), &3);
}

#[test]
#[should_panic(expected = "cannot migrate slot `duration`")]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn failed_migration_panics_on_entry() {
    define_timer!(Timer);
    #[fields]
    fn get_duration(timer: &mut Timer) -> i64 {
        timer.duration
    }
    let mut timer = make!(Timer {
        duration: 1,
        laps: vec![0; 100]
    });
    commit_conversion(Class::of::<Timer>());
    get_duration(&mut timer);
}

#[test]
fn drop_reads_a_removed_slot() {
    static TOTAL: AtomicI64 = AtomicI64::new(0);
    #[class]
    struct Resource {
        #[slot(default = 10)]
        pub handle: i64,
    }
    #[fields]
    impl Drop for Resource {
        fn drop(&mut self) {
            TOTAL.fetch_add(self.handle, Ordering::Relaxed);
        }
    }
    let (class, old) = (Class::of::<Resource>(), make!(Resource { handle: 1 }));
    class.redefine().remove("handle").commit().unwrap();
    drop((old, class.make().unwrap()));
    assert_eq!(TOTAL.load(Ordering::Relaxed), 11);
}

#[test]
fn destructuring_assignment_migrates_both_parameters() {
    define_timer!(Timer);
    #[fields]
    fn reset_second<'a>(mut timer: &'a mut Timer, mut other: &'a mut Timer) {
        (timer, other) = (other, timer);
        timer.duration = other.laps().len() as i64 + 5;
    }
    let [mut first, mut second] = [1, 2].map(Timer::new);
    commit_conversion(Class::of::<Timer>());
    reset_second(&mut first, &mut second);
    assert_eq!((first.duration(), second.duration()), (&60, &5));
}

#[test]
fn write_before_a_macro_that_returns_finds_the_migrated_value() {
    define_timer!(Timer);
    macro_rules! leave {
        () => {
            return
        };
    }
    #[fields]
    fn run(timer: &mut Timer) {
        let alias = &*r#timer;
        loop {
            commit_conversion(Class::of::<Timer>());
            if *alias.duration() > 100 {
                timer.duration = 5;
                leave!();
            }
        }
    }
    let mut timer = Timer::new(1);
    run(&mut timer);
    assert_eq!(timer.duration(), &5);
}

#[test]
fn interior_write_through_shared_parameter_reaches_the_migrated_value() {
    #[class]
    struct Statistics {
        pub hit_count: AtomicI64,
    }
    #[fields]
    fn count_hits(statistics: &Statistics, on_hit: impl Fn()) {
        for _ in 0..3 {
            statistics.hit_count.fetch_add(1, Ordering::Relaxed);
            on_hit();
        }
    }
    let statistics = Statistics::new(AtomicI64::new(0));
    let copy_count = |old: &Old<'_>| {
        Ok(AtomicI64::new(
            old.slot::<AtomicI64>("hit_count")?.load(Ordering::Relaxed),
        ))
    };
    count_hits(&statistics, || {
        statistics
            .class()
            .redefine()
            .migrate("hit_count", copy_count)
            .commit()
            .unwrap();
        statistics.hit_count();
    });
    assert_eq!(statistics.hit_count().load(Ordering::Relaxed), 3);
}
