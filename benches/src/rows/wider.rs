//! The same operations on other owners, classes and sizes. Each keeps its operation's target.

use crate::baselines::{self, dispatch};
use crate::generated::compile;
use crate::ours::{calls, changes, instances, owners, scale, variants};
use crate::peer::Peer::{Crates, Dev, Glib, OpenMethod, Sbcl};
use crate::row::Role::{Baseline, Ours};
use crate::row::Row;
use crate::row::Source::{Generated, Peer};
use crate::target::Target::{CompareWith, Ratio};
use crate::workload::{MANY, OBJECTS};

const MILLION: usize = 1_000_000;

pub fn list_rows() -> Vec<Row> {
    let groups = [
        list_owner_rows(),
        list_class_rows(),
        list_size_rows(),
        list_thread_rows(),
        list_dev_rows(),
    ];
    groups.into_iter().flatten().collect()
}

#[rustfmt::skip]
fn list_owner_rows() -> Vec<Row> {
    vec![
        Row::new("write-key", "Write by `SlotKey`, 8 shuffled", Ratio(0.25, &["SBCL"]))
            .with_baseline("`Box` field", baselines::instances::write::<OBJECTS>)
            .with_peer("SBCL", Sbcl, "write-key-mixed")
            .with_ours("key", instances::write_by_key),
        Row::new("write-name", "Write by run-time `&str`, 8 shuffled", Ratio(0.5, &["`FxHashMap`", "SBCL", "bevy"]))
            .with_baseline("`FxHashMap`", baselines::instances::write_by_name)
            .with_peer("SBCL", Sbcl, "write-name-mixed")
            .with_peer("bevy", Crates, "write-name-mixed")
            .with_ours("name", instances::write_by_name),
        Row::new("read-in-place", "Unfixed read, in a `Pool` or `Inline`", Ratio(1.5, &["`Vec` element"]))
            .with_baseline("`Vec` element", baselines::owners::read_in_vector)
            .with_ours("`Inline`", owners::read_inline)
            .with_ours("`Pool`", owners::read_pool),
        Row::new("write-in-place", "Unfixed write, in a `Pool` or `Inline`", Ratio(1.5, &["`Vec` element"]))
            .with_baseline("`Vec` element", baselines::owners::write_in_vector)
            .with_ours("`Inline`", owners::write_inline)
            .with_ours("`Pool`", owners::write_pool),
        Row::new("pool-key", "Unfixed read, by a `Pool`'s key", Ratio(1.5, &["`DenseSlotMap`"]))
            .with_baseline("`DenseSlotMap`", baselines::owners::read_by_slotmap_key)
            .with_ours("`Pool`", owners::read_by_pool_key),
        Row::new("read-shared", "Lock a `Shared`, and read", Ratio(1.5, &["`Arc<RwLock<_>>`"]))
            .with_baseline("`Arc<RwLock<_>>`", baselines::owners::read_shared)
            .with_ours("`Shared`", owners::read_shared),
        Row::new("write-shared", "Lock a `Shared`, and write", Ratio(1.5, &["`Arc<RwLock<_>>`"]))
            .with_baseline("`Arc<RwLock<_>>`", baselines::owners::write_shared)
            .with_ours("`Shared`", owners::write_shared),
    ]
}

#[rustfmt::skip]
fn list_class_rows() -> Vec<Row> {
    vec![
        Row::new("read-variants", "Unfixed read, by kind of class", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", baselines::instances::read::<OBJECTS>)
            .with_ours("generic", variants::generic::read)
            .with_ours("run-time", variants::run_time::read)
            .with_ours("redefined", variants::redefined::read)
            .with_ours("migrated", variants::migrated::read)
            .with_ours("migrated in place", variants::converted::read),
        Row::new("write-variants", "Unfixed write, by kind of class", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", baselines::instances::write::<OBJECTS>)
            .with_ours("generic", variants::generic::write)
            .with_ours("run-time", variants::run_time::write)
            .with_ours("redefined", variants::redefined::write),
        Row::new("key-variants", "By `SlotKey`, by kind of slot", Ratio(0.25, &["SBCL"]))
            .with_peer("SBCL", Sbcl, "key-one")
            .with_ours("run-time", variants::key_run_time)
            .with_ours("added", variants::key_added)
            .with_ours("added and migrated", variants::key_migrated),
        Row::new("dispatch-variants", "Single dispatch, by kind of class", Ratio(1.05, &["`dyn`"]))
            .with_target(Ratio(1.0, &["OpenMethod"]))
            .with_baseline("`dyn`", dispatch::one_class)
            .with_peer("OpenMethod", OpenMethod, "dispatch-one")
            .with_ours("generic", variants::call_generic)
            .with_ours("run-time", variants::call_run_time)
            .with_ours("redefined", variants::call_redefined)
            .with_ours("migrated", variants::call_migrated)
            .with_ours("68 deep", scale::call_deep)
            .with_ours("64 parents", scale::call_many_parents),
        Row::new("subclass-variants", "Subclass test, in large hierarchies", Ratio(0.15, &["glib"]))
            .with_peer("glib", Glib, "subclass-test")
            .with_ours("68 deep", scale::test_deep)
            .with_ours("64 parents", scale::test_many_parents),
    ]
}

#[rustfmt::skip]
fn list_size_rows() -> Vec<Row> {
    vec![
        Row::new("read-300", "Unfixed read, 300 slots", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", baselines::instances::read_wide)
            .with_ours("accessor", scale::read_wide),
        Row::new("key-300", "By `SlotKey`, 300 slots", Ratio(0.25, &["SBCL, 3 slots"]))
            .with_baseline("`Box` field", baselines::instances::read_wide)
            .with_peer("SBCL, 3 slots", Sbcl, "key-one")
            .with_ours("key", scale::key_wide),
        Row::new("name-300", "By run-time `&str`, 300 slots", Ratio(0.5, &["`FxHashMap`"]))
            .with_baseline("`FxHashMap`", baselines::instances::string_map_wide)
            .with_ours("name", scale::name_wide),
        Row::new("dispatch-flat", "Single dispatch, 8 methods shuffled, by number of classes", Ratio(1.05, &["`dyn`"]))
            .with_baseline("`dyn`", dispatch::eight_classes::<MANY>)
            .with_ours("10", scale::call_among::<10>)
            .with_ours("100", scale::call_among::<100>)
            .with_ours("1,000", scale::call_among::<1000>),
        Row::new("read-fixed-million", "Fixed read, 1,000,000 objects", Ratio(1.05, &["same-size `Box`"]))
            .with_large_inputs()
            .with_baseline("same-size `Box`", baselines::instances::read_padded::<MILLION>)
            .with_ours("accessor", instances::read_fixed::<MILLION>),
        Row::new("read-million", "Unfixed read, 1,000,000 objects", Ratio(1.5, &["`Box` field"]))
            .with_large_inputs()
            .with_baseline("`Box` field", baselines::instances::read::<MILLION>)
            .with_ours("unfixed", instances::read_settled::<MILLION>)
            .with_ours("displaced", instances::read_displaced::<MILLION>),
        Row::new("write-fixed-million", "Fixed write, 1,000,000 objects", Ratio(1.05, &["same-size `Box`"]))
            .with_large_inputs()
            .with_baseline("same-size `Box`", baselines::instances::write_padded::<MILLION>)
            .with_ours("accessor", instances::write_fixed::<MILLION>),
        Row::new("write-million", "Unfixed write, 1,000,000 objects", Ratio(1.5, &["`Box` field"]))
            .with_large_inputs()
            .with_baseline("`Box` field", baselines::instances::write::<MILLION>)
            .with_ours("unfixed", instances::write_settled::<MILLION>)
            .with_ours("displaced", instances::write_displaced::<MILLION>),
        Row::new("dispatch-million", "Single dispatch, 8 shuffled, 1,000,000 objects", Ratio(1.05, &["`dyn`"]))
            .with_large_inputs()
            .with_baseline("`dyn`", dispatch::eight_classes::<MILLION>)
            .with_ours("call", calls::eight_classes::<MILLION>),
        Row::new("pool-call-all-million", "`call_all` on a `Pool` of 8 classes, 1,000,000 objects", Ratio(0.3, &["sorted `dyn`"]))
            .with_large_inputs()
            .with_baseline("sorted `dyn`", dispatch::sorted_by_class::<MILLION>)
            .with_ours("`call_all`", calls::pool_call_all::<MILLION>),
        Row::new("hot-cold", "Read 3 slots of each 480-byte instance, 256 MB in a `Pool`", CompareWith(&["as declared"]))
            .with_large_inputs()
            .with_ours("as declared", scale::as_declared::<false>)
            .with_ours("hot and cold", scale::hot_and_cold::<false>),
        Row::new("hot-cold-keys", "The same, by keys in a shuffled order", CompareWith(&["as declared"]))
            .with_large_inputs()
            .with_ours("as declared", scale::as_declared::<true>)
            .with_ours("hot and cold", scale::hot_and_cold::<true>),
        Row::new("redefine-million", "Redefine a class that has 1,000,000 instances", Ratio(0.1, &["SBCL, 1,024 instances"]))
            .with_large_inputs()
            .with_peer("SBCL, 1,024 instances", Sbcl, "redefine")
            .with_ours("commit", changes::redefine::<MILLION>),
        Row::new("redefine-often", "Redefine and migrate lazily, each time of many", Ratio(1.5, &["1,000 times"]))
            .with_large_inputs()
            .with_ours("1,000 times", changes::redefinitions::<1000>)
            .with_ours("10,000 times", changes::redefinitions::<10_000>),
        Row::new("compile-linear", "Compile one class among many (dev, CPU)", Ratio(1.15, &["among 100"]))
            .with_case(Ours, "among 100", Generated(compile::each_of::<100>))
            .with_case(Ours, "among 400", Generated(compile::each_of::<400>)),
    ]
}

#[rustfmt::skip]
fn list_thread_rows() -> Vec<Row> {
    vec![
        Row::new("threads-read", "Unfixed read, two threads", Ratio(1.5, &["`Box` field"]))
            .with_baseline("`Box` field", baselines::instances::read_on_two_threads)
            .with_ours("displaced", scale::read_on_two_threads),
        Row::new("threads-key", "By `SlotKey`, two threads", CompareWith(&["`Box` field"]))
            .with_baseline("`Box` field", baselines::instances::read_on_two_threads)
            .with_ours("key", scale::key_on_two_threads),
        Row::new("threads-dispatch", "Single dispatch, two threads", Ratio(1.05, &["`dyn`"]))
            .with_baseline("`dyn`", dispatch::on_two_threads)
            .with_ours("compiled", scale::call_on_two_threads),
        Row::new("threads-closure", "Single dispatch to a closure, two threads", Ratio(2.0, &["`dyn`"]))
            .with_baseline("`dyn`", dispatch::on_two_threads)
            .with_ours("closure", scale::closure_on_two_threads),
        Row::new("threads-create", "Create and drop an `Obj`, two threads", Ratio(1.15, &["`Box`"]))
            .with_baseline("`Box`", baselines::instances::create_on_two_threads)
            .with_ours("`new`", scale::create_on_two_threads),
    ]
}

/// The cases are those of other rows, in a dev build of this program.
#[rustfmt::skip]
fn list_dev_rows() -> Vec<Row> {
    let create_row = |name, title, baseline_path| Row::new(name, title, CompareWith(&["plain"])).with_case(Baseline, "plain", Peer(Dev, baseline_path));
    vec![
        create_row("dev-read", "Read (dev profile)", "read-fixed/`Box` field")
            .with_case(Ours, "fixed", Peer(Dev, "read-fixed/accessor"))
            .with_case(Ours, "unfixed", Peer(Dev, "read-unfixed/in place"))
            .with_case(Ours, "displaced", Peer(Dev, "read-unfixed/displaced"))
            .with_case(Ours, "key", Peer(Dev, "key-mixed/key")),
        create_row("dev-name", "By run-time `&str`, 32 slots (dev profile)", "name-32/`FxHashMap`")
            .with_case(Ours, "name", Peer(Dev, "name-32/name")),
        create_row("dev-dispatch", "Single dispatch, 8 shuffled (dev profile)", "dispatch-mixed/`dyn`")
            .with_case(Ours, "call", Peer(Dev, "dispatch-mixed/call")),
        create_row("dev-create", "Create and drop an `Obj` (dev profile)", "create-obj/`Box`")
            .with_case(Ours, "`new`", Peer(Dev, "create-obj/`new`")),
    ]
}
