//! The temporary file that the system's loader opens in place of a plugin's own file.
//!
//! Unix deletes it as soon as it is loaded. Windows cannot delete a loaded library, so there the first
//! load in a process deletes the copies of processes that have exited.

use std::env::consts::DLL_SUFFIX;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;
use std::{env, io};

use tempfile::{NamedTempFile, TempPath};

const PREFIX: &str = "fixed-class-";
const RANDOM_LEN: usize = 6;

/// Dropping it deletes the file, if the system allows that.
pub(super) struct PrivateCopy {
    /// On Windows, it prevents another process from deleting the copy before it is loaded. It is
    /// dropped before `path`.
    _reader: File,
    path: TempPath,
}

impl PrivateCopy {
    /// Creates a file with a new name that contains `serial`, and calls `write` to fill it.
    pub(super) fn create(
        serial: u32,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Self> {
        static CLEANUP: Once = Once::new();
        if cfg!(windows) {
            CLEANUP.call_once(delete_stale_copies);
        }
        let mut writer: NamedTempFile = tempfile::Builder::new()
            .prefix(&format!("{PREFIX}{serial}-"))
            .rand_bytes(RANDOM_LEN)
            .suffix(DLL_SUFFIX)
            .make(|path| create_options().write(true).create_new(true).open(path))?;
        write(writer.as_file_mut())?;
        // Windows does not load a file that is open for writing.
        Ok(Self {
            _reader: create_options().read(true).open(writer.path())?,
            path: writer.into_temp_path(),
        })
    }

    pub(super) fn get_path(&self) -> &Path {
        &self.path
    }
}

fn create_options() -> fs::OpenOptions {
    let mut options = File::options();
    // Only the owner has access, since the temporary directory is shared.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // `FILE_SHARE_READ | FILE_SHARE_WRITE`, without `FILE_SHARE_DELETE`.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0x1 | 0x2);
    options
}

fn delete_stale_copies() {
    let entries = fs::read_dir(env::temp_dir()).into_iter().flatten();
    for entry in entries.flatten() {
        if entry.file_name().to_str().is_some_and(is_copy_name) {
            // This fails for a copy that a running process has open or loaded.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_copy_name(name: &str) -> bool {
    let parts = name
        .strip_prefix(PREFIX)
        .and_then(|name| name.strip_suffix(DLL_SUFFIX)?.split_once('-'));
    parts
        .is_some_and(|(serial, random)| serial.parse::<u32>().is_ok() && random.len() == RANDOM_LEN)
}
