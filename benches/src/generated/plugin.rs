//! Loading and reloading plugins, each time in a new host process that times itself.
//!
//! The hosts are in `templates/`. One takes its plugins' paths as its last arguments, and prints
//! `plugin<TAB>ns<TAB>checksum`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{Kind, Package, lines};
use crate::peer::parse_answer;
use crate::row::Sampler;
use crate::tools::{build_dir, run};

const WITH_RELOAD: &str =
    "fixed-class = { path = '{workspace}/fixed-class', features = ['reload'] }";

/// Function `f` adds `f` to its argument. The checksum is the sum of all their results for 1.
pub const FUNCTIONS: usize = 10_000;

pub fn one_table() -> Result<Sampler> {
    let entries = lines(FUNCTIONS, |f| format!("(\"function{f}\", |n| n + {f}),"));
    let code = format!(
        "type Entry = (&'static str, fn(i64) -> i64);
         static TABLE: [Entry; {FUNCTIONS}] = [{entries}];
         #[unsafe(no_mangle)] pub fn table() -> &'static [Entry] {{ &TABLE }}"
    );
    load(
        "table",
        FUNCTIONS,
        Package::write("plugin_table", Kind::Plugin, "", &code)?,
    )
}

pub fn dlsym_each() -> Result<Sampler> {
    symbols("dlsym", FUNCTIONS)
}

/// Looks up the first `count` functions, by the method `dlsym` or `copy`.
pub fn symbols(method: &str, count: usize) -> Result<Sampler> {
    let code = lines(FUNCTIONS, |f| {
        format!("#[unsafe(no_mangle)] pub fn function{f}(n: i64) -> i64 {{ n + {f} }}")
    });
    load(
        method,
        count,
        Package::write("plugin_dlsym", Kind::Plugin, "", &code)?,
    )
}

pub fn inventory() -> Result<Sampler> {
    let entries = lines(FUNCTIONS, |f| {
        format!("inventory::submit! {{ Entry(\"function{f}\", |n| n + {f}) }}")
    });
    let code = format!(
        "struct Entry(&'static str, fn(i64) -> i64);
         inventory::collect!(Entry);
         {entries}
         #[unsafe(no_mangle)] pub fn table() -> &'static [(&'static str, fn(i64) -> i64)] {{
             let mut table = Vec::with_capacity({FUNCTIONS});
             table.extend(inventory::iter::<Entry>().map(|entry| (entry.0, entry.1)));
             table.leak()
         }}"
    );
    let dependency = "inventory = '0.3'";
    load(
        "table",
        FUNCTIONS,
        Package::write("plugin_inventory", Kind::Plugin, dependency, &code)?,
    )
}

fn load(method: &str, count: usize, plugin: Package) -> Result<Sampler> {
    let code = include_str!("../../templates/load_host.rs");
    let host = Package::write("load_host", Kind::Program, "libloading = '0.8'", code)?;
    let arguments = [method, &count.to_string()];
    time_host(host.release()?, &arguments, [plugin.release()?])
}

/// Looks up the first `count` functions.
pub fn exports(count: usize) -> Result<Sampler> {
    let functions = lines(FUNCTIONS, |f| {
        format!("#[fixed_class::export] fn function{f}(n: i64) -> i64 {{ n + {f} }}")
    });
    let code = format!("fixed_class::export_plugin!();\n{functions}");
    let plugin = Package::write("plugin_exports", Kind::Plugin, WITH_RELOAD, &code)?;
    let code = include_str!("../../templates/exports_host.rs");
    let host = Package::write("exports_host", Kind::Program, WITH_RELOAD, code)?;
    time_host(host.release()?, &[&count.to_string()], [plugin.release()?])
}

pub fn hot_lib_reloader() -> Result<Sampler> {
    reload("default")
}

/// Waits 1 ms for a write to settle, not 500. That is safe here, since the file appears whole.
pub fn hot_lib_reloader_tuned() -> Result<Sampler> {
    reload("1")
}

fn reload(debounce_millis: &str) -> Result<Sampler> {
    let version = |name, number: u8| {
        let code = format!("#[unsafe(no_mangle)] pub fn version() -> i64 {{ {number} }}");
        Package::write(name, Kind::Plugin, "", &code)?.release()
    };
    let code = include_str!("../../templates/reload_host.rs");
    let host = Package::write(
        "reload_host",
        Kind::Program,
        "hot-lib-reloader = '0.8'",
        code,
    )?;
    let plugins = [version("reload_old", 1)?, version("reload_new", 2)?];
    time_host(host.release()?, &[debounce_millis], plugins)
}

/// The new version also adds a slot to a class, of which the host holds 1,024 instances.
pub fn watcher(profile: &str) -> Result<Sampler> {
    let version = |number: u8, slot: &str| {
        let code = format!(
            "use fixed_class::{{export, prelude::*}};
             fixed_class::export_plugin!();
             #[class] pub struct Unit {{ {slot} pub health: i64 }}
             #[export] fn spawn() -> Obj<Object> {{ Unit::new(100).upcast() }}
             #[export] fn version() -> i64 {{ {number} }}"
        );
        // Versions of a plugin have one name, so each is copied before the next is built.
        let built = Package::write("watched", Kind::Plugin, WITH_RELOAD, &code)?.build(profile)?;
        let kept = built.with_extension(number.to_string());
        fs::copy(built, &kept)?;
        anyhow::Ok(kept)
    };
    let plugins = [
        version(1, "")?,
        version(2, "#[slot(default = 5)] pub mana: i64,")?,
    ];
    let code = include_str!("../../templates/watcher_host.rs");
    let host = Package::write("watcher_host", Kind::Program, WITH_RELOAD, code)?;
    time_host(host.build(profile)?, &[], plugins)
}

/// Times the loop `work` of `templates/across_side.rs`. `owner` declares the objects' class, and
/// `caller` runs the loop; each is `host` or `plugin`. If both are `alone`, no plugin is loaded.
pub fn across(work: &str, owner: &str, caller: &str) -> Result<Sampler> {
    let code = include_str!("../../templates/across_shared.rs");
    let shared = Package::write("across_shared", Kind::Library, WITH_RELOAD, code)?;
    let dependencies = format!("{WITH_RELOAD}\n{}.path = '../{0}'", shared.name);
    let side = include_str!("../../templates/across_side.rs");
    let code = format!("{side}fixed_class::export_plugin!();");
    let plugin = Package::write("across_plugin", Kind::Plugin, &dependencies, &code)?;
    let code = include_str!("../../templates/across_host.rs").to_owned() + side;
    let host = Package::write("across_host", Kind::Program, &dependencies, &code)?;
    time_host(host.release()?, &[work, owner, caller], [plugin.release()?])
}

/// The host runs in a scratch folder, where it may copy its plugins.
fn time_host(
    host: PathBuf,
    arguments: &[&str],
    plugins: impl IntoIterator<Item = PathBuf>,
) -> Result<Sampler> {
    let mut host = Command::new(host);
    host.args(arguments).args(plugins);
    host.current_dir(build_dir("generated/scratch")?);
    Ok(Box::new(move || parse_answer("plugin", &run(&mut host)?)))
}
