#![allow(coherence_leak_check)]

use fixed_class::{Pool, prelude::*};

trait Choose {
    type Contents;
}

impl Choose for fn(&u8) {
    type Contents = ();
}

impl<'a> Choose for fn(&'a u8) {
    type Contents = Box<u8>;
}

// It is `Copy` only for the function type whose lifetime is elided.
struct Parcel<F: Choose>(F::Contents);

impl Clone for Parcel<fn(&u8)> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Copy for Parcel<fn(&u8)> {}

#[class]
struct Unit {}

#[generic]
fn open<'a>(_: &Unit, parcel: Parcel<fn(&'a u8)>) {
    drop(parcel.0);
}

fn main() {
    open::call_all(Pool::<Unit>::new().values(), Parcel(Box::new(1)));
}
