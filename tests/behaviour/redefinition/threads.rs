use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::*};
use std::thread;

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot};

use super::int;
use crate::concurrency::{TimeoutBarrier, run_with_readers};

#[class]
#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    #[fixed_index(0)]
    pub id: i64,
    pub owner: String,
    /// Each redefinition adds one.
    pub version: i64,
}

#[class(extends(Account))]
#[derive(Debug, Clone, PartialEq)]
pub struct Savings {
    pub rate: i64,
}

#[generic(combination = sum)]
pub fn fee(payer: &Object) -> i64;

#[method(fee)]
fn basic_fee(account: &Account) -> i64 {
    *account.id()
}

#[method(fee)]
fn savings_fee(savings: &Savings) -> i64 {
    10 * savings.rate()
}

const AUDIT_FEE: i64 = 1000;
const ROUNDS: i64 = 2000;

fn redefine(round: i64, mixin: Class) {
    let edit = Class::of::<Account>().redefine();
    let edit = edit.migrate("version", |old| Ok(old.slot::<i64>("version")? + 1));
    let edit = if round % 2 == 0 {
        let echo = NewSlot::<String>::new("echo").hot();
        edit.parents([mixin])
            .add(echo)
            .migrate("echo", |old| old.slot::<String>("owner").cloned())
    } else {
        edit.parents([]).remove("echo")
    };
    edit.commit().unwrap();
}

fn check(account: &Account, finished: &AtomicI64) {
    static VERSION: SlotKey<i64> = SlotKey::new("version");
    let least = finished.load(Acquire);
    let versions = [
        *account.version(),
        *VERSION.get(account).unwrap(),
        int(account, "version"),
    ];
    let most = finished.load(Acquire) + 1;
    assert!(
        versions.is_sorted() && least <= versions[0] && versions[2] <= most,
        "{versions:?} is not in order within {least}..={most}"
    );

    assert_eq!(account.owner(), &account.id().to_string());
    match account.slot::<String>("echo") {
        Ok(echo) => assert_eq!(echo, account.owner()),
        Err(error) => assert_eq!(error.kind(), ErrorKind::MissingSlot),
    }
    assert!(account.slot_values().all(|value| value.is_ok()));
    let rate = account
        .downcast_ref::<Savings>()
        .map(|savings| *savings.rate());
    assert_eq!(rate, (account.id() % 2 == 1).then_some(5));
    let audit = fee(account) - account.id() - 10 * rate.unwrap_or(0);
    assert!(audit == 0 || audit == AUDIT_FEE);
}

#[test]
fn readers_writers_and_callers_see_no_wrong_value_through_thousands_of_redefinitions() {
    let mixin = Class::define("Audited")
        .slot("audits", vec![1_u8])
        .commit()
        .unwrap();
    fee::add_primary([mixin], |_| AUDIT_FEE).unwrap();
    let make = |id: i64| match id % 2 {
        0 => Account::new(id, id.to_string(), 0),
        _ => Savings::new(id, id.to_string(), 0, 5).upcast(),
    };
    let (common, finished) = ([make(0), make(1)], AtomicI64::new(0));
    let readers = [make(2), make(3), make(5)].map(|mut own| {
        let (common, finished, mut call_count) = (&common, &finished, 0);
        move || {
            common
                .iter()
                .chain([&own])
                .for_each(|account| check(account, finished));
            let owner = own.owner().clone();
            own.set_owner(owner);
            call_count += 1;
            match call_count % 8 {
                0 => Obj::migrate(&mut own).unwrap(),
                1 => own = common[1].clone(),
                _ => {}
            }
        }
    });
    run_with_readers(readers, ROUNDS as usize, |round| {
        let round = round as i64;
        redefine(round, mixin);
        finished.store(round + 1, Release);
        assert_eq!(fee(&common[0]), (round + 1) % 2 * AUDIT_FEE);
    });
    assert_eq!(common.map(|account| *account.version()), [ROUNDS; 2]);
}

#[test]
fn threads_that_race_to_migrate_share_one_value_and_drop_the_other() {
    let class = Class::define("Raced").commit().unwrap();
    let (object, made, both) = (class.make().unwrap(), Arc::new(()), TimeoutBarrier::new(2));
    let original = Arc::downgrade(&made);
    let make = move || {
        both.wait();
        original.upgrade()
    };
    class.redefine().slot_with("value", make).commit().unwrap();
    let read = || object.slot::<Option<Arc<()>>>("value").unwrap();
    let [a, b] = thread::scope(|scope| {
        [scope.spawn(read), scope.spawn(read)].map(|reader| reader.join().unwrap())
    });
    assert!(std::ptr::eq(a, b));
    assert_eq!(Arc::strong_count(&made), 2);
}

#[test]
fn commits_from_several_threads_all_apply() {
    let class = Class::define("Contended")
        .slot("count", 0_i64)
        .commit()
        .unwrap();
    let object = class.make().unwrap();
    let add_one = || {
        class
            .redefine()
            .migrate("count", |old| Ok(old.slot::<i64>("count")? + 1))
            .commit()
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..250).for_each(|_| _ = add_one().unwrap()));
        }
    });
    assert_eq!(int(&object, "count"), 1000);
}
