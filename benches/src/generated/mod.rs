//! The rows that measure whole crates, which are written and built under the target directory.

pub mod compile;
pub mod growth;
pub mod plugin;
pub mod start_up;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::{build_dir, cargo, run, source};

const FIXED_CLASS: &str = "fixed-class = { path = '{workspace}/fixed-class' }";

/// What a generated crate builds.
#[derive(Clone, Copy)]
enum Kind {
    Library,
    Program,
    Plugin,
}

/// A generated crate on disk.
struct Package {
    name: &'static str,
    kind: Kind,
    dir: PathBuf,
    /// Shared by all generated crates, so that each dependency is built once.
    target_dir: PathBuf,
}

impl Package {
    /// Writes a crate of one file. In `dependencies`, `{workspace}` stands for this repository.
    fn write(name: &'static str, kind: Kind, dependencies: &str, code: &str) -> Result<Self> {
        let target = match kind {
            Kind::Library => "[lib]".to_owned(),
            Kind::Program => format!("[[bin]]\nname = '{name}'"),
            Kind::Plugin => "[lib]\ncrate-type = ['cdylib']".to_owned(),
        };
        let dependencies = dependencies.replace("{workspace}", &source("..").to_string_lossy());
        let manifest = format!(
            "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n\
             {target}\npath = 'code.rs'\n[dependencies]\n{dependencies}\n"
        );
        let dir = build_dir(&format!("generated/{name}"))?;
        for (file, text) in [("Cargo.toml", &*manifest), ("code.rs", code)] {
            // An untouched file keeps Cargo from building it again on the next run.
            let file = dir.join(file);
            if !fs::read_to_string(&file).is_ok_and(|old| old == text) {
                fs::write(&file, text).with_context(|| format!("writing {}", file.display()))?;
            }
        }
        let target_dir = build_dir("generated/target")?;
        Ok(Self {
            name,
            kind,
            dir,
            target_dir,
        })
    }

    fn cargo(&self, subcommand: &str) -> Command {
        cargo(subcommand, &self.dir, &self.target_dir)
    }

    fn release(&self) -> Result<PathBuf> {
        self.build("release")
    }

    /// Builds the crate, and returns the file that it made.
    fn build(&self, profile: &str) -> Result<PathBuf> {
        run(self.cargo("build").args(["--profile", profile]))?;
        let folder = if profile == "dev" { "debug" } else { profile };
        let name = self.name;
        Ok(self.target_dir.join(folder).join(match self.kind {
            Kind::Library => format!("lib{name}.rlib"),
            Kind::Program => format!("{name}{EXE_SUFFIX}"),
            Kind::Plugin => format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"),
        }))
    }
}

/// The lines that `line` gives for the numbers below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}
