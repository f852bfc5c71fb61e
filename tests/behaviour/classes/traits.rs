//! Traits that subclasses inherit and override, and the traits that owners forward.

use std::error::Error;
use std::fmt::{self, Debug, Display, Formatter};
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom, Write};
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use fixed_class::ClassTrait;
use fixed_class::prelude::*;

use super::panic_message;

#[class(implements(Display))]
pub struct Job {
    pub id: u32,
}

#[methods]
impl Display for Job {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "job {}", self.id)
    }
}

#[class(extends(Job))]
pub struct Backup {}

#[methods]
impl fmt::Display for Backup {
    fn fmt(&self, formatter: &mut Formatter<'_>, next: Next) -> fmt::Result {
        formatter.write_str("backup ")?;
        next.call(self, formatter)
    }
}

#[class(extends(Backup))]
pub struct NightlyBackup {}

#[test]
fn display_dispatches_on_run_time_class() {
    let jobs: [Obj<Job>; 2] = [Job::new(1), Backup::new(2).upcast()];
    assert_eq!(jobs.map(|job| job.to_string()), ["job 1", "backup job 2"]);
}

#[test]
fn subclass_inherits_display_without_declaring_it() {
    assert_eq!(format!("{}", NightlyBackup::inline(3)), "backup job 3");
    let shared = Shared::new(NightlyBackup::new(4));
    assert_eq!(format!("{}", shared.read()), "backup job 4");
}

#[test]
fn run_time_subclass_inherits_and_overrides_display() {
    let parents = [Class::of::<Backup>()];
    let class = Class::define("Restore").parents(parents).commit().unwrap();
    let instance = class.instantiate().set("id", 5_u32);
    let job = instance.finish_as::<Job>().unwrap();
    assert_eq!(job.to_string(), "backup job 5");
    let function = <dyn Display as ClassTrait>::Functions::FMT;
    function
        .add_primary([class], |_, formatter, _| formatter.write_str("restore"))
        .unwrap();
    assert_eq!(job.to_string(), "restore");
}

#[class(abstract, implements(Error))]
#[derive(Debug)]
pub struct AppError {}

#[class(extends(AppError))]
#[derive(Debug)]
pub struct TimeoutError {}

#[methods]
impl Display for AppError {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} occurred", self.class().name())
    }
}

#[class(extends(AppError))]
#[derive(Debug)]
pub struct ReadError {
    pub cause: io::Error,
}

#[methods]
impl Error for ReadError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.cause)
    }
}

#[test]
fn error_source_dispatches_through_boxed_error() {
    fn read_file() -> Result<(), Obj<AppError>> {
        let result = Err(io::Error::other("disk"));
        result.map_err(|cause| ReadError::new(cause).upcast::<AppError>())?
    }
    let error: Box<dyn Error + Send + Sync> = read_file().unwrap_err().into();
    assert_eq!(error.to_string(), "ReadError occurred");
    assert_eq!(error.source().unwrap().to_string(), "disk");
    assert!(TimeoutError::new().source().is_none());
}

#[methods]
trait Speak: Debug + Send {
    fn get_sound(&self) -> &str;

    fn set_volume(&mut self, volume: u8);

    fn repeat_sound(&self, (mut count, separator): (usize, &str)) -> String {
        count += 1;
        vec![self.get_sound(); count].join(separator)
    }

    fn describe_speaker(&self) -> String {
        format!("{self:?}")
    }

    fn into_sound(self) -> String
    where
        Self: Sized,
    {
        self.get_sound().to_owned()
    }
}

#[methods]
pub trait Weigh: Walk {
    fn get_weight(&self) -> u32 {
        self.get_leg_count() * 10
    }
}

#[methods]
pub trait Walk {
    fn get_leg_count(&self) -> u32;
}

#[class(implements(Speak, Walk, Weigh))]
#[derive(Debug)]
pub struct Animal {
    #[slot(default)]
    pub volume: u8,
}

#[methods]
impl Speak for Animal {
    fn get_sound(&self) -> &str {
        "hm"
    }

    fn set_volume(&mut self, volume: u8) {
        self.volume = volume;
    }
}

#[class(extends(Animal))]
#[derive(Debug)]
pub struct Dog {
    pub sound: String,
}

#[methods]
impl Speak for Dog {
    fn get_sound(&self) -> &str {
        &self.sound
    }

    fn repeat_sound(&self, format: (usize, &str), next: Next) -> String {
        next.call(self, format) + "!"
    }
}

#[methods]
impl Walk for Dog {
    fn get_leg_count(&self) -> u32 {
        4
    }
}

#[class(implements(Walk))]
pub struct Pet {}

#[class(extends(Pet, Dog))]
#[derive(Debug)]
pub struct Puppy {}

#[class(extends(Dog))]
#[derive(Debug)]
pub struct TaggedDog<T> {
    pub tag: T,
}

#[derive(Debug)]
struct Radio;

impl Speak for Radio {
    fn get_sound(&self) -> &str {
        "noise"
    }

    fn set_volume(&mut self, _: u8) {}
}

impl Walk for String {
    fn get_leg_count(&self) -> u32 {
        0
    }
}

fn get_echo(speaker: &(impl Speak + ?Sized)) -> String {
    speaker.repeat_sound((1, "-"))
}

#[test]
fn user_trait_dispatches_required_and_provided_methods() {
    let mut animal: Obj<Animal> = Dog::new("woof".into()).upcast();
    assert_eq!(get_echo(&*animal), "woof-woof!");
    assert_eq!(get_echo(&Animal::new()), "hm-hm");
    Speak::set_volume(&mut animal, 3);
    assert_eq!(
        animal.describe_speaker(),
        r#"Dog { volume: 3, sound: "woof" }"#
    );
    assert_eq!(
        (animal.get_weight(), animal.into_sound()),
        (40, "woof".into())
    );
}

#[test]
fn user_trait_is_inherited_through_any_parent() {
    let puppy = Puppy::new("yip".into());
    assert_eq!(get_echo(&*puppy), "yip-yip!");
    assert_eq!(puppy.upcast_ref::<Pet>().get_leg_count(), 4);
    assert_eq!(get_echo(&*TaggedDog::new("arf".into(), 1_u8)), "arf-arf!");
}

#[test]
fn trait_objects_mix_classes_and_plain_types() {
    let speakers: [Box<dyn Speak>; 2] = [Box::new(Dog::new("woof".into())), Box::new(Radio)];
    assert_eq!(
        speakers.map(|speaker| get_echo(&*speaker)),
        ["woof-woof!", "noise-noise"]
    );
    let dog = Dog::new("woof".into());
    let animal: &Animal = &dog;
    let (counted, text): (&dyn Walk, &dyn Walk) = (&animal, &String::new());
    assert_eq!((counted.get_leg_count(), text.get_leg_count()), (4, 0));
}

#[test]
fn missing_required_method_panics_with_function_and_class() {
    let message = panic_message(|| Pet::new().get_leg_count());
    assert!(
        message.contains("get_leg_count") && message.contains("Pet"),
        "{message}"
    );
}

fn clone_mutex(mutex: &Mutex<u32>) -> Mutex<u32> {
    Mutex::new(*mutex.lock().unwrap())
}

#[class]
#[derive(Clone)]
pub struct Counter {
    #[slot(clone = clone_mutex)]
    pub count: Mutex<u32>,
    #[slot(clone = |generation| generation + 1)]
    pub generation: u8,
}

#[class(extends(Counter))]
#[derive(Clone)]
pub struct NamedCounter {
    pub name: String,
}

#[test]
fn slot_clone_function_applies_to_subclasses_and_inline_owners() {
    let original = NamedCounter::inline(Mutex::new(7), 0, "a".into());
    let counter: Obj<Counter> = Obj::from(original.clone()).upcast();
    let copy = counter.clone().downcast::<NamedCounter>().ok().unwrap();
    assert_eq!((*copy.count().lock().unwrap(), *copy.generation()), (7, 2));
    assert_eq!((copy.name().as_str(), original.generation()), ("a", &0));
}

#[class]
pub struct Stream {
    #[slot(default)]
    cursor: Cursor<Vec<u8>>,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cursor_mut().read(buffer)
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.cursor_mut().fill_buf()
    }

    fn consume(&mut self, byte_count: usize) {
        self.cursor_mut().consume(byte_count);
    }
}

impl Write for Stream {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.cursor_mut().write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        Err(io::Error::other("flushed"))
    }
}

impl Seek for Stream {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.cursor_mut().seek(position)
    }
}

#[test]
fn owners_forward_io_traits() {
    fn round_trip(mut stream: impl BufRead + Write + Seek) -> Vec<String> {
        writeln!(stream, "a\nb").unwrap();
        assert_eq!(stream.flush().unwrap_err().to_string(), "flushed");
        stream.rewind().unwrap();
        stream.lines().map(Result::unwrap).collect()
    }
    assert_eq!(round_trip(Stream::new()), ["a", "b"]);
    assert_eq!(round_trip(Stream::inline()), ["a", "b"]);
}

#[class]
pub struct Countdown {
    range: std::ops::Range<u8>,
}

impl Iterator for Countdown {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.range_mut().next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range().size_hint()
    }
}

impl DoubleEndedIterator for Countdown {
    fn next_back(&mut self) -> Option<u8> {
        self.range_mut().next_back()
    }
}

impl ExactSizeIterator for Countdown {}

impl Future for Countdown {
    type Output = &'static str;

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Self::Output> {
        match self.range_mut().next() {
            Some(_) => Poll::Pending,
            None => Poll::Ready("done"),
        }
    }
}

#[test]
fn owners_forward_iterator_traits() {
    let pairs = Vec::from_iter(Countdown::new(5..7).enumerate().rev());
    assert_eq!(pairs, [(1, 6), (0, 5)]);
}

#[test]
fn owners_can_be_awaited() {
    let mut future = pin!(async { (Countdown::new(0..1).await, Countdown::inline(0..0).await) });
    let mut context = Context::from_waker(Waker::noop());
    assert_eq!(future.as_mut().poll(&mut context), Poll::Pending);
    assert_eq!(future.poll(&mut context), Poll::Ready(("done", "done")));
}
