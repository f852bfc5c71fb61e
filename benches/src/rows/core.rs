//! The basic operations.

use crate::baselines::{self, dispatch, instances};
use crate::generated::{compile, start_up};
use crate::ours::{self, calls, changes, direct_calls, owners, slot_loop, variants};
use crate::peer::Peer::{Crates, Glib, OpenMethod, Python, Sbcl};
use crate::row::Role::{Baseline, Ours, Peer};
use crate::row::Source::{Bytes, Generated};
use crate::row::{Row, Unit};
use crate::target::Target::{Margin, Maximum, Ratio};
use crate::workload::{MANY, OBJECTS};

const MILLISECOND: f64 = 1e6;

pub fn list_rows() -> Vec<Row> {
    let groups = [
        list_slot_rows(),
        list_call_rows(),
        list_creation_rows(),
        list_change_rows(),
        list_build_rows(),
    ];
    groups.into_iter().flatten().collect()
}

#[rustfmt::skip]
fn list_slot_rows() -> Vec<Row> {
    vec![
        Row::new("read-fixed", "Fixed read", Ratio(1.05, &["same-size `Box`"]))
            .with_baseline("`Box` field", instances::read::<OBJECTS>)
            .with_baseline("same-size `Box`", instances::read_padded::<OBJECTS>)
            .with_peer("SBCL raw vector", Sbcl, "read-raw")
            .with_peer("SBCL accessor", Sbcl, "read-accessor")
            .with_ours("accessor", ours::instances::read_fixed::<OBJECTS>)
            .with_headline("accessor", "Read a fixed slot"),
        Row::new("write-fixed", "Fixed write", Ratio(1.05, &["same-size `Box`"]))
            .with_baseline("`Box` field", instances::write::<OBJECTS>)
            .with_baseline("same-size `Box`", instances::write_padded::<OBJECTS>)
            .with_peer("SBCL raw vector", Sbcl, "write-raw")
            .with_peer("SBCL accessor", Sbcl, "write-accessor")
            .with_ours("accessor", ours::instances::write_fixed::<OBJECTS>),
        Row::new("read-unfixed", "Unfixed read, 8 subclasses", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", instances::read::<OBJECTS>)
            .with_peer("SBCL", Sbcl, "read-accessor-mixed")
            .with_ours("in place", ours::instances::read_settled::<OBJECTS>)
            .with_ours("displaced", ours::instances::read_displaced::<OBJECTS>)
            .with_headline("in place", "Read an unfixed slot"),
        Row::new("write-unfixed", "Unfixed write, 8 subclasses", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", instances::write::<OBJECTS>)
            .with_peer("SBCL", Sbcl, "write-accessor-mixed")
            .with_ours("in place", ours::instances::write_settled::<OBJECTS>)
            .with_ours("displaced", ours::instances::write_displaced::<OBJECTS>)
            .with_headline("in place", "Write an unfixed slot"),
        Row::new("write-migrated", "Unfixed write, on a migrated instance", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", instances::write::<OBJECTS>)
            .with_ours("in place", variants::converted::write)
            .with_ours("displaced", variants::migrated::write)
            .with_headline("displaced", "Write a displaced slot of a migrated instance"),
        Row::new("slot-loop", "An iteration of a loop in a method, over 3 unfixed slots", Ratio(1.05, &["struct fields"]))
            .with_baseline("struct fields", instances::loop_over_fields)
            .with_ours("field syntax", slot_loop::loop_over_fields)
            .with_ours("`slots_mut()`", slot_loop::loop_over_view)
            .with_ours("accessors", slot_loop::loop_over_accessors)
            .with_headline("field syntax", "Loop over unfixed slots in a method"),
        Row::new("key-one", "By `SlotKey`, 1 class", Ratio(0.25, &["SBCL"]))
            .with_baseline("`Box` field", instances::read::<OBJECTS>)
            .with_peer("SBCL", Sbcl, "key-one")
            .with_peer("bevy", Crates, "key-one")
            .with_ours("key", ours::instances::key_one),
        Row::new("key-mixed", "By `SlotKey`, 8 shuffled", Ratio(0.25, &["SBCL"]))
            .with_baseline("`Box` field", instances::read::<OBJECTS>)
            .with_peer("SBCL", Sbcl, "key-mixed")
            .with_peer("bevy", Crates, "key-mixed")
            .with_ours("key", ours::instances::key_mixed),
        Row::new("name-4", "By run-time `&str`, 4 slots", Ratio(0.5, &["`FxHashMap`", "SBCL", "bevy"]))
            .with_baseline("`FxHashMap`", instances::string_map::<4>)
            .with_peer("SBCL", Sbcl, "name-4")
            .with_peer("bevy", Crates, "name-4")
            .with_ours("name", ours::instances::by_name::<4>),
        Row::new("name-32", "By run-time `&str`, 32 slots", Ratio(0.5, &["`FxHashMap`", "SBCL", "bevy"]))
            .with_baseline("`FxHashMap`", instances::string_map::<32>)
            .with_peer("SBCL", Sbcl, "name-32")
            .with_peer("bevy", Crates, "name-32")
            .with_ours("name", ours::instances::by_name::<32>)
            .with_headline("name", "Read a slot by name"),
        Row::new("subclass-test", "Subclass test", Ratio(0.15, &["glib"]))
            .with_baseline("`Any`, exact type", instances::exact_type)
            .with_peer("glib", Glib, "subclass-test")
            .with_peer("SBCL", Sbcl, "subclass-test")
            .with_ours("`is`", ours::instances::subclass_test),
    ]
}

#[rustfmt::skip]
fn list_call_rows() -> Vec<Row> {
    vec![
        Row::new("dispatch-direct", "A call that has only one possible method", Ratio(0.4, &["`dyn`"]))
            .with_baseline("`dyn`", dispatch::one_class)
            .with_ours("never overridden", direct_calls::call_never_overridden)
            .with_ours("accessor wrapper", direct_calls::call_accessor_wrapper)
            .with_ours("`final` class", direct_calls::call_on_final_class)
            .with_headline("never overridden", "Call a function that is never overridden"),
        Row::new("dispatch-one", "Single dispatch, 1 class", Ratio(1.05, &["`dyn`"]))
            .with_target(Ratio(1.0, &["OpenMethod"]))
            .with_baseline("`dyn`", dispatch::one_class)
            .with_peer("OpenMethod", OpenMethod, "dispatch-one")
            .with_peer("SBCL", Sbcl, "dispatch-one")
            .with_ours("call", calls::one_class),
        Row::new("dispatch-mixed", "Single dispatch, 8 shuffled", Ratio(1.05, &["`dyn`"]))
            .with_target(Ratio(1.0, &["OpenMethod"]))
            .with_baseline("`dyn`", dispatch::eight_classes::<MANY>)
            .with_peer("OpenMethod", OpenMethod, "dispatch-mixed")
            .with_peer("SBCL", Sbcl, "dispatch-mixed")
            .with_ours("call", calls::eight_classes::<MANY>)
            .with_headline("call", "Single dispatch, 8 classes"),
        Row::new("dispatch-double", "Double dispatch, 8 x 8 shuffled", Ratio(1.05, &["visitor"]))
            .with_target(Ratio(1.0, &["OpenMethod"]))
            .with_baseline("visitor", dispatch::visitor::<MANY>)
            .with_peer("OpenMethod", OpenMethod, "dispatch-double")
            .with_peer("SBCL", Sbcl, "dispatch-double")
            .with_ours("call", calls::double::<MANY>)
            .with_headline("call", "Double dispatch, 8 x 8 classes"),
        Row::new("dispatch-sealed", "A sealed function, 8 shuffled", Ratio(1.2, &["`enum_dispatch`"]))
            .with_target(Ratio(1.2, &["boxed `enum_dispatch`"]))
            .with_baseline("`enum_dispatch`", baselines::enums::call_in_vector)
            .with_baseline("boxed `enum_dispatch`", baselines::enums::call_boxed)
            .with_ours("call", direct_calls::call_sealed),
        Row::new("dispatch-closure", "Single dispatch, to a closure added at run time", Ratio(2.0, &["`dyn`"]))
            .with_baseline("`dyn`", dispatch::one_class)
            .with_peer("SBCL", Sbcl, "dispatch-one")
            .with_ours("closure", variants::call_closure)
            .with_headline("closure", "Call a closure added at run time"),
        Row::new("combine-open", "Around, before, after and 2 primaries", Ratio(0.15, &["SBCL"]))
            .with_baseline("fused", dispatch::fused)
            .with_baseline("function pointers", dispatch::chained)
            .with_peer("SBCL", Sbcl, "combine-standard")
            .with_ours("call", calls::open::workload),
        Row::new("combine-sealed", "The same five methods, sealed", Ratio(1.1, &["fused"]))
            .with_baseline("fused", dispatch::fused)
            .with_ours("call", calls::closed::workload),
        Row::new("combine-sum", "`sum` of 3 methods", Ratio(1.1, &["function pointers"]))
            .with_baseline("function pointers", dispatch::sum_of_three)
            .with_peer("SBCL", Sbcl, "combine-sum")
            .with_ours("call", calls::sum_of_three),
        Row::new("pool-call-all", "`call_all` on a `Pool` of 8 classes", Ratio(0.3, &["sorted `dyn`"]))
            .with_baseline("sorted `dyn`", dispatch::sorted_by_class::<MANY>)
            .with_ours("`call_all`", calls::pool_call_all::<MANY>)
            .with_headline("`call_all`", "`call_all` on a `Pool`"),
        Row::new("pool-calls", "A call on each instance in a `Pool` of 8 classes", Ratio(1.15, &["sorted `dyn`"]))
            .with_baseline("sorted `dyn`", dispatch::sorted_by_class::<MANY>)
            .with_ours("call", calls::pool_calls::<MANY>),
    ]
}

#[rustfmt::skip]
fn list_creation_rows() -> Vec<Row> {
    vec![
        Row::new("create-obj", "Create and drop an `Obj`, 3 slots", Ratio(1.15, &["`Box`"]))
            .with_baseline("`Box`", instances::create)
            .with_peer("SBCL", Sbcl, "create")
            .with_peer("glib", Glib, "create")
            .with_ours("`new`", ours::instances::create)
            .with_ours("with defaults", ours::instances::create_with_defaults)
            .with_ours("`make!`", ours::instances::create_by_make)
            .with_ours("generic class", variants::create_generic)
            .with_headline("`new`", "Create and drop an `Obj`"),
        Row::new("create-dynamic", "Create and drop an `Obj` of a redefined or run-time class", Ratio(2.0, &["`Box`"]))
            .with_baseline("`Box`", instances::create)
            .with_ours("redefined", variants::create_redefined)
            .with_ours("run-time", variants::create_run_time)
            .with_headline("redefined", "The same, of a redefined class"),
        Row::new("create-shared-local", "Create and drop a `Shared` of a `local` class", Ratio(1.2, &["`Rc<RefCell<_>>`"]))
            .with_baseline("`Rc<RefCell<_>>`", baselines::owners::create_local)
            .with_ours("from `Inline`", owners::create_local_from_inline)
            .with_ours("from `Obj`", owners::create_local_from_obj)
            .with_headline("from `Inline`", "Create and drop a local `Shared`"),
        Row::new("create-shared", "Create and drop a thread-safe `Shared`", Ratio(1.2, &["`Arc<RwLock<_>>`"]))
            .with_baseline("`Arc<RwLock<_>>`", baselines::owners::create_shared)
            .with_ours("from `Inline`", owners::create_shared_from_inline)
            .with_ours("from `Obj`", owners::create_shared_from_obj),
        Row::new("create-pool", "Create and drop in a `Pool`", Ratio(1.5, &["`DenseSlotMap`"]))
            .with_baseline("`DenseSlotMap`", baselines::owners::create_in_slotmap)
            .with_ours("`Pool`", owners::create_in_pool),
        Row::new("create-inline", "Create and drop an `Inline`", Ratio(1.5, &["struct"]))
            .with_baseline("struct", baselines::owners::create_struct)
            .with_ours("`inline`", owners::create_inline)
            .with_ours("with defaults", owners::create_inline_with_defaults),
        Row::new("bytes", "Bytes, 3 word slots", Maximum(40.0))
            .with_unit(Unit::Bytes)
            .with_case(Baseline, "struct", Bytes(size_of::<instances::Point>))
            .with_peer("SBCL", Sbcl, "bytes")
            .with_peer("CPython", Python, "bytes")
            .with_case(Ours, "instance", Bytes(ours::instances::bytes)),
    ]
}

#[rustfmt::skip]
fn list_change_rows() -> Vec<Row> {
    vec![
        Row::new("change-method", "Add or remove a method, then call", Ratio(0.1, &["SBCL"]))
            .with_peer("SBCL", Sbcl, "change-method")
            .with_ours("closure", changes::change_method),
        Row::new("redefine", "Redefine a class", Ratio(0.1, &["SBCL"]))
            .with_peer("SBCL", Sbcl, "redefine")
            .with_ours("commit", changes::redefine::<OBJECTS>),
        Row::new("migrate", "Migrate an `Obj`", Ratio(1.5, &["re-box by hand"]))
            .with_baseline("re-box by hand", instances::rebox)
            .with_peer("SBCL", Sbcl, "migrate")
            .with_peer("bevy", Crates, "migrate")
            .with_ours("`Obj`", changes::migrate_obj),
        Row::new("migrate-pool", "Migrate an instance in a `Pool`", Ratio(1.5, &["copy to a new `Vec`"]))
            .with_baseline("copy to a new `Vec`", instances::convert_vector)
            .with_ours("`Pool`", changes::migrate_pool),
        Row::new("tracked", "Read a tracked binding, plus one field", Ratio(0.8, &["arc-swap `Cache`"]))
            .with_baseline("atomic pointer", instances::atomic_pointer)
            .with_peer("arc-swap `Cache`", Crates, "tracked")
            .with_peer("SBCL", Sbcl, "tracked")
            .with_ours("1 step", changes::tracked::<1>)
            .with_ours("5 steps", changes::tracked::<5>),
    ]
}

#[rustfmt::skip]
fn list_build_rows() -> Vec<Row> {
    vec![
        Row::new("start-up", "Start-up, 1,000 classes and 5,000 methods", Margin(MILLISECOND, &["static table"]))
            .with_case(Baseline, "static table", Generated(start_up::static_table))
            .with_case(Peer, "inventory", Generated(start_up::inventory))
            .with_case(Peer, "linkme", Generated(start_up::linkme))
            .with_case(Ours, "first call", Generated(start_up::classes)),
        Row::new("compile", "Compile 200 classes of 8 slots (dev, CPU)", Ratio(0.5, &["`derive(Reflect)`"]))
            .with_case(Baseline, "serde's derives", Generated(compile::serde))
            .with_case(Peer, "`derive(Reflect)`", Generated(compile::reflect))
            .with_case(Ours, "`#[class]`", Generated(compile::classes)),
    ]
}
