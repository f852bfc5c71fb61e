//! Runs a copy of the example without a terminal, and makes the edits that its plugin suggests.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

/// Only there to end a run that hangs. The first answer waits for a clean build.
const PATIENCE: Duration = Duration::from_secs(600);

struct Example {
    /// It ends when its input is dropped.
    process: Child,
    lines: Receiver<String>,
    source: PathBuf,
}

impl Example {
    fn start() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
        let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("live");
        copy_folder(&root.join("examples/live"), &copy.join("live"));
        fs::copy(root.join("Cargo.lock"), copy.join("Cargo.lock")).unwrap();
        let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap();
        let inherited = &manifest[manifest.find("[workspace.package]").unwrap()..];
        let library = format!("'{}'", root.join("fixed-class").display());
        let inherited = inherited.replace("\"fixed-class\"", &library);
        let manifest = format!("[workspace]\nresolver = '3'\nmembers = ['live/*']\n{inherited}");
        fs::write(copy.join("Cargo.toml"), manifest).unwrap();

        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "-p", "live", "--target-dir", "target"]);
        cargo.current_dir(&copy);
        cargo.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = cargo.spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.try_for_each(|line| sender.send(line.unwrap())));
        Self {
            process,
            lines,
            source: copy.join("live/plugin/src/lib.rs"),
        }
    }

    /// What it prints next, down to the floor of the tank.
    fn answer(&self) -> String {
        let mut answer = String::new();
        while !answer.contains("._.,:") {
            answer += &(self.lines.recv_timeout(PATIENCE).unwrap() + "\n");
        }
        answer
    }

    #[track_caller]
    fn edit(&self, from: &str, to: &str, expected: &[&str]) {
        let source = fs::read_to_string(&self.source).unwrap();
        assert!(source.contains(from), "the plugin has no `{from}`");
        let saved = self.source.with_extension("new");
        fs::write(&saved, source.replace(from, to)).unwrap();
        fs::rename(saved, &self.source).unwrap();
        let answer = self.answer();
        assert!(expected.iter().all(|it| answer.contains(it)), "{answer}");
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap();
        }
    }
}

#[test]
fn the_suggested_edits_do_what_they_say() {
    let mut example = Example::start();
    let answer = example.answer();
    assert!(answer.contains("new classes: Bubble, Fish"), "{answer}");

    example.edit("><{turns}>", "><(({turns}°>", &["reloaded", "°"]);
    example.edit("// 2: ", "", &["added colour", "°"]);
    example.edit("// 3: ", "", &["new classes: Shark", "==^=="]);
    let refusal = "slot `turns` of class `Fish` has changed from `u32` to `u16`";
    example.edit("pub turns: u32", "pub turns: u16", &[refusal, "°"]);
    example.edit("// 5: ", "", &["converted turns", "°"]);
    example.edit("% 10", "% ten", &["cannot find value `ten`", "°"]);
    example.edit("% ten", "% \"ten\".parse::<u16>().unwrap()", &["panicked"]);
    example.edit("\"ten\"", "\"10\"", &["reloaded", "==^=="]);

    assert!(example.process.wait().unwrap().success());
}
