//! Generic functions that consume an `Obj`.

use std::sync::Arc;

use super::asynchronous::{block_on_threads, yield_now};
use super::*;

#[class]
struct Draft {
    pub text: String,
}

#[class(extends(Draft))]
struct Letter {
    pub signature: String,
}

#[methods]
impl Draft {
    #[generic]
    fn finish(self: Obj<Self>, suffix: &str) -> String {
        Self::into_slots(self).text + suffix
    }

    #[generic]
    fn skip_space(self: Obj<Self>, text: &str) -> &str {
        text
    }

    #[generic]
    async fn send(self: Obj<Self>) -> Obj<Self> {
        yield_now().await;
        self
    }
}

#[methods]
impl Letter {
    #[before(Draft::finish)]
    fn capitalize(&mut self, _: &str) {
        self.text_mut().make_ascii_uppercase();
    }

    #[method(Draft::finish)]
    fn finish(mut self: Obj<Self>, suffix: &str, next: Next) -> String {
        let signature = std::mem::take(self.signature_mut());
        next.call(self, suffix) + &signature
    }

    #[around(Draft::skip_space)]
    fn skip_space(self: Obj<Self>, text: &str, next: Next) -> &str {
        next.call(self, text.trim())
    }

    #[before(Draft::send)]
    async fn stamp(&mut self) {
        yield_now().await;
        self.text_mut().push('#');
    }
}

fn create_letter() -> Obj<Letter> {
    Letter::new("hello".to_owned(), " Ada".to_owned())
}

#[test]
fn receiver_moves_through_chain() {
    assert_eq!(Draft::new("note".to_owned()).finish("."), "note.");
    assert_eq!(create_letter().finish("!"), "HELLO! Ada");
    assert_eq!(create_letter().upcast::<Draft>().finish("?"), "HELLO? Ada");
    assert_eq!(create_letter().skip_space(" a "), "a");
}

#[test]
fn async_receiver_is_returned_with_its_class() {
    let draft = block_on_threads(async { create_letter().send().await });
    assert_eq!(
        (draft.is::<Letter>(), draft.text().as_str()),
        (true, "hello#")
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn instance_is_dropped_once_on_each_failure() {
    #[class]
    struct Ticket {
        pub resource: Arc<()>,
    }
    #[class(extends(Ticket))]
    struct Refund {}
    #[class(extends(Ticket))]
    struct Voucher {}
    #[generic]
    fn redeem(_: Obj<Ticket>);
    #[method(redeem)]
    fn redeem_refund(refund: Obj<Refund>, next: Next) {
        next.call(refund);
    }
    #[method(redeem)]
    fn redeem_voucher(_: Obj<Voucher>) {}
    #[before(redeem)]
    fn reject_voucher(_: &mut Voucher) {
        panic!("expired");
    }

    let resource = Arc::new(());
    let errors = [
        Ticket::new(resource.clone()),
        Refund::new(resource.clone()).upcast(),
    ]
    .map(|ticket| redeem::try_call(ticket).unwrap_err().kind());
    assert_eq!(
        errors,
        [ErrorKind::NoApplicableMethod, ErrorKind::NoNextMethod]
    );
    assert!(panic_message(|| redeem(Ticket::new(resource.clone()))).contains("no applicable"));
    assert_eq!(
        panic_message(|| redeem(Voucher::new(resource.clone()))),
        "expired"
    );
    assert_eq!(Arc::strong_count(&resource), 1);
}

#[test]
fn next_method_rejects_owner_of_other_class() {
    sealed! {
        #[generic]
        fn scrap(_: Obj<Body>) {}

        #[around(scrap)]
        fn substitute(_: Obj<Ship>, next: Next) { next.call(Rock::new()) }
    }
    assert!(panic_message(|| scrap(Ship::new())).contains("with other classes: (Rock)"));
}

#[test]
fn several_parameters_and_closures_consume_owners() {
    #[generic(dispatch(cargo, holder))]
    fn load(count: u8, cargo: Obj<Body>, holder: &Body) -> String {
        format!("{count} {} in {}", cargo.class(), holder.class())
    }
    #[method(load)]
    fn load_rock(count: u8, rock: Obj<Rock>, ship: &Ship, next: Next) -> String {
        next.call(count + 1, rock, ship)
    }
    let classes = [Class::of::<Ship>(), Class::of::<Body>()];
    load::add_before(classes, |_, cargo, _| cargo.set_name("tug".into())).unwrap();
    load::add_primary(classes, |_, cargo, _, _| Body::into_slots(cargo).name).unwrap();
    assert_eq!(load(1, Rock::new(), &Ship::new()), "2 Rock in Ship");
    assert_eq!(load(1, Rock::new(), &Rock::new()), "1 Rock in Rock");
    assert_eq!(load(1, Ship::new(), &Rock::new()), "tug");
}
