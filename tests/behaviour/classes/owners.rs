use std::fmt::{self, Display, Formatter};
use std::thread;

use fixed_class::Weak;
use fixed_class::prelude::*;

use super::panic_message;

#[class]
#[derive(Debug)]
pub struct Countdown {
    pub left: u32,
}

#[class(extends(Countdown))]
#[derive(Debug)]
pub struct Launch {}

impl Display for Countdown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.left().fmt(f)
    }
}

impl std::error::Error for Countdown {}

impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.set_left(self.left().checked_sub(1)?);
        Some(*self.left())
    }
}

#[test]
fn owners_forward_traits_as_box_does() {
    let shared = Shared::new(Countdown::new(3));
    let text = format!(
        "{:02} {:>2} {shared} {}",
        Countdown::new(1),
        Countdown::inline(2),
        shared.read()
    );
    assert_eq!(text, "01  2 3 3");
    assert_eq!(Vec::from_iter(Countdown::new(3)), [2, 1, 0]);
    let error: Box<dyn std::error::Error + Send + Sync> = Countdown::new(4).into();
    assert_eq!(error.to_string(), "4");
}

#[test]
fn an_inline_instance_moves_with_its_values() {
    let mut all: Vec<_> = (0..100).map(Countdown::inline).collect();
    all.reverse();
    assert!(all.iter().map(|one| *one.left()).eq((0..100).rev()));
    assert_eq!(Obj::from(all.swap_remove(0)).left(), &99);
}

#[test]
fn shared_handles_keep_their_identity_through_casts() {
    let launch = Shared::new(Launch::new(1));
    let object: Shared<Object> = launch.clone().upcast();
    assert!(Shared::ptr_eq(&launch, &object));
    assert!(!Shared::ptr_eq(&launch, &Shared::new(Launch::new(1))));

    let countdown = object.downcast::<Countdown>().unwrap();
    assert!(Shared::new(Countdown::new(1)).downcast::<Launch>().is_err());
    let countdown = Shared::try_unwrap(countdown).unwrap_err();
    drop(launch);
    assert!(Shared::try_unwrap(countdown).unwrap().is::<Launch>());
}

#[test]
fn guards_exclude_each_other() {
    let shared = Shared::new(Countdown::new(1));
    let reading = shared.read();
    assert!(shared.try_read().is_some() && shared.try_write().is_none());
    drop(reading);
    let _writing = shared.write();
    assert!(shared.try_read().is_none());
    assert_eq!(shared.class(), Class::of::<Countdown>());
}

#[test]
fn threads_write_through_shared_handles() {
    let shared = Shared::new(Countdown::new(0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..500).for_each(|_| *shared.write().left_mut() += 1));
        }
    });
    assert_eq!(shared.read().left(), &2000);
}

#[test]
fn a_panic_under_a_guard_leaves_the_instance_usable() {
    let shared = Shared::new(Countdown::new(0));
    panic_message(|| {
        let mut guard = shared.write();
        guard.set_left(5);
        panic!("interrupted");
    });
    assert_eq!(shared.read().left(), &5);
}

#[test]
fn an_instance_can_be_made_with_a_weak_handle_to_itself() {
    #[class]
    struct Actor {
        me: Weak<Self>,
    }
    let actor = Shared::new_cyclic(|me: &Weak<Actor>| {
        assert!(me.upgrade().is_none());
        Actor::new(me.clone())
    });
    let me = actor.read().me().clone();
    assert!(Shared::ptr_eq(&me.upgrade().unwrap(), &actor));
    drop(actor);
    assert!(me.upgrade().is_none() && Weak::<Actor>::new().upgrade().is_none());
}

#[test]
fn owners_cross_threads_unless_their_class_is_local() {
    #[class(local)]
    struct Window {}
    #[class(extends(Window))]
    struct Popup {}

    /// The inherent constants win where their bounds hold.
    struct Probe<T: ?Sized>(std::marker::PhantomData<T>);
    trait Otherwise {
        const SEND: bool = false;
        const SYNC: bool = false;
    }
    impl<T: ?Sized> Otherwise for Probe<T> {}
    impl<T: ?Sized + Send> Probe<T> {
        const SEND: bool = true;
    }
    impl<T: ?Sized + Sync> Probe<T> {
        const SYNC: bool = true;
    }
    macro_rules! probe {
        ($class:ty) => { probe!($class, Obj<$class>, Inline<$class>, Shared<$class>, Weak<$class>) };
        ($($ty:ty),*) => { [$([Probe::<$ty>::SEND, Probe::<$ty>::SYNC]),*] };
    }
    assert_eq!(probe!(Launch), [[true; 2]; 5]);
    assert_eq!(probe!(Popup), [[false; 2]; 5]);
    assert_eq!(probe!(Instance, Obj<Instance>), [[false; 2]; 2]);
}
