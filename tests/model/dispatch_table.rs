//! A generic function's table, which calls read with no lock while it is filled, grown and reset.

use std::ptr;
use std::rc::Rc;

use loom::cell::Cell;
use loom::thread::{self, JoinHandle};

use crate::source::table::{Entry, LayoutKey, Table, TableWriter};
use crate::sync::{AtomicBool, Ordering};

/// Stands for the code that works out an entry's effective method.
pub const ENTER: *const () = ptr::without_provenance(usize::MAX);

fn key(layout: u32) -> LayoutKey {
    LayoutKey::new([layout, 0, 0, 0])
}

/// Enters a method whose code is its number, and whose chain holds that number. Loom checks that
/// whoever reads the chain has seen it written.
pub fn set(writer: &mut TableWriter, key: LayoutKey, method: usize) {
    let chain = Box::leak(Box::new(Cell::new(0_usize)));
    chain.set(method);
    let target = ptr::from_ref(chain).cast();
    // SAFETY: the model compares the code pointer, and never calls it.
    unsafe { writer.set(key, ptr::without_provenance(method), target) };
}

pub fn chain_of(entry: &Entry) -> Option<usize> {
    // SAFETY: a target is null, or a cell that `set` leaked.
    unsafe { entry.target().cast::<Cell<usize>>().as_ref() }.map(Cell::get)
}

/// The method that a call runs, unless it misses.
fn call(table: &Table, key: LayoutKey) -> Option<usize> {
    let entry = Some(table.get_first_entry(key)).filter(|entry| entry.has::<true>(key))?;
    match entry.code() {
        code if code == ENTER => chain_of(entry),
        code => Some(code.addr()),
    }
}

/// A table in which each of `layouts` has the method of its number.
fn filled(layouts: &[u32]) -> (&'static Table, TableWriter) {
    let table = Box::leak(Box::new(Table::new()));
    // SAFETY: the model never calls the code pointers, and the table has one writer.
    let mut writer = unsafe { TableWriter::new(table, ENTER, 8) };
    assert_eq!(call(table, key(1)), None);
    for &layout in layouts {
        set(&mut writer, key(layout), layout as usize);
    }
    (table, writer)
}

/// Runs `check` beside a writer. On the main thread, loom would only try it before the writer.
pub fn read(check: impl FnOnce() + 'static) {
    thread::spawn(check).join().unwrap();
}

/// Runs `change` on another thread. The function returned tells whether it has finished.
fn announced(change: impl FnOnce() + 'static) -> (JoinHandle<()>, impl Fn() -> bool) {
    let done = Rc::new(AtomicBool::new(false));
    let announce = Rc::clone(&done);
    let writer = thread::spawn(move || {
        change();
        announce.store(true, Ordering::Release);
    });
    (writer, move || done.load(Ordering::Acquire))
}

#[test]
fn a_call_during_growth_gets_its_own_method_or_misses() {
    // 5 collides with 1 in a table of four entries.
    for start in [&[][..], &[1]] {
        for layout in [1, 5] {
            loom::model(move || {
                let (table, mut writer) = filled(start);
                let writer = thread::spawn(move || set(&mut writer, key(5), 5));
                read(move || {
                    let method = call(table, key(layout));
                    assert!(method.is_none_or(|method| method == layout as usize));
                });
                writer.join().unwrap();
                let first = start.first().map(|_| 1);
                assert_eq!([1, 5].map(|it| call(table, key(it))), [first, Some(5)]);
            });
        }
    }
}

#[test]
fn a_chain_is_complete_before_a_call_can_reach_it() {
    loom::model(|| {
        let (table, mut writer) = filled(&[1]);
        let writer = thread::spawn(move || {
            writer.reset(key(1));
            set(&mut writer, key(1), 2);
        });
        read(move || {
            let chain = chain_of(table.find(key(1)).unwrap());
            assert!(matches!(chain, None | Some(1 | 2)));
        });
        writer.join().unwrap();
    });
}

#[test]
fn a_key_of_four_layouts_is_never_seen_in_part() {
    loom::model(|| {
        let (table, mut writer) = filled(&[2]);
        let mut wide = (1..).map(|last| LayoutKey::new([1, 0, 3, last]));
        let wide =
            wide.find(|&wide| ptr::eq(table.get_first_entry(wide), table.get_first_entry(key(1))));
        let wide = wide.unwrap();
        let writer = thread::spawn(move || set(&mut writer, wide, 7));
        read(move || {
            // This key has the same first half, and the same place.
            assert!(table.find(key(1)).is_none());
            assert!(call(table, wide).is_none_or(|method| method == 7));
        });
        writer.join().unwrap();
    });
}

#[test]
fn no_call_runs_a_removed_method_though_it_is_bound_to_an_outgrown_table() {
    loom::model(|| {
        let (table, mut writer) = filled(&[1]);
        let bound = table.find(key(1)).unwrap();
        let (writer, is_done) = announced(move || {
            set(&mut writer, key(5), 5);
            writer.reset(key(1));
        });
        read(move || {
            if is_done() {
                assert_eq!((call(table, key(1)), chain_of(bound)), (None, None));
            }
        });
        writer.join().unwrap();
    });
}
