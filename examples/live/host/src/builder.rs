//! Runs Cargo whenever the plugin's source is saved.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{env, fs, thread};

use crate::News;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../plugin/src/lib.rs");

/// Builds on a thread of its own, beside this program and with its profile. Returns the file that
/// the builds write.
pub fn start(news: Sender<News>) -> Result<PathBuf, Box<dyn Error>> {
    let program = env::current_exe()?;
    let folder = program.parent().ok_or("run this with Cargo")?;
    let (target_dir, profile) =
        (folder.parent().zip(folder.file_name())).ok_or("run this with Cargo")?;

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args([
        "build",
        "--quiet",
        "--message-format=short",
        "--color=never",
    ]);
    // Naming the host too gives every dependency the features that it has there.
    cargo.args(["--lib", "-p", "live-plugin", "-p", "live"]);
    cargo.arg("--target-dir").arg(target_dir);
    if profile != "debug" {
        cargo.arg("--profile").arg(profile);
    }

    // One that is left from an earlier run may have other classes than the source has now.
    let plugin = program.with_file_name(format!("{DLL_PREFIX}aquarium{DLL_SUFFIX}"));
    _ = fs::remove_file(&plugin);

    thread::spawn(move || {
        let mut built = None;
        loop {
            let saved = fs::read(SOURCE).ok();
            // An editor may remove or empty the file before it writes it.
            if saved != built && saved.as_ref().is_some_and(|text| !text.is_empty()) {
                built = saved;
                _ = news.send(News::Building);
                if let Err(errors) = build(&mut cargo) {
                    _ = news.send(News::Bad(errors));
                }
            }
            thread::sleep(Duration::from_millis(50));
        }
    });
    Ok(plugin)
}

fn build(cargo: &mut Command) -> Result<(), String> {
    match cargo.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let said = String::from_utf8_lossy(&output.stderr);
            let errors = said.lines().filter(|line| !line.contains("warning: "));
            Err(Vec::from_iter(errors).join("\n"))
        }
        Err(error) => Err(format!("cannot run Cargo: {error}")),
    }
}
