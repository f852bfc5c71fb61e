use std::sync::Arc;

use loom::thread;

use crate::support::signal::{Callbacks, Signal, StaleFlag};
use crate::sync::{AtomicBool, Ordering};

#[test]
fn a_reader_without_a_lock_sees_the_change_or_turns_stale() {
    loom::model(|| {
        let (signal, changed) = (Arc::new(Signal::new()), Arc::new(AtomicBool::new(false)));
        assert!(!signal.has_subscribers());
        let writer = thread::spawn({
            let (signal, changed) = (Arc::clone(&signal), Arc::clone(&changed));
            move || {
                changed.store(true, Ordering::Release);
                signal.mark(&mut Callbacks::default());
            }
        });
        let flag = StaleFlag::default();
        flag.subscribe(&signal);
        let saw_change = changed.load(Ordering::Acquire);
        writer.join().unwrap();
        assert!(saw_change || flag.is_stale());
    });
}

#[test]
fn a_flag_may_be_dropped_while_it_is_marked() {
    loom::model(|| {
        let signal = Arc::new(Signal::new());
        let (dropped, kept) = (StaleFlag::default(), StaleFlag::default());
        dropped.subscribe(&signal);
        kept.subscribe(&signal);
        let reader = thread::spawn(move || {
            dropped.is_stale();
            drop(dropped);
        });
        signal.mark(&mut Callbacks::default());
        reader.join().unwrap();
        assert!(kept.is_stale());
        assert!(!signal.has_subscribers());
    });
}
