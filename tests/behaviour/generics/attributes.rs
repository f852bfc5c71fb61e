//! Attributes on generic functions and methods.

use std::fmt::Debug;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber, span};

use super::*;

/// Records each span as `name field=value ..`.
struct SpanRecorder(Arc<Mutex<Vec<String>>>);

impl Subscriber for SpanRecorder {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        let mut text = span.metadata().name().to_owned();
        span.record(&mut |field: &Field, value: &dyn Debug| text += &format!(" {field}={value:?}"));
        self.0.lock().unwrap().push(text);
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

pub(super) fn record_spans(run: impl FnOnce()) -> Vec<String> {
    let spans = Arc::default();
    tracing::subscriber::with_default(SpanRecorder(Arc::clone(&spans)), run);
    spans.lock().unwrap().clone()
}

#[class]
#[derive(Debug)]
struct Door {
    pub width: u8,
}

#[class(extends(Door))]
#[derive(Debug)]
struct Gate {}

#[test]
fn instrument_on_free_function_records_every_call() {
    struct Opaque;
    #[generic]
    #[tracing::instrument]
    fn open_door(door: &Door, force: u8, _: Opaque) -> u8 {
        force + door.width()
    }
    #[method(open_door)]
    #[tracing::instrument(skip(gate))]
    fn open_gate(gate: &Gate, force: u8, _: Opaque, next: Next) -> u8 {
        next.call(gate, force + 1, Opaque)
    }
    let spans = record_spans(|| {
        assert_eq!(open_door(&Door::new(1), 2, Opaque), 3);
        assert_eq!(open_door(&Gate::new(1), 2, Opaque), 4);
    });
    assert_eq!(
        spans,
        [
            "open_door door=Door { width: 1 } force=2",
            "open_door door=Gate { width: 1 } force=2",
            "open_gate force=2 next=Next { exists: true }",
        ]
    );
}

#[test]
fn instrument_in_block_uses_declared_names() {
    #[class]
    #[derive(Debug)]
    struct Hatch {
        pub width: u8,
    }
    #[class(extends(Hatch))]
    #[derive(Debug)]
    struct Airlock {}
    #[methods]
    impl Hatch {
        #[generic]
        #[tracing::instrument]
        fn knock(&mut self, count: u8) -> u8;

        #[generic]
        #[tracing::instrument(skip_all, fields(width = self.read().width()))]
        fn inspect(self: &Shared<Self>) {}
    }
    #[methods]
    impl Airlock {
        #[tracing::instrument(skip(self))]
        #[method(Hatch::knock)]
        fn knock(&mut self, count: u8) -> u8 {
            if count == 0 {
                0
            } else {
                1 + self.knock(count - 1)
            }
        }
    }
    let spans = record_spans(|| {
        assert_eq!(Airlock::new(7).knock(1), 1);
        Shared::new(Airlock::new(7)).inspect();
    });
    assert_eq!(
        spans,
        [
            "knock self=Airlock { width: 7 } count=1",
            "knock count=1",
            "knock self=Airlock { width: 7 } count=0",
            "knock count=0",
            "inspect width=7",
        ]
    );
}

#[test]
fn track_caller_reaches_default_body() {
    #[class]
    struct Probe {}
    #[methods]
    impl Probe {
        #[generic]
        #[track_caller]
        fn get_caller(&self) -> &'static Location<'static> {
            Location::caller()
        }
    }
    #[generic]
    #[track_caller]
    #[tracing::instrument(skip_all)]
    fn get_free_caller(_: &Probe) -> &'static Location<'static> {
        Location::caller()
    }
    let probe = Probe::new();
    assert_eq!(probe.get_caller().line(), line!());
    assert_eq!(get_free_caller(&probe).line(), line!());
    assert_eq!(probe.get_caller().file(), file!());
}

#[test]
fn track_caller_reaches_each_method_of_chain() {
    #[generic]
    #[track_caller]
    fn trace(_: &mut Body, lines: &mut Vec<u32>, text: String) -> String {
        lines.push(Location::caller().line());
        text
    }
    #[around(trace)]
    #[track_caller]
    fn trace_around(ship: &mut Ship, lines: &mut Vec<u32>, text: String, next: Next) -> String {
        next.call(ship, lines, text + "!")
    }
    #[before(trace)]
    fn trace_before(_: &mut Ship, lines: &mut Vec<u32>, _: String) {
        lines.push(0);
    }
    #[methods]
    impl Ship {
        #[after(trace)]
        #[track_caller]
        fn trace_after(&mut self, lines: &mut Vec<u32>, _: String) {
            lines.push(Location::caller().line());
        }
    }
    let (mut ship, mut lines) = (Ship::new(), Vec::new());
    trace::add_before([ship.class()], |_, lines, _| lines.push(1)).unwrap();
    let (text, line) = (trace(&mut ship, &mut lines, "a".into()), line!());
    assert_eq!((&*text, &lines[..]), ("a!", &[1, 0, line, line][..]));
    let text = trace::try_call(&mut ship, &mut lines, "b".into());
    assert_eq!(text.unwrap(), "b!");
}

#[test]
fn track_caller_works_in_sealed_block() {
    sealed! {
        #[generic]
        #[track_caller]
        fn get_line(_: &Body) -> u32;

        #[method(get_line)]
        #[track_caller]
        fn get_ship_line(_: &Ship) -> u32 { Location::caller().line() }
    }
    assert_eq!(get_line(&Ship::new()), line!());
    assert!(panic_message(|| get_line(&Rock::new())).contains("no applicable method"));
}

#[test]
fn track_caller_works_with_lifetime_bounds() {
    #[generic]
    #[track_caller]
    fn select<'a, 'b: 'a>(_: &'a Body, text: &'b str, lines: &mut Vec<u32>) -> &'a str {
        lines.push(Location::caller().line());
        text
    }
    #[method(select)]
    #[track_caller]
    fn select_ship<'a, 'b: 'a>(
        ship: &'a Ship,
        text: &'b str,
        lines: &mut Vec<u32>,
        next: Next,
    ) -> &'a str {
        lines.push(Location::caller().line());
        next.call(ship, &text[1..], lines)
    }
    let (ship, mut lines) = (Ship::new(), Vec::new());
    select::add_before([ship.class()], |_, _, lines| lines.push(0)).unwrap();
    let (text, line) = (select(&ship, "ab", &mut lines), line!());
    assert_eq!((text, lines), ("b", vec![0, line, line]));
}

#[test]
fn track_caller_reaches_each_method_of_combination() {
    #[generic(combination = list)]
    #[track_caller]
    fn list_lines(_: &Body, offset: u32) -> Vec<u32> {
        Location::caller().line() + offset
    }
    #[method(list_lines)]
    #[track_caller]
    fn get_ship_line(_: &Ship, _: u32) -> u32 {
        Location::caller().line()
    }
    #[around(list_lines)]
    #[track_caller]
    fn append_rock_line(rock: &Rock, offset: u32, next: Next) -> Vec<u32> {
        [next.call(rock, offset), vec![Location::caller().line()]].concat()
    }
    let (ship, rock) = (Ship::new(), Rock::new());
    let (lines, line) = (list_lines(&ship, 1000), line!());
    assert_eq!(lines, [line, line + 1000]);

    list_lines::add_primary([rock.class()], |_, offset| offset).unwrap();
    let (lines, line) = (list_lines(&rock, 7), line!());
    assert_eq!(lines, [7, line + 7, line]);
    assert_eq!(list_lines::try_call(&rock, 7).unwrap().len(), 3);
}

#[test]
fn tracked_combination_skips_methods_after_final_result() {
    #[generic(combination = or)]
    #[track_caller]
    fn is_visible(_: &Body, log: &mut Log) -> bool {
        log.push("body");
        false
    }
    #[method(is_visible)]
    fn is_ship_visible(_: &Ship, log: &mut Log) -> bool {
        log.push("ship");
        true
    }
    let mut log = Log::new();
    assert!(is_visible(&Ship::new(), &mut log) && !is_visible(&Rock::new(), &mut log));
    assert_eq!(log, ["ship", "body"]);
}

#[test]
fn track_caller_reaches_methods_of_trait() {
    #[methods]
    trait Locate {
        #[track_caller]
        fn get_line(&self) -> u32 {
            Location::caller().line()
        }
    }
    #[class(implements(Locate))]
    struct Probe {}
    #[class(extends(Probe))]
    struct OffsetProbe {}
    #[methods]
    impl Locate for OffsetProbe {
        #[track_caller]
        fn get_line(&self, next: Next) -> u32 {
            next.call(self) + Location::caller().line()
        }
    }
    assert_eq!(Probe::new().get_line(), line!());
    assert_eq!(OffsetProbe::new().get_line(), 2 * line!());
}

/// The test is that this module compiles. `tests/compile_fail` checks the lints that must occur.
#[deny(warnings)]
mod lints {
    use super::*;

    #[class]
    #[deprecated]
    pub struct Legacy {
        pub width: u8,
    }

    #[allow(deprecated)]
    #[methods]
    impl Legacy {
        #[generic]
        pub fn get_double(&self) -> u8 {
            self.width() * 2
        }

        #[around(Self::get_double)]
        #[must_use]
        #[deprecated]
        #[allow(unused_variables)]
        fn add_one(&self, next: Next) -> u8 {
            let unused = 0;
            next.call(self) + 1
        }
    }

    #[generic]
    #[allow(deprecated, non_snake_case)]
    fn getWidth(legacy: &Legacy) -> u8 {
        *legacy.width()
    }

    #[test]
    #[allow(deprecated)]
    fn allow_covers_generated_items() {
        let legacy = Legacy::new(2);
        assert_eq!((legacy.get_double(), getWidth(&legacy)), (5, 2));
    }
}
