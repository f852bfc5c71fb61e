use std::num::ParseIntError;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::{Context, Poll, Waker};

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind};

use super::{panic_message, refusal};

#[class]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    pub width: u32,
    #[slot(default = 20)]
    pub height: u32,
    #[slot(default)]
    pub tags: Vec<&'static str>,
}

#[class(extends(Panel), defaults(width = 300, height = 200))]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dialog {
    pub title: String,
}

#[test]
fn new_takes_the_slots_without_a_default() {
    assert_eq!(
        format!("{:?}", Panel::new(1)),
        "Panel { width: 1, height: 20, tags: [] }"
    );
    assert_eq!(*Panel::inline(1), *Panel::new(1));
}

#[test]
fn a_subclass_overrides_defaults_for_itself_and_its_own_subclasses() {
    #[class(extends(Panel))]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Framed {}
    #[class(extends(Framed, Dialog), defaults(height = 90))]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Alert {}

    let size = |panel: &Panel| (*panel.width(), *panel.height());
    assert_eq!(size(&Dialog::new(String::new())), (300, 200));
    assert_eq!(size(&Alert::new(String::new())), (300, 90));
    assert_eq!(size(&Alert::default()), (300, 90));
    assert_eq!(size(&Framed::default()), (0, 20));
}

#[test]
fn a_default_is_evaluated_for_each_instance_that_needs_it() {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    #[class]
    struct Ticket {
        #[slot(default = NEXT.fetch_add(1, Ordering::Relaxed))]
        number: u32,
    }
    let tickets = [Ticket::new(), make!(Ticket { number: 50 }), Ticket::new()];
    assert_eq!(tickets.map(|ticket| *ticket.number()), [0, 50, 1]);
}

#[class(abstract, init = Self::begin)]
#[derive(Clone, Default)]
pub struct Audited {
    #[slot(default)]
    pub log: Vec<&'static str>,
    pub valid: bool,
}

impl Audited {
    fn begin(&mut self) -> Result<(), &'static str> {
        self.log_mut().push("base");
        if *self.valid() {
            Ok(())
        } else {
            Err("not valid")
        }
    }
}

#[class(extends(Audited), init = |this| this.log_mut().push("left"))]
#[derive(Clone, Default)]
pub struct Left {}

#[class(extends(Audited), init = |this| this.log_mut().push("right"))]
#[derive(Clone, Default)]
pub struct Right {}

#[class(extends(Left, Right), init = |this| this.log_mut().push("both"))]
#[derive(Clone, Default)]
pub struct Both {}

#[test]
fn hooks_run_once_each_with_ancestors_first() {
    let order = ["base", "right", "left", "both"];
    assert_eq!(Both::new(true).log(), &order);
    assert_eq!(Both::inline(true).log(), &order);
    assert_eq!(make!(Both { valid: true }).log(), &order);
}

#[test]
fn a_hook_refuses_every_way_of_making_an_instance() {
    assert_eq!(
        refusal(Both::try_new(false).map(drop), ErrorKind::Custom),
        "not valid"
    );
    assert!(Both::try_inline(false).is_err());
    assert!(
        try_make!(Both {
            valid: false,
            ..Left::new(true)
        })
        .is_err()
    );

    let mut spoilt = Both::new(true);
    spoilt.set_valid(false);
    for message in [
        panic_message(|| Both::new(false)),
        panic_message(|| Both::inline(false)),
        panic_message(|| make!(Both { valid: false })),
        panic_message(Both::default),
        panic_message(|| spoilt.clone()),
    ] {
        assert!(message.ends_with("Both`: not valid"), "{message}");
    }
}

#[test]
fn a_hook_keeps_its_own_error_type() {
    #[class(init = |this| this.text().parse::<u8>().map(drop))]
    struct Numeral {
        text: &'static str,
    }
    let error = Numeral::try_new("x").err().unwrap();
    assert!(error.downcast_ref::<ParseIntError>().is_some());
}

#[test]
fn constructors_can_be_renamed() {
    #[class(new = boxed, inline = r#move)]
    struct Cursor {
        new: bool,
        inline: bool,
    }
    assert!(*Cursor::boxed(true, false).new());
    assert!(*Cursor::try_move(false, true).unwrap().inline());
}

impl Panel {
    fn square(side: u32) -> Obj<Self> {
        make!(Self {
            width: side,
            height: side
        })
    }
}

#[test]
fn make_takes_self_aliases_paths_and_shorthand() {
    type Alias = Panel;
    let (width, height) = (4, 4);
    assert_eq!(make!(Alias { height, width }), Panel::square(4));
    let inline: Inline<Panel> = make!(inline self::Panel { width, height, });
    assert_eq!(*inline, *Panel::square(4));
}

#[test]
fn make_evaluates_in_the_order_written_and_coerces() {
    #[class]
    struct Job {
        first: u8,
        second: u8,
        run: Box<dyn Fn(u8) -> u8 + Send + Sync>,
        data: &'static [u8],
    }
    let mut counter = 1..;
    let job = make!(Job {
        second: counter.next().unwrap(),
        first: counter.next().unwrap(),
        run: Box::new(|x| x + 1),
        data: &[1, 2],
    });
    assert_eq!(
        (*job.first(), *job.second(), job.run()(1), job.data().len()),
        (2, 1, 2, 2)
    );
}

#[test]
fn make_builds_on_a_parent_on_its_own_class_or_on_the_default() {
    let on_parent = make!(Dialog {
        title: "a".into(),
        height: 1,
        ..Panel::inline(7)
    });
    assert_eq!((on_parent.width(), on_parent.height()), (&7, &1));
    let on_itself = make!(inline Dialog { width: 8, ..on_parent });
    assert_eq!((on_itself.title().as_str(), on_itself.height()), ("a", &1));
    let on_default = make!(Dialog {
        width: 9,
        ..Default::default()
    });
    assert_eq!((on_default.width(), on_default.height()), (&9, &200));
    assert_eq!(
        make!(Dialog {
            width: 9,
            ..Dialog::default()
        }),
        on_default
    );
    assert_eq!(
        *make!(inline Dialog { width: 9, ..Default::default() }),
        *on_default
    );
}

#[test]
fn make_takes_only_the_shared_slots_of_a_sibling() {
    #[class(extends(Panel))]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Poster {
        #[slot(default = "own".into())]
        pub title: String,
    }
    let base: Obj<Panel> = Dialog::new("sibling's".into()).upcast();
    let poster = make!(Poster { ..base });
    assert_eq!((poster.width(), poster.title().as_str()), (&300, "own"));
}

#[test]
fn make_follows_cfg() {
    let panel = make!(Panel {
        #[cfg(not(test))]
        width: missing(),
        #[cfg(test)]
        width: 2,
        #[cfg(not(test))]
        no_such_slot: 3,
    });
    assert_eq!(panel, Panel::new(2));
}

#[test]
fn make_nests_and_sees_the_callers_variables() {
    #[class]
    struct Frame {
        panel: Obj<Panel>,
        sum: u32,
    }
    let (make, names, given, value_0, base) = (1, 2, 3, 4, 5);
    let frame = make!(Frame {
        panel: make!(Panel { width: base }),
        sum: make + names + given + value_0
    });
    assert_eq!((frame.panel().width(), frame.sum()), (&5, &10));
}

#[test]
fn make_allows_early_returns_and_awaits_in_a_send_future() {
    async fn build(text: &str) -> Result<Obj<Dialog>, Error> {
        try_make!(Dialog {
            title: async { text.to_owned() }.await,
            width: text.parse().map_err(Error::custom)?,
            ..async { Panel::new(1) }.await
        })
    }
    fn run<T>(future: impl Future<Output = T> + Send) -> T {
        match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => output,
            Poll::Pending => unreachable!(),
        }
    }
    assert_eq!(run(build("12")).unwrap().width(), &12);
    assert!(run(build("twelve")).is_err());
}

#[test]
fn temporaries_in_make_live_as_in_a_struct_literal() {
    #[class]
    struct Measure {
        length: usize,
    }
    let lock = std::sync::Mutex::new("abc");
    let measure = make!(Measure {
        length: lock.lock().unwrap().to_uppercase().trim().len()
    });
    assert_eq!(measure.length(), &3);
}

#[test]
fn slots_are_borrowed_together_and_taken_apart() {
    let mut dialog = Dialog::new("a".into());
    let slots = dialog.slots_mut();
    std::mem::swap(slots.width, slots.height);
    slots.title.push('b');
    assert_eq!(
        (dialog.slots().width, dialog.slots().title.len()),
        (&200, 2)
    );

    assert_eq!(
        Panel::into_slots(dialog.clone().upcast::<Panel>()).height,
        300
    );
    let values = Dialog::into_slots(dialog);
    assert_eq!((values.title, values.width), ("ab".to_owned(), 200));
}
