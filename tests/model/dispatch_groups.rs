//! The second level of multiple dispatch, whose groups and keys change under its readers.

use loom::thread;

use crate::class::LayoutId;
use crate::dispatch_table::{ENTER, chain_of, read, set};
use crate::source::group_table::{GroupTable, GroupWriter};
use crate::source::table::{LayoutKey, TableWriter};

const LAYOUT_ID: LayoutId = LayoutId(9);

fn create_key(group_id: u32) -> LayoutKey {
    LayoutKey::new([group_id, 0, 0, 0])
}

/// Runs `change` beside a call for `LAYOUT_ID`, which starts in group 1 with method 10. The call must
/// get that method or miss.
fn check_call_during(change: fn(&mut GroupWriter, &mut TableWriter)) {
    loom::model(move || {
        let shared = &*Box::leak(Box::new(GroupTable::new()));
        let mut groups = GroupWriter::new(shared);
        // SAFETY: the model never calls the code pointers, and the table has one writer.
        let mut table = unsafe { TableWriter::new(&shared.table, ENTER, 2) };
        groups.insert_layout(0, LAYOUT_ID, 1);
        set(&mut table, create_key(1), 10);
        assert_eq!(
            shared.read_entry::<false, _>(&[LAYOUT_ID], chain_of),
            Some(10)
        );
        let writer = thread::spawn(move || change(&mut groups, &mut table));
        read(move || {
            let method = shared.read_entry::<false, _>(&[LAYOUT_ID], chain_of);
            assert!(matches!(method, None | Some(10)), "{method:?}");
        });
        writer.join().unwrap();
        assert_eq!(shared.read_entry::<false, _>(&[LAYOUT_ID], chain_of), None);
    });
}

#[test]
fn call_discards_entry_reused_for_another_key() {
    check_call_during(|groups, table| {
        // SAFETY: the reader goes through `read_entry`, which validates the version.
        unsafe { table.clear_keys() };
        groups.increment_version();
        // Key 5 has the index of key 1 in a table of four entries.
        set(table, create_key(5), 50);
    });
}

#[test]
fn call_discards_later_method_of_its_former_group() {
    check_call_during(|groups, table| {
        groups.remove_layout(0, LAYOUT_ID);
        set(table, create_key(1), 11);
    });
}
