//! An aquarium whose code you can edit while it runs: `cargo run -p live`.
//!
//! The host owns the objects and knows them only as `Creature`s. Their classes are in the plugin.

mod builder;
mod screen;

use std::error::Error;
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fixed_class::{Namespace, prelude::*, reload};
use shared::Creature;

use screen::{Screen, Sprite};

const FRAME: Duration = Duration::from_millis(50);

type Tank = Vec<Obj<Creature>>;

/// What the screen says under the tank.
enum News {
    Building,
    Good(String),
    Bad(String),
}

fn main() -> Result<(), Box<dyn Error>> {
    let (sender, news) = mpsc::channel();
    let plugin = builder::start(sender.clone())?;
    // SAFETY: only our own build writes that file, from this workspace.
    let mut watcher = unsafe { reload::watch(plugin) }?;
    let mut screen = Screen::new();
    let (mut tank, mut sprites, mut is_running) = (Tank::new(), Vec::new(), false);

    // The plugin's panics reach this hook too.
    let panics = sender.clone();
    panic::set_hook(Box::new(move |panic| {
        _ = panics.send(News::Bad(panic.to_string()));
    }));

    while screen.is_open() {
        match watcher.poll() {
            Some(Ok(report)) => {
                sender.send(News::Good(report.to_string()))?;
                is_running = survives(|| stock(&mut tank));
            }
            Some(Err(refusal)) => sender.send(News::Bad(refusal.to_string()))?,
            None => {}
        }
        // After a panic, the tank stands still until the next load.
        is_running = is_running && survives(|| sprites = tank.iter_mut().map(step).collect());
        match screen.draw(&sprites, &news) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            drawn => drawn?,
        }
        thread::sleep(FRAME);
    }
    Ok(())
}

fn stock(tank: &mut Tank) {
    match Namespace::global().lookup::<fn(&mut Tank)>("aquarium.stock") {
        Ok(stock) => stock(tank),
        Err(error) => panic!("{error}"),
    }
}

fn step(creature: &mut Obj<Creature>) -> Sprite {
    creature.live(FRAME.as_secs_f32());
    (*creature.x(), *creature.y(), creature.look())
}

fn survives(run: impl FnOnce()) -> bool {
    panic::catch_unwind(AssertUnwindSafe(run)).is_ok()
}
