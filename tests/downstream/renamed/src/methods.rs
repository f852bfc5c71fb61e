//! Methods on another crate's generic functions, in a module that nothing names.

use ::objects::Next;
use ::std::vec::Vec;
use ::upstream::Entity;

use crate::Ship;

#[::objects::methods(crate = ::objects)]
impl Ship {
    #[method(Entity::tags)]
    fn tags(&self) -> &'static str {
        "ship"
    }

    #[method(::upstream::meet)]
    fn meet(&mut self, other: &Entity, log: &mut Vec<&'static str>, next: Next) {
        log.push("renamed primary");
        next.call(self, other, log);
    }
}

/// Strict lints and no prelude apply to the code for owned arguments and pools too.
#[::objects::generic(crate = ::objects)]
fn reinforced(ship: &Ship, extra: u64) -> u64 {
    ship.crew + extra
}

#[test]
fn a_function_runs_over_a_pool() {
    let mut ships = ::objects::Pool::<Ship>::new();
    let _ = ships.insert(crate::ship());
    ::std::assert_eq!(reinforced::call_all(ships.values(), 1), [5]);
}

#[::objects::before(::upstream::meet, crate = ::objects)]
fn hail(_: &mut Entity, _: &Ship, log: &mut Vec<&'static str>) {
    log.push("renamed before");
}

::objects::sealed! {
    #[cfg_attr(not(any()), generic(crate = ::objects))]
    #[track_caller]
    fn get_caller_line(_: &Ship, #[cfg(any())] _: NoSuchType) -> u32 {
        ::std::panic::Location::caller().line()
    }
}

#[::objects::generic(crate = ::objects)]
fn get_label<'a, 'b: 'a>(_: &'a Ship, fallback: &'b str) -> &'a str {
    fallback
}

#[test]
fn track_caller_and_lifetime_bounds_pass_strict_lints() {
    ::std::assert_eq!(get_caller_line(&crate::ship()), ::std::line!());
    ::std::assert_eq!(get_label(&crate::ship(), "none"), "none");
}

#[::objects::methods(crate = ::objects, group = Voyage)]
impl Ship {
    #[generic]
    async fn sail(&mut self, distance: u64) -> u64 {
        self.crew() + distance
    }

    #[around(Voyage::sail)]
    async fn sail_back(&mut self, distance: u64, next: Next) -> u64 {
        next.call(self, 2 * distance).await
    }

    #[generic(combination = sum)]
    async fn count_crew(&self) -> u64 {
        *self.crew()
    }

    #[generic]
    fn scrap(self: ::objects::Obj<Self>) -> u64 {
        *self.crew()
    }
}

#[test]
fn async_and_consuming_functions_pass_strict_lints() {
    let future = async {
        let mut ship = crate::ship();
        [ship.sail(3).await, ship.count_crew().await, ship.scrap()]
    };
    let mut context = ::std::task::Context::from_waker(::std::task::Waker::noop());
    let state = ::std::future::Future::poll(::std::pin::pin!(future), &mut context);
    ::std::assert_eq!(state, ::std::task::Poll::Ready([10, 4, 4]));
}

#[cfg(test)]
#[::objects::fields(crate = ::objects)]
fn load_cargo(ship: &mut Ship, other: &Ship) {
    ship.cargo.rotate_left(ship.cargo.len());
    for _ in 0..other.crew {
        ship.cargo[0] += ship.crew;
    }
    ::std::assert!(ship.cargo[0] > other.cargo[0]);
}

#[test]
fn field_syntax_passes_strict_lints() {
    let mut ship = crate::ship();
    load_cargo(&mut ship, &crate::ship());
    ::std::assert_eq!(ship.cargo(), &[16, 0]);
}
