//! Builds the peers' programs and asks them for one round at a time.
//!
//! A program reads a case's name on a line, and answers `name<TAB>value<TAB>checksum`. It is idle
//! between requests, so its rounds interleave with those of the other implementations.

use std::env::{self, consts::EXE_SUFFIX};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::tools::{build_dir, cargo, run, source, tool};
use crate::workload::Sample;

/// An implementation in another process. Most have a program under `peers/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    /// bevy_reflect and arc-swap, which need only Cargo.
    Crates,
    /// The glib crate, which needs GObject's C library.
    Glib,
    /// SBCL's CLOS.
    Sbcl,
    /// The whole programs in SBCL's CLOS.
    SbclPrograms,
    /// Boost.OpenMethod.
    OpenMethod,
    /// CPython.
    Python,
    /// This program, built with the dev profile.
    Dev,
}

impl Peer {
    /// What to install or set, if this machine lacks the peer.
    pub fn missing(self) -> Option<&'static str> {
        let (probe, remedy) = match self {
            Self::Crates | Self::Dev => return None,
            Self::Glib => (
                run(tool("PKG_CONFIG", "pkg-config").args(["--exists", "gobject-2.0"])),
                "pkg-config does not find gobject-2.0: install GLib's development files",
            ),
            Self::Sbcl | Self::SbclPrograms => (
                run(tool("SBCL", "sbcl").arg("--version")),
                "SBCL does not start: put `sbcl` on PATH, or set SBCL",
            ),
            Self::OpenMethod => (
                run(cxx().args(["-xc++", "-M", "-include", "boost/openmethod.hpp", "-"])),
                "no C++ compiler finds boost/openmethod.hpp: set CXX or BOOST_INCLUDE_DIR",
            ),
            Self::Python => (
                run(tool("PYTHON", "python3").arg("--version")),
                "Python does not start: put `python3` on PATH, or set PYTHON",
            ),
        };
        probe.is_err().then_some(remedy)
    }

    /// Builds the peer's program, and returns the command that runs it.
    pub fn build(self) -> Result<Command> {
        let script = |mut interpreter: Command, options: &[&str], file| {
            interpreter.args(options).arg(source(file));
            Ok(interpreter)
        };
        match self {
            Self::Crates => build_rust("crates", ""),
            Self::Glib => build_rust("gobject", "glib"),
            Self::Sbcl => script(tool("SBCL", "sbcl"), &["--script"], "peers/clos.lisp"),
            Self::SbclPrograms => {
                script(tool("SBCL", "sbcl"), &["--script"], "peers/programs.lisp")
            }
            Self::Python => script(tool("PYTHON", "python3"), &[], "peers/cpython.py"),
            Self::Dev => {
                let target_dir = build_dir("dev")?;
                run(cargo("build", &source(""), &target_dir).args(["--bin", "speed"]))?;
                let mut program = Command::new(target_dir.join(format!("debug/speed{EXE_SUFFIX}")));
                program.arg("--serve");
                Ok(program)
            }
            Self::OpenMethod => {
                let program = build_dir("peers")?.join(format!("openmethod{EXE_SUFFIX}"));
                run(cxx()
                    .args(["-O2", "-falign-loops=64", "-DNDEBUG", "-o"])
                    .args([&program, &source("peers/openmethod.cpp")]))?;
                Ok(Command::new(program))
            }
        }
    }
}

fn cxx() -> Command {
    let mut compiler = tool("CXX", "g++");
    compiler.arg("-std=c++17");
    if let Some(dir) = env::var_os("BOOST_INCLUDE_DIR") {
        compiler.arg("-isystem").arg(dir);
    }
    compiler
}

fn build_rust(binary: &str, features: &str) -> Result<Command> {
    let target_dir = build_dir("peers")?;
    let options = ["--release", "--bin", binary, "--features", features];
    run(cargo("build", &source("peers"), &target_dir).args(options))?;
    let program = target_dir.join(format!("release/{binary}{EXE_SUFFIX}"));
    Ok(Command::new(program))
}

/// A peer's running program.
pub struct Process {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Process {
    /// Starts a command that [`Peer::build`] returned.
    pub fn start(command: &mut Command) -> Result<Self> {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.with_context(|| format!("cannot start {command:?}"))?;
        let answers = BufReader::new(child.stdout.take().context("no pipe from the peer")?);
        Ok(Self { child, answers })
    }

    /// Has the program run one round of the case `request`.
    pub fn round(&mut self, request: &str) -> Result<Sample> {
        let requests = self.child.stdin.as_mut().context("no pipe to the peer")?;
        requests.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        let length = self.answers.read_line(&mut line)?;
        ensure!(length > 0, "the peer ended without answering `{request}`");
        parse_answer(request, &line)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the program's input, which tells it to end.
        let _ = self.child.wait();
    }
}

/// Reads the line `name<TAB>value<TAB>checksum`. A size has no checksum.
pub fn parse_answer(name: &str, line: &str) -> Result<Sample> {
    let parse = || {
        let mut fields = line.trim_end().split('\t');
        fields.next().filter(|&answered| answered == name)?;
        let value = fields.next()?.parse().ok();
        Some(Sample {
            value: value.filter(|value: &f64| value.is_finite() && *value > 0.0)?,
            checksum: fields.next().map(str::parse).transpose().ok()?,
        })
    };
    parse().with_context(|| format!("expected `{name}<TAB>value<TAB>checksum`, got {line:?}"))
}
