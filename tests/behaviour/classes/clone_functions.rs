//! `#[class(clone = function)]`.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot, Pool};

use super::panic_message;

#[class]
pub struct Resource {
    handle: Mutex<u32>,
}

/// Neither its own slot nor the private one of its parent is `Clone`.
#[class(extends(Resource), clone = Self::reopen)]
pub struct Document {
    pub revision: Mutex<u32>,
}

impl Document {
    fn reopen(&self) -> Obj<Self> {
        let (handle, revision) = self.read_numbers();
        Self::new(Mutex::new(handle + 1), Mutex::new(revision))
    }

    fn read_numbers(&self) -> (u32, u32) {
        (
            *self.handle().lock().unwrap(),
            *self.revision().lock().unwrap(),
        )
    }
}

#[class(extends(Document))]
#[derive(Clone)]
pub struct Report {
    pub title: String,
}

#[class(extends(Document), clone = |_| Blank::new(Mutex::new(0), Mutex::new(0)))]
pub struct Blank {}

#[test]
fn every_owner_uses_the_clone_function() {
    let document = Document::new(Mutex::new(1), Mutex::new(7));
    assert_eq!(document.clone().read_numbers(), (2, 7));
    assert_eq!((*document).to_owned().read_numbers(), (2, 7));
    assert_eq!(document.read_numbers(), (1, 7));

    let inline = Document::inline(Mutex::new(3), Mutex::new(8));
    assert_eq!(inline.clone().read_numbers(), (4, 8));

    let mut pool = Pool::<Document>::new();
    let key = pool.insert(document);
    assert_eq!(pool.clone()[key].read_numbers(), (2, 7));
}

#[test]
fn base_class_owner_uses_the_function_of_the_run_time_class() {
    #[class(abstract)]
    #[derive(Clone)]
    struct Node {
        pub depth: u8,
    }

    #[class(extends(Node), clone = |this| Leaf::new(this.depth() + 1))]
    struct Leaf {}

    let clone = Leaf::new(1).upcast::<Node>().clone();
    assert_eq!((clone.is::<Leaf>(), clone.depth()), (true, &2));
}

#[test]
fn deriving_subclass_takes_its_inherited_slots_from_the_function() {
    let report = Report::new(Mutex::new(1), Mutex::new(7), "annual".to_owned());
    let clone = report.upcast::<Document>().clone();
    assert_eq!(clone.read_numbers(), (2, 7));
    assert_eq!(clone.downcast_ref::<Report>().unwrap().title(), "annual");
}

#[test]
fn subclass_function_replaces_the_inherited_one() {
    let blank = Blank::new(Mutex::new(1), Mutex::new(7));
    let clone = blank.upcast::<Document>().clone();
    assert_eq!((clone.is::<Blank>(), clone.read_numbers()), (true, (0, 0)));
}

#[test]
fn first_parent_supplies_a_shared_ancestor() {
    static ROOT_DROP_COUNT: AtomicU32 = AtomicU32::new(0);

    #[class]
    struct Root {
        pub origin: Mutex<char>,
    }

    impl Drop for Root {
        fn drop(&mut self) {
            ROOT_DROP_COUNT.fetch_add(1, Relaxed);
        }
    }

    #[class(extends(Root), clone = |this| Left::new(Mutex::new('l'), this.left() + 1))]
    struct Left {
        pub left: u8,
    }

    #[class(extends(Root), clone = |this| Right::new(Mutex::new('r'), this.right() + 2))]
    struct Right {
        pub right: u8,
    }

    #[class(extends(Left, Right))]
    #[derive(Clone)]
    struct Both {}

    let both = Both::new(Mutex::new('b'), 10, 20);
    let clone = both.clone();
    assert_eq!((clone.left(), clone.right()), (&11, &22));
    assert_eq!(*clone.origin().lock().unwrap(), 'l');
    // Only the `Root` that the function of `Right` created is discarded.
    assert_eq!(ROOT_DROP_COUNT.load(Relaxed), 1);
}

#[test]
fn init_and_drop_run_once_for_a_clone_of_the_exact_class() {
    #[class(clone = |this| Counted::new(this.count().clone()), init = |this| *this.count().lock().unwrap() += 1)]
    struct Counted {
        pub count: Arc<Mutex<i32>>,
    }

    impl Drop for Counted {
        fn drop(&mut self) {
            *self.count().lock().unwrap() -= 1;
        }
    }

    let count = Arc::new(Mutex::new(0));
    let original = Counted::new(count.clone());
    let clone = original.clone();
    assert_eq!(*count.lock().unwrap(), 2);
    drop((original, clone));
    assert_eq!((*count.lock().unwrap(), Arc::strong_count(&count)), (0, 1));
}

#[test]
fn slots_added_at_run_time_are_cloned_by_their_types() {
    #[class(clone = |this| Ticket::new(this.serial() + 1))]
    struct Ticket {
        pub serial: u32,
    }

    let (class, mut inline) = (Class::of::<Ticket>(), Ticket::inline(1));
    class.redefine().slot("seat", 0_u8).commit().unwrap();
    inline.set_slot("seat", 9_u8).unwrap();
    let clone = inline.clone();
    assert_eq!(
        (clone.serial(), clone.slot::<u8>("seat").unwrap()),
        (&2, &9)
    );
    let clone = Obj::from(clone).clone();
    assert_eq!(
        (clone.serial(), clone.slot::<u8>("seat").unwrap()),
        (&3, &9)
    );

    let lock = NewSlot::new("lock").default_with(|| Mutex::new(0));
    let error = class.redefine().add(lock).commit().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingTrait);
}

#[test]
fn run_time_subclass_inherits_the_function() {
    #[class(clone = |this| Voucher::new(this.serial() + 1))]
    struct Voucher {
        pub serial: u32,
    }

    let definition = Class::define("GiftVoucher").parents([Class::of::<Voucher>()]);
    let class = definition.slot("amount", 0_u8).commit().unwrap();
    let values = class
        .instantiate()
        .set("serial", 1_u32)
        .set("amount", 50_u8);
    let clone = values.finish_as::<Voucher>().unwrap().clone();
    assert_eq!((clone.class(), clone.serial()), (class, &2));
    assert_eq!(clone.slot::<u8>("amount").unwrap(), &50);
}

#[test]
fn drop_of_a_clone_reads_a_removed_slot() {
    static DROPPED_LABELS: Mutex<Vec<&str>> = Mutex::new(Vec::new());

    #[class(clone = |_| Labelled::new(Mutex::new("clone")))]
    struct Labelled {
        pub label: Mutex<&'static str>,
    }

    impl Drop for Labelled {
        fn drop(&mut self) {
            let label = *self.label().lock().unwrap();
            DROPPED_LABELS.lock().unwrap().push(label);
        }
    }

    let inline = Labelled::inline(Mutex::new("original"));
    let edit = Class::of::<Labelled>().redefine();
    edit.remove("label").commit().unwrap();
    drop(inline.clone());
    drop(Obj::from(inline).clone());
    assert_eq!(
        *DROPPED_LABELS.lock().unwrap(),
        ["clone", "clone", "original"]
    );
}

#[test]
fn type_parameter_needs_no_clone_bound() {
    #[class(clone = |_| Self::new(None))]
    struct Cache<T> {
        pub value: Option<T>,
    }

    assert!(Cache::new(Some(Mutex::new(1))).clone().value().is_none());
}

#[test]
fn panic_in_the_function_drops_the_slots_already_cloned() {
    #[class(clone = |_| panic!("not clonable"))]
    struct Unique {}

    #[class(extends(Unique))]
    #[derive(Clone)]
    struct Holder {
        pub counter: Arc<()>,
    }

    let holder = Holder::new(Arc::new(()));
    assert_eq!(panic_message(|| holder.clone()), "not clonable");
    assert_eq!(Arc::strong_count(holder.counter()), 1);
}

#[test]
fn returning_a_subclass_instance_panics() {
    #[class(clone = |_| Narrow::new().upcast())]
    struct Broad {}

    #[class(extends(Broad))]
    #[derive(Clone)]
    struct Narrow {}

    let message = panic_message(|| Broad::inline().clone());
    assert!(
        message.contains("returned an instance of `Narrow`"),
        "{message}"
    );
}
