//! Loading a plugin again whenever its file is rewritten.
//!
//! Invariant: every version of the file at `Watcher::path` meets the safety conditions of `load`.
#![allow(unsafe_code)]

use std::fmt::{self, Debug, Formatter};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant};

use super::file::FileVersion;
use super::load::LoadedPlugins;
use super::{Loader, Report};
use crate::{Error, ErrorKind};

/// How long a file must be unmodified before the watcher assumes that its writer has finished.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(250);

/// Watches a plugin's file. [`watch`](super::watch) creates it, and it loads nothing until it is
/// polled.
///
/// ```no_run
/// // SAFETY: only our own build writes that file.
/// let mut watcher = unsafe { fixed_class::reload::watch("target/debug/libgame.so") }?;
/// loop {
///     match watcher.poll() {
///         Some(Ok(report)) => println!("{report}"),
///         Some(Err(error)) => eprintln!("{error}"),
///         None => {}
///     }
///     // Draw a frame.
/// }
/// # Ok::<(), fixed_class::Error>(())
/// ```
pub struct Watcher {
    loader: Loader,
    path: PathBuf,
    last_change: Option<Change>,
}

/// The latest version of the file that the watcher has seen.
struct Change {
    version: FileVersion,
    time: Instant,
    state: State,
}

#[derive(PartialEq)]
enum State {
    /// Another file has taken the path, as it does after a build, so it is probably complete.
    Replaced,
    /// The file has changed in place, or is not a complete library yet.
    Unsettled,
    Reported,
}

impl Watcher {
    /// # Safety
    /// Every version of the file at `path` must meet the conditions of [`load`](super::load()).
    pub(super) unsafe fn new(loader: Loader, path: &Path) -> Result<Self, Error> {
        let path = path::absolute(path).map_err(|error| {
            let message = format!("cannot watch `{}`", path.display());
            Error::new(ErrorKind::Io, message).caused_by(Error::custom(error))
        })?;
        Ok(Self {
            loader,
            path,
            last_change: None,
        })
    }

    /// Loads the plugin if its file has changed, and returns the result. It never waits for a change,
    /// and only reads the file's metadata when there is none, so call it between frames.
    ///
    /// The first poll loads the file, unless that version is already running. A rejected version is
    /// reported once. It returns `None` for a file that is missing or still being written.
    pub fn poll(&mut self) -> Option<Result<Report, Error>> {
        let version = FileVersion::from(fs::metadata(&self.path).ok()?);
        let previous = self.last_change.take_if(|change| change.version != version);
        let change = self.last_change.get_or_insert_with(|| Change {
            version,
            time: Instant::now(),
            state: match previous {
                Some(previous) if previous.version.may_be_same_file(version) => State::Unsettled,
                _ => State::Replaced,
            },
        });
        match change.state {
            State::Reported => return None,
            State::Unsettled if change.time.elapsed() < DEBOUNCE_INTERVAL => return None,
            _ => {}
        }
        let was_replaced = std::mem::replace(&mut change.state, State::Reported) == State::Replaced;
        if LoadedPlugins::contains_version(version) {
            return None;
        }
        // SAFETY: the caller of `Watcher::new` guarantees the conditions of `load` for every version
        // of the file at `self.path`.
        let result = unsafe { self.loader.load(&self.path) };
        if was_replaced && matches!(&result, Err(error) if error.kind() == ErrorKind::BadPluginFile)
        {
            change.state = State::Unsettled;
            return None;
        }
        Some(result)
    }
}

impl Debug for Watcher {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watcher").field(&self.path).finish()
    }
}
