use std::fmt::Display;

use fixed_class::prelude::*;

#[class]
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer<T = u8, const N: usize = 2>
where
    T: Copy,
{
    #[fixed_index(0)]
    pub items: [T; N],
    #[slot(default = N)]
    pub free: usize,
}

#[class]
pub struct Slotted<T> {
    pub value: T,
}

#[test]
fn each_instantiation_is_its_own_class() {
    let small: Obj<Buffer> = Buffer::new([1, 2]);
    let large = make!(Buffer::<u64, 3> { items: [1, 2, 3] });
    assert_eq!((small.free(), large.free()), (&2, &3));
    assert_eq!(large.clone().items(), &[1, 2, 3]);
    assert!(
        small.is::<Buffer<u8, 2>>() && !small.is::<Buffer<i8, 2>>() && !small.is::<Buffer<u8, 3>>()
    );
    assert!(!small.class().slot("items").unwrap().is_boxed());
    assert!(large.class().slot("items").unwrap().is_boxed());
    assert_eq!(Class::find("Buffer<u64, 3>").unwrap(), large.class());
}

#[test]
fn one_accessor_serves_instantiations_with_different_layouts() {
    #[class]
    struct Tail<T> {
        head: T,
        tail: u8,
    }
    for _ in 0..2 {
        assert_eq!(Tail::new(0_u16, 1).tail(), &1);
        assert_eq!(Tail::new([0_u64; 5], 2).tail(), &2);
        assert_eq!(Tail::new((), 3).tail(), &3);
    }
}

#[test]
fn make_infers_the_arguments() {
    assert_eq!(make!(Slotted { value: 'x' }).value(), &'x');
    let typed: Obj<Slotted<u64>> = make!(Slotted { value: 1 });
    assert_eq!(Slotted::into_slots(typed).value, 1);
}

#[test]
fn a_diamond_shares_a_generic_base() {
    #[class(extends(Slotted<Vec<T>>))]
    struct Listed<T> {
        pub first: T,
    }
    #[class(extends(Slotted<Vec<u8>>), defaults(value = vec![9]))]
    struct Bytes {
        pub text: bool,
    }
    #[class(extends(Bytes, Listed<u8>))]
    struct Both<U: Display> {
        pub label: U,
    }

    let mut both = Both::new(true, 1, "x");
    both.upcast_mut::<Listed<u8>>().value_mut().push(8);
    assert_eq!(
        (both.value().as_slice(), *both.first(), *both.label()),
        (&[9, 8][..], 1, "x")
    );
    assert!(both.is::<Slotted<Vec<u8>>>() && !both.is::<Listed<i8>>());
    assert_eq!(both.class().precedence().len(), 5);
}

#[test]
fn a_later_parent_may_be_generic() {
    #[class]
    struct Marker {}
    #[class(extends(Marker, Slotted<T>))]
    struct Marked<T> {}
    #[class(extends(Marked<String>))]
    struct Note {}

    let mut note = make!(Note { value: "a".into() });
    note.slots_mut().value.push('b');
    assert_eq!(note.value(), "ab");
    assert_eq!(Marked::new(5_u8).value(), &5);
}

#[test]
fn a_subclass_may_pass_itself_to_its_parent() {
    #[class(extends(Slotted<Option<Obj<Link>>>))]
    struct Link {}
    assert!(Link::new(Some(Link::new(None))).value().is_some());
}

#[test]
fn a_parameter_may_be_a_class_or_have_associated_types() {
    #[class]
    struct Holder<C: ClassType + ?Sized, I: Iterator<Item: Send + Sync>> {
        pub held: Obj<C>,
        pub last: Option<I::Item>,
    }
    let holder = Holder::<Object, std::ops::Range<u8>>::new(Slotted::new(1).upcast(), Some(2));
    assert!(holder.held().is::<Slotted<i32>>() && holder.last() == &Some(2));
}

#[test]
fn a_generic_class_may_implement_drop() {
    use std::sync::mpsc::{Sender, channel};

    #[class]
    struct Parcel<T> {
        content: Option<T>,
        to: Sender<Option<T>>,
    }
    impl<T: Send + Sync + 'static> Drop for Parcel<T> {
        fn drop(&mut self) {
            let slots = self.slots_mut();
            slots.to.send(slots.content.take()).unwrap();
        }
    }
    let (to, from) = channel();
    drop(Parcel::new(Some(4), to));
    assert_eq!(from.try_recv(), Ok(Some(4)));
}
