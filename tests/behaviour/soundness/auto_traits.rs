//! Nothing that leads to a local instance can leave its thread.

use std::marker::PhantomData;
use std::rc::Rc;

use fixed_class::pool::{Drain, IntoIter, Iter, IterMut, Values, ValuesMut};
use fixed_class::prelude::*;
use fixed_class::{
    Bound, Instantiate, Old, Pool, ReadGuard, SlotValue, SlotWrite, Weak, WriteGuard,
};

#[class(local)]
struct Local {
    count: Rc<()>,
}

#[class]
struct Mobile {}

#[generic]
fn visit(_: &Instance) {}

#[generic]
fn visit_mobile(_: &Mobile) {}

/// Each constant is the inherent one where its bound holds, and else the trait's.
struct Is<T: ?Sized>(PhantomData<T>);

trait IsNot {
    const SEND: bool = false;
    const SYNC: bool = false;
}

impl<T: ?Sized> IsNot for Is<T> {}

impl<T: Send + ?Sized> Is<T> {
    const SEND: bool = true;
}

impl<T: Sync + ?Sized> Is<T> {
    const SYNC: bool = true;
}

macro_rules! assert_send_and_sync {
    ($expected:expr => $($ty:ty),* $(,)?) => {$(
        assert_eq!((Is::<$ty>::SEND, Is::<$ty>::SYNC), $expected, stringify!($ty));
    )*};
}

macro_rules! assert_holders {
    ($class:ty: $is:expr) => {
        assert_send_and_sync!(($is, $is) =>
            $class, Obj<$class>, Shared<$class>, Weak<$class>, Pool<$class>, Iter<$class>,
            IterMut<$class>, Values<$class>, ValuesMut<$class>, Drain<$class>, IntoIter<$class>,
        );
        assert_send_and_sync!((false, $is) => ReadGuard<$class>, WriteGuard<$class>);
    };
}

#[test]
fn holders_cross_threads_only_if_their_class_does() {
    assert_holders!(Local: false);
    assert_holders!(Instance: false);
    assert_holders!(Mobile: true);
    assert_holders!(Object: true);
    assert_send_and_sync!((false, false) => Inline<Local>, Bound<visit>);
    assert_send_and_sync!((true, true) => Inline<Mobile>);
    assert_send_and_sync!((true, false) => Bound<visit_mobile>);
}

#[test]
fn what_may_hold_a_value_of_any_class_stays_on_its_thread() {
    assert_send_and_sync!((false, false) =>
        Instantiate, Old, SlotValue, SlotWrite, Next<visit_mobile>,
    );
}

#[test]
fn no_cast_makes_an_object_of_a_local_instance() {
    let local = || Local::new(Rc::new(())).upcast::<Instance>();
    assert!(local().downcast::<Object>().is_err());
    assert!(Shared::new(local()).downcast::<Object>().is_err());

    let mut pool = Pool::<Instance>::new();
    let key = pool.insert(local());
    let forged = fixed_class::Key::<Object>::from_bits(key.to_bits());
    assert!(pool.get(forged).is_none() && pool.remove(forged).is_none());
    assert_eq!((pool.iter_of::<Object>().count(), pool.len()), (0, 1));
}
