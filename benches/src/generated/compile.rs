//! The CPU time of a clean dev build of 200 classes, with their dependencies already built.

use std::time::Duration;

use anyhow::Result;

use super::{FIXED_CLASS, Kind, Package, lines};
use crate::row::Sampler;
use crate::tools::run;
use crate::workload::Sample;

const CLASSES: usize = 200;
const SLOTS: &str = "pub id: u64, pub name: String, pub x: f32, pub y: f32, \
                     pub health: i64, pub alive: bool, pub path: Vec<u32>, pub owner: Option<u64>";

pub fn serde() -> Result<Sampler> {
    let dependency = "serde = { version = '1', features = ['derive'] }";
    let attribute = "#[derive(serde::Serialize, serde::Deserialize)]";
    structs_under("compile_serde", dependency, attribute, CLASSES)
}

pub fn reflect() -> Result<Sampler> {
    let attribute = "#[derive(bevy_reflect::Reflect)]";
    structs_under(
        "compile_reflect",
        "bevy_reflect = '0.20'",
        attribute,
        CLASSES,
    )
}

pub fn classes() -> Result<Sampler> {
    structs_under(
        "compile_classes",
        FIXED_CLASS,
        "#[fixed_class::class]",
        CLASSES,
    )
}

/// The time for each class, in a crate of that many.
pub fn each_of<const COUNT: usize>() -> Result<Sampler> {
    let name = format!("compile_{COUNT}_classes").leak();
    let mut whole = structs_under(name, FIXED_CLASS, "#[fixed_class::class]", COUNT)?;
    Ok(Box::new(move || {
        let sample = whole()?;
        Ok(Sample {
            value: sample.value / COUNT as f64,
            ..sample
        })
    }))
}

fn structs_under(
    name: &'static str,
    dependencies: &str,
    attribute: &str,
    count: usize,
) -> Result<Sampler> {
    let code = lines(count, |class| {
        format!("{attribute} pub struct Class{class} {{ {SLOTS} }}")
    });
    let package = Package::write(name, Kind::Library, dependencies, &code)?;
    run(&mut package.cargo("build"))?;
    Ok(Box::new(move || {
        run(package.cargo("clean").args(["--package", name]))?;
        let before = cpu_time_of_children()?;
        // A caching wrapper would answer without compiling.
        run(package.cargo("build").env("RUSTC_WRAPPER", ""))?;
        Ok(Sample {
            value: (cpu_time_of_children()? - before).as_nanos() as f64,
            checksum: None,
        })
    }))
}

#[cfg(unix)]
fn cpu_time_of_children() -> Result<Duration> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    Ok(Duration::from_micros(micros.try_into()?))
}

#[cfg(not(unix))]
fn cpu_time_of_children() -> Result<Duration> {
    anyhow::bail!("the compiler's CPU time can only be measured on Unix")
}
