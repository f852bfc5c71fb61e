//! `async` generic functions and methods.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::thread;

use fixed_class::{Key, Pool};

use super::attributes::record_spans;
use super::*;

/// Returns `Pending` once.
pub(super) async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|_| match std::mem::replace(&mut has_yielded, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

fn poll_once<F: Future>(future: std::pin::Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub(super) fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll_once(future.as_mut()) {
            return output;
        }
    }
}

/// Polls `future` on a new thread each time.
pub(super) fn block_on_threads<F: Future<Output: Send> + Send>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        let state = thread::scope(|scope| scope.spawn(|| poll_once(future.as_mut())).join());
        if let Poll::Ready(output) = state.unwrap() {
            return output;
        }
    }
}

#[class]
struct Job {
    #[slot(default)]
    pub log: Vec<String>,
}

#[class(extends(Job))]
struct Backup {}

#[class(extends(Armed, Backup))]
struct ArmedBackup {}

#[methods]
impl Job {
    #[generic]
    async fn run(&mut self, label: &str, mut count: u32) -> u32 {
        yield_now().await;
        count += 1;
        self.log.push(format!("default {label} {count}"));
        count
    }
}

#[methods]
impl Backup {
    #[around(Job::run)]
    async fn run_around(&mut self, label: &str, count: u32, next: Next) -> u32 {
        self.log.push("around starts".to_owned());
        yield_now().await;
        let label = label.to_uppercase();
        let result = next.call(self, &label, count).await;
        self.log.push("around ends".to_owned());
        result * 10
    }

    #[before(Job::run)]
    async fn run_before(&mut self, label: &str, _: u32) {
        yield_now().await;
        self.log.push(format!("before {label}"));
    }

    #[method(Job::run)]
    async fn run(&mut self, label: &str, count: u32, next: Next) -> u32 {
        yield_now().await;
        self.log.push("primary".to_owned());
        next.call(self, label, count * 2).await
    }
}

#[after(Job::run)]
async fn run_after(backup: &mut Backup, _: &str, count: u32) {
    yield_now().await;
    backup.log.push(format!("after {count}"));
}

#[test]
fn methods_run_in_order_across_threads() {
    let (mut job, mut armed) = (Backup::new().upcast::<Job>(), ArmedBackup::new());
    let results = block_on_threads(async { [job.run("a", 2).await, armed.run("a", 2).await] });
    assert_eq!(results, [50, 50]);
    let expected = [
        "around starts",
        "before A",
        "primary",
        "default A 5",
        "after 2",
        "around ends",
    ];
    assert_eq!([job.log(), armed.log()], [&expected; 2]);
}

#[test]
fn dropped_future_runs_no_further_method() {
    let mut backup = Backup::new();
    drop(backup.run("a", 1));
    assert!(backup.log().is_empty());
    {
        let mut future = pin!(backup.run("a", 1));
        assert!((0..3).all(|_| poll_once(future.as_mut()).is_pending()));
    }
    assert_eq!(backup.log(), &["around starts", "before A"]);
}

#[test]
fn result_borrows_from_one_argument() {
    #[generic]
    async fn get_name<'a>(body: &'a Body, _: &mut Vec<&str>) -> &'a str {
        body.name()
    }
    #[around(get_name)]
    async fn trim_name<'a>(ship: &'a Ship, words: &mut Vec<&str>, next: Next) -> &'a str {
        words.clear();
        next.call(ship, words).await.trim()
    }
    #[generic]
    async fn choose<'a, 'b: 'a>(_: &'a Body, fallback: &'b str) -> &'a str {
        fallback
    }
    let ship = make!(Ship { name: " a ".into() });
    let name = {
        let word = String::from("word");
        block_on_threads(get_name(&ship, &mut vec![&word]))
    };
    assert_eq!((name, block_on_threads(choose(&ship, "b"))), ("a", "b"));
}

#[test]
fn local_class_or_argument_allows_future_that_is_not_send() {
    #[class(local)]
    struct Window {}
    #[generic]
    async fn redraw(_: &Window) -> u8 {
        let frame = Rc::new(1);
        yield_now().await;
        *frame
    }
    #[generic]
    async fn count(_: &Body, counter: Rc<Cell<u8>>) {
        counter.set(counter.get() * 10);
    }
    #[before(count)]
    async fn increment(_: &Ship, counter: Rc<Cell<u8>>) {
        yield_now().await;
        counter.set(counter.get() + 1);
    }
    redraw::add_around([Class::of::<Window>()], |window, next| {
        let offset = Rc::new(2);
        Box::pin(async move { next.call(window).await + *offset })
    })
    .unwrap();
    let counter = Rc::new(Cell::new(0));
    block_on(count(&Ship::new(), Rc::clone(&counter)));
    assert_eq!((block_on(redraw(&Window::new())), counter.get()), (3, 10));
}

#[test]
fn removed_closure_lives_until_future_is_dropped() {
    #[generic]
    async fn describe(_: &Body, log: &mut Vec<String>, text: &str) -> usize {
        log.push(text.to_owned());
        1
    }
    let (ship, resource) = (Ship::new(), Arc::new("before"));
    let captured = Arc::clone(&resource);
    let around = describe::add_around([ship.class()], |ship, log, text, next| {
        Box::pin(async move {
            yield_now().await;
            next.call(ship, log, &text[1..]).await + 1
        })
    });
    let before = describe::add_before([ship.class()], move |_, log, text| {
        let prefix = *captured;
        Box::pin(async move { log.push(format!("{prefix} {text}")) })
    });
    let mut log = Vec::new();
    {
        let mut future = pin!(describe(&ship, &mut log, "abc"));
        assert!(poll_once(future.as_mut()).is_pending());
        describe::remove_method(around.unwrap()).unwrap();
        describe::remove_method(before.unwrap()).unwrap();
        assert_eq!(Arc::strong_count(&resource), 2);
        assert_eq!(block_on_threads(future), 2);
    }
    assert_eq!(log, ["before bc", "bc"]);
    assert_eq!(Arc::strong_count(&resource), 1);
}

#[test]
fn try_call_returns_dispatch_errors() {
    #[generic]
    async fn get_speed(_: &Body) -> u8;
    #[method(get_speed)]
    async fn get_ship_speed(ship: &Ship, next: Next) -> u8 {
        yield_now().await;
        next.call(ship).await
    }
    #[method(get_speed)]
    async fn get_fighter_speed(_: &Fighter) -> u8 {
        9
    }
    let call =
        |body: &Body| block_on_threads(get_speed::try_call(body)).map_err(|error| error.kind());
    assert_eq!(call(&Rock::new()), Err(ErrorKind::NoApplicableMethod));
    assert_eq!(call(&Ship::new()), Err(ErrorKind::NoNextMethod));
    assert_eq!(call(Fighter::new().upcast_ref()), Ok(9));
    assert!(panic_message(|| block_on(get_speed(&Ship::new()))).contains("no next method"));
}

#[test]
fn combinations_await_each_method_and_short_circuit() {
    sealed! {
        #[generic(combination = list)]
        async fn list_parts(_: &Body) -> Vec<&'static str> { "hull" }

        #[method(list_parts)]
        async fn get_engine(_: &Ship) -> &'static str {
            yield_now().await;
            "engine"
        }
    }
    #[generic(combination = and)]
    async fn is_ready(_: &Body, log: &mut Log) -> bool {
        log.push("body");
        true
    }
    #[method(is_ready)]
    async fn is_ship_ready(ship: &Ship, log: &mut Log) -> bool {
        log.push("ship");
        !ship.is::<Fighter>()
    }
    let mut log = Log::new();
    assert_eq!(
        block_on_threads(list_parts(&Ship::new())),
        ["engine", "hull"]
    );
    assert!(block_on_threads(is_ready(&Ship::new(), &mut log)));
    assert!(!block_on_threads(is_ready(&Fighter::new(), &mut log)));
    assert_eq!(log, ["ship", "body", "ship"]);
}

#[test]
fn recursive_call_needs_no_box() {
    #[class]
    struct Node {
        pub child: Option<Obj<Node>>,
    }
    #[methods]
    impl Node {
        #[generic]
        async fn get_depth(&self) -> usize {
            match self.child() {
                Some(child) => 1 + child.get_depth().await,
                None => 1,
            }
        }
    }
    assert_eq!(
        block_on_threads(Node::new(Some(Node::new(None))).get_depth()),
        2
    );
}

#[test]
fn handles_and_keys_dispatch() {
    #[class(extends(Body))]
    struct Probe {}
    #[methods]
    impl Probe {
        #[generic]
        async fn rename(self: &Shared<Self>, name: &str) {
            yield_now().await;
            self.write().set_name(name.to_owned());
        }
    }
    #[generic(dispatch(key in pool))]
    async fn remove(pool: &mut Pool<Body>, key: Key<Body>) -> bool {
        yield_now().await;
        pool.remove(key).is_some()
    }
    let probe = Shared::new(Probe::new());
    block_on_threads(async { probe.rename("a").await });
    assert_eq!(probe.read().name(), "a");

    let mut pool = Pool::<Body>::new();
    let key = pool.insert(Ship::new());
    assert!(block_on_threads(remove(&mut pool, key)));
    assert!(block_on(remove::try_call(&mut pool, key)).is_err());
}

#[test]
fn instrument_uses_declared_names() {
    #[class]
    struct Client {}
    #[methods]
    impl Client {
        #[generic]
        #[tracing::instrument(skip(self))]
        async fn fetch(&self, path: &str) -> usize;

        #[method(Self::fetch)]
        #[tracing::instrument(skip_all)]
        async fn fetch_cached(&self, path: &str) -> usize {
            path.len()
        }
    }
    let spans = record_spans(|| assert_eq!(block_on(Client::new().fetch("ab")), 2));
    assert_eq!(spans, [r#"fetch path="ab""#, "fetch_cached"]);
    assert_eq!(block_on_threads(Client::new().fetch("abc")), 3);
}

#[test]
fn result_need_not_be_send() {
    type Outcome = Result<(), Box<dyn std::error::Error>>;
    #[generic]
    async fn dock(_: Obj<Body>) -> Outcome {
        Err("no berth".into())
    }
    #[before(dock)]
    async fn approach(_: &mut Ship) {
        yield_now().await;
    }
    let message = block_on_threads(async { dock(Ship::new()).await.unwrap_err().to_string() });
    assert_eq!(message, "no berth");
}

#[test]
fn sealed_group_runs_auxiliary_methods_in_order() {
    sealed! {
        #[methods(group = Docking)]
        impl Body {
            #[generic]
            async fn moor(&self, log: &mut Log) { log.push("primary") }

            #[generic]
            async fn sink(&self) -> ! { panic!("sunk") }
        }

        #[after(Docking::moor)]
        async fn tie_up(_: &Ship, log: &mut Log) { log.push("after") }

        #[before(Docking::moor)]
        async fn slow_down(_: &Ship, log: &mut Log) {
            yield_now().await;
            log.push("before");
        }
    }
    let (fighter, mut log) = (Fighter::new(), Log::new());
    block_on_threads(async { fighter.moor(&mut log).await });
    assert_eq!(log, ["before", "primary", "after"]);
    assert_eq!(panic_message(|| -> u8 { block_on(fighter.sink()) }), "sunk");
}

#[test]
fn closures_of_each_qualifier_borrow_their_arguments() {
    #[generic]
    async fn get_label(body: &Body, log: &mut Vec<&str>, suffix: String) -> usize;
    let (ship, word) = (make!(Ship { name: "ab".into() }), String::from("word"));
    get_label::add_primary([ship.class()], |body, log, suffix, _| {
        Box::pin(async move { body.name().len() + log.len() + suffix.len() })
    })
    .unwrap();
    get_label::add_after([ship.class()], |_, log, _| {
        Box::pin(async move { log.push("after") })
    })
    .unwrap();
    let mut log = vec![word.as_str()];
    assert_eq!(block_on_threads(get_label(&ship, &mut log, "!".into())), 4);
    assert_eq!(log, ["word", "after"]);
}
