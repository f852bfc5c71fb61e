//! Field syntax on an `Obj` that is passed by value, which behaves as on a `Box`.

use std::cell::Cell;
use std::mem::take;

use fixed_class::Old;
use fixed_class::prelude::*;

#[class]
struct Draft {
    lines: Vec<String>,
    #[slot(default)]
    length: usize,
}

#[class(extends(Draft))]
struct Letter {
    sender: String,
}

#[methods]
impl Draft {
    #[generic]
    fn finish(mut self: Obj<Self>) -> String {
        for line in &self.lines {
            self.length += line.len();
        }
        format!("{} ({})", self.lines.join(" "), self.length)
    }

    #[generic]
    fn keep_if_empty(self: Obj<Self>) -> Result<Obj<Self>, usize> {
        let lines = &self.lines;
        if self.lines().is_empty() {
            return Ok(self);
        }
        Err(lines.len() + self.length)
    }

    #[generic]
    async fn count_lines(mut self: Obj<Self>) -> usize {
        let lines = &mut self.lines;
        self.length = std::future::ready(10).await;
        lines.push(String::new());
        lines.len() + self.length
    }
}

fn add_greeting(draft: &mut Draft) {
    draft.lines_mut().insert(0, "Hi".to_owned());
}

#[methods]
impl Letter {
    #[method(Draft::finish)]
    fn finish(mut self: Obj<Self>, next: Next) -> String {
        self.lines.push(take(&mut self.sender));
        add_greeting(&mut self);
        self.lines.push(self.lines.len().to_string());
        next.call(self)
    }
}

#[generic(dispatch(first, second))]
fn merge(mut first: Obj<Draft>, mut second: Obj<Draft>) -> Box<dyn Fn() -> usize> {
    first.lines.append(&mut second.lines);
    Box::new(move || first.lines.len())
}

fn create_draft(lines: &[&str]) -> Obj<Draft> {
    Draft::new(lines.iter().map(|&line| line.to_owned()).collect())
}

#[test]
fn consuming_receiver_borrows_slots_separately() {
    let letter: Obj<Draft> = Letter::new(vec!["Bob".to_owned()], "Ada".to_owned()).upcast();
    assert_eq!(letter.finish(), "Hi Bob Ada 3 (9)");
}

#[test]
fn receiver_is_moved_in_one_branch_while_a_slot_is_borrowed_in_another() {
    assert!(create_draft(&[]).keep_if_empty().is_ok());
    assert_eq!(create_draft(&["a", "b"]).keep_if_empty().err(), Some(2));
}

#[test]
fn dispatched_owners_have_field_syntax_and_move_into_a_closure() {
    assert_eq!(merge(create_draft(&["a"]), create_draft(&["b", "c"]))(), 3);
}

#[test]
fn slot_of_owner_is_borrowed_across_await_in_a_send_future() {
    let mut future: std::pin::Pin<Box<dyn Future<Output = usize> + Send>> =
        Box::pin(create_draft(&["a"]).count_lines());
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert_eq!(future.as_mut().poll(&mut context), 12.into());
}

#[test]
fn owner_is_migrated_on_entry_and_after_assignment() {
    #[class(local)]
    struct Timer {
        pub duration: i64,
        #[slot(default)]
        read_count: Cell<i64>,
    }
    #[fields]
    fn list_durations(mut timer: Obj<Timer>, other: Obj<Timer>) -> [i64; 3] {
        let first = timer.duration;
        timer = other;
        timer.read_count.set(1);
        let second = timer.duration;
        Obj::migrate(&mut timer).unwrap();
        [first, second, timer.duration + timer.read_count.get()]
    }
    let [first, second] = [1, 2].map(Timer::new);
    let convert = |old: &Old<'_>| Ok(old.slot::<i64>("duration")? * 60);
    let redefinition = Class::of::<Timer>().redefine().migrate("duration", convert);
    redefinition.commit().unwrap();
    assert_eq!(list_durations(first, second), [60, 120, 121]);
}

#[test]
fn owner_stays_one_word_and_unpin_in_generic_code() {
    fn get_size<C: ClassType + ?Sized>() -> usize {
        fn require_unpin<T: Unpin>() {}
        require_unpin::<Obj<C>>();
        size_of::<Option<Obj<C>>>()
    }
    assert_eq!(get_size::<Letter>(), size_of::<usize>());
}
