use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fixed_class::{ErrorKind, Namespace, Tracked, Watch};

use crate::concurrency::run_with_readers;

pub fn holding<T: Send + Sync + 'static>(name: &str, value: T) -> Namespace {
    let space = Namespace::new();
    space.bind(name, value).unwrap();
    space
}

pub struct OnDrop<F: Fn()>(pub F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

#[test]
fn the_handles_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Namespace, Tracked<String>, Watch)>();
}

#[test]
fn a_malformed_path_is_refused_everywhere_with_its_step() {
    let space = holding("a", Namespace::new());
    for (path, message) in [
        ("", r#"step 1 of the path "" is empty"#),
        (".a", r#"step 1 of the path ".a" is empty"#),
        ("a.", r#"step 2 of the path "a." is empty"#),
        ("a..b", r#"step 2 of the path "a..b" is empty"#),
        (
            "a. b",
            r#"step 2 of the path "a. b" starts or ends with white space"#,
        ),
    ] {
        for error in [
            space.bind(path, 1).unwrap_err(),
            space.unbind(path).unwrap_err(),
            space.lookup::<i32>(path).unwrap_err(),
            space.track::<i32>(path).unwrap_err(),
            space.watch(path, || ()).unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::InvalidName);
            assert_eq!(error.to_string(), message);
        }
    }
}

#[test]
fn names_need_not_be_identifiers() {
    let root = holding("größe", Namespace::new());
    for name in ["max-size", "window title", "0", "a::b", "+", "幅"] {
        let path = format!("größe.{name}");
        root.bind(&path, name).unwrap();
        assert_eq!(*root.track::<&str>(&path).unwrap().get().unwrap(), name);
    }
}

#[test]
fn an_unbound_step_is_named_with_its_nearest_neighbour() {
    let root = holding("math", holding("sin", 1));
    let message = |path| {
        let error = root.track::<i32>(path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unbound);
        error.to_string()
    };
    assert_eq!(
        message("maths.sin"),
        "`maths` is not bound; the nearest name is `math`"
    );
    assert_eq!(
        message("math.sni"),
        "`math.sni` is not bound; the nearest name is `sin`"
    );
    assert_eq!(
        root.unbind("math.cos").unwrap_err().kind(),
        ErrorKind::Unbound
    );
    assert_eq!(
        root.bind("maths.cos", 1).unwrap_err().kind(),
        ErrorKind::Unbound
    );
}

#[test]
fn a_step_of_another_type_is_named_with_both_types() {
    let root = holding("math", holding("pi", 3_i32));
    let error = root.track::<f64>("math.pi").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongType);
    assert_eq!(
        error.to_string(),
        "`math.pi` is bound to a `i32`, not a `f64`"
    );

    let error = root.lookup::<u8>("math.pi.digits").unwrap_err().to_string();
    assert!(
        error.starts_with("`math.pi` is bound to a `i32`"),
        "{error}"
    );
    assert!(error.ends_with("Namespace`"), "{error}");
}

#[test]
fn a_tracker_recovers_from_a_fault_at_any_step() {
    let leaf = || holding("c", 1);
    let root = holding("a", holding("b", leaf()));
    let mut c = root.track::<i32>("a.b.c").unwrap();
    let mends: [(&str, &dyn Fn() -> _); 3] = [
        ("a.b.c", &|| root.bind("a.b.c", 1)),
        ("a.b", &|| root.bind("a.b", leaf())),
        ("a", &|| root.bind("a", holding("b", leaf()))),
    ];
    for (step, mend) in mends {
        root.unbind(step).unwrap();
        assert_eq!(c.get().unwrap_err().kind(), ErrorKind::Unbound);
        assert_eq!(c.get().unwrap_err().kind(), ErrorKind::Unbound);
        root.bind(step, "text").unwrap();
        assert_eq!(c.get().unwrap_err().kind(), ErrorKind::WrongType);
        mend().unwrap();
        assert_eq!(*c.get().unwrap(), 1);
    }
}

#[test]
fn a_clone_goes_on_tracking_when_the_original_is_dropped() {
    let space = holding("x", 1);
    let mut clone = space.track::<i32>("x").unwrap().clone();
    space.bind("x", 2).unwrap();
    assert_eq!(*clone.get().unwrap(), 2);
}

#[test]
fn many_tracked_names_each_follow_their_own() {
    let space = Namespace::new();
    let track = |number: usize| {
        space.bind(&number.to_string(), 0_usize).unwrap();
        space.track::<usize>(&number.to_string()).unwrap()
    };
    let trackers: Vec<_> = (0..200).map(track).collect();
    for (number, mut tracker) in trackers.into_iter().enumerate() {
        space.bind(&number.to_string(), number).unwrap();
        assert_eq!(*tracker.get().unwrap(), number);
    }
}

#[test]
fn a_value_lives_until_its_last_reader_moves_on() {
    let value = Arc::new(());
    let space = holding("x", Arc::clone(&value));
    let mut reads_again = space.track::<Arc<()>>("x").unwrap();
    let is_dropped = space.track::<Arc<()>>("x").unwrap();
    let looked_up = space.lookup::<Arc<()>>("x").unwrap();
    space.unbind("x").unwrap();
    drop((is_dropped, looked_up));
    assert_eq!(Arc::strong_count(&value), 2);
    reads_again.get().unwrap_err();
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn a_namespace_may_contain_itself() {
    let space = holding("x", 1);
    space.bind("me", space.clone()).unwrap();
    let mut x = space.track::<i32>("me.me.me.x").unwrap();
    space.bind("me.me.x", 2).unwrap();
    assert_eq!(*x.get().unwrap(), 2);
    assert_eq!(space.names(), ["me", "x"]);
    assert!(space.lookup::<Namespace>("me.me").unwrap().ptr_eq(&space));
    assert!(format!("{space:?}").ends_with(r#"Namespace, "x": i32}"#));
    space.unbind("me.me").unwrap();
    assert_eq!(x.get().unwrap_err().kind(), ErrorKind::Unbound);
}

#[test]
fn deep_nesting_is_walked_and_dropped_without_recursion() {
    const DEPTH: usize = 50_000;
    let value = Arc::new(());
    let innermost = holding("x", Arc::clone(&value));
    let root = (0..DEPTH).fold(innermost, |inner, _| holding("a", inner));
    root.track::<Arc<()>>(&("a.".repeat(DEPTH) + "x")).unwrap();
    drop(root);
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn dropping_a_parent_leaves_a_shared_child_whole() {
    let child = holding("x", 1);
    drop(holding("child", child.clone()));
    assert_eq!(*child.lookup::<i32>("x").unwrap(), 1);
}

#[test]
fn a_value_may_use_its_namespace_as_it_is_dropped() {
    type Boxed = Box<dyn Send + Sync>;
    let space = Namespace::new();
    let rebinding_to = |number: i32| -> Boxed {
        let space = space.clone();
        Box::new(OnDrop(move || space.bind("x", number).unwrap()))
    };
    space.bind("x", rebinding_to(1)).unwrap();
    space.unbind("x").unwrap();
    assert_eq!(*space.lookup::<i32>("x").unwrap(), 1);

    space.bind("x", rebinding_to(2)).unwrap();
    let mut last_reader = space.track::<Boxed>("x").unwrap();
    space.bind("x", Box::new(()) as Boxed).unwrap();
    assert_eq!(
        last_reader.get().err().unwrap().kind(),
        ErrorKind::WrongType
    );
    assert_eq!(*space.lookup::<i32>("x").unwrap(), 2);
}

#[test]
fn a_panic_in_a_replaced_values_drop_leaves_the_change_made() {
    let space = holding("x", OnDrop(|| panic!("in drop")));
    catch_unwind(AssertUnwindSafe(|| space.bind("x", 1))).unwrap_err();
    assert_eq!(*space.lookup::<i32>("x").unwrap(), 1);
}

#[test]
fn readers_only_move_forward_and_every_value_is_dropped_once() {
    const LAST: usize = 5000;
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    type Counted = (usize, OnDrop<fn()>);
    let counted = |n| -> Counted { (n, OnDrop(|| _ = DROPS.fetch_add(1, Ordering::Relaxed))) };

    let root = holding("inner", holding("x", counted(0)));
    let mut trackers = [(); 3].map(|()| root.track::<Counted>("inner.x").unwrap());
    let readers = trackers.each_mut().map(|tracker| {
        let mut previous = 0;
        move || {
            let current = tracker.get().unwrap().0;
            assert!(current >= previous);
            previous = current;
        }
    });
    run_with_readers(readers, LAST, |round| match round + 1 {
        n if n % 2 == 0 => root.bind("inner.x", counted(n)).unwrap(),
        n => root.bind("inner", holding("x", counted(n))).unwrap(),
    });
    for mut tracker in trackers {
        assert_eq!(tracker.get().unwrap().0, LAST);
    }
    assert_eq!(DROPS.load(Ordering::Relaxed), LAST);
}
