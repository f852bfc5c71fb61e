//! The time from starting a program of 1,000 classes and 5,000 methods to its end.
//!
//! Method `g` of class `c` adds `5 * c + g` to its argument. A program calls the last method of
//! the last class on 1, and prints the result.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use super::{FIXED_CLASS, Kind, Package, lines};
use crate::row::Sampler;
use crate::tools::run;
use crate::workload::Sample;

const CLASSES: usize = 1000;
const GENERICS: usize = 5;

/// The loader relocates one table, and no other code runs before the call.
pub fn static_table() -> Result<Sampler> {
    let entries = lines(CLASSES, |class| {
        let methods = lines(GENERICS, |generic| body(class, generic) + ",");
        format!("(\"Class{class}\", [{methods}]),")
    });
    let code = format!(
        "static CLASSES: [(&str, [fn(i64) -> i64; {GENERICS}]); {CLASSES}] = [{entries}];
         fn main() {{
             let (_, methods) = std::hint::black_box(&CLASSES)[{CLASSES} - 1];
             println!(\"{{}}\", methods[{GENERICS} - 1](1));
         }}"
    );
    time_program("start_table", "", &code)
}

pub fn inventory() -> Result<Sampler> {
    let code = registered(
        "inventory::collect!(Class); inventory::collect!(Method);
         fn classes() -> impl Iterator<Item = &'static Class> { inventory::iter::<Class>() }
         fn methods() -> impl Iterator<Item = &'static Method> { inventory::iter::<Method>() }",
        |_, _, value| format!("inventory::submit! {{ {value} }}"),
    );
    time_program("start_inventory", "inventory = '0.3'", &code)
}

pub fn linkme() -> Result<Sampler> {
    let code = registered(
        "#[linkme::distributed_slice] static ALL_Class: [Class];
         #[linkme::distributed_slice] static ALL_Method: [Method];
         fn classes() -> impl Iterator<Item = &'static Class> { ALL_Class.iter() }
         fn methods() -> impl Iterator<Item = &'static Method> { ALL_Method.iter() }",
        |kind, name, value| {
            format!("#[linkme::distributed_slice(ALL_{kind})] static {name}: {kind} = {value};")
        },
    );
    time_program("start_linkme", "linkme = '0.3'", &code)
}

pub fn classes() -> Result<Sampler> {
    let generics = lines(GENERICS, |generic| {
        format!("#[generic] fn generic{generic}(object: &Object, n: i64) -> i64;")
    });
    let classes = lines(CLASSES, |class| {
        let methods = lines(GENERICS, |generic| {
            let (name, added) = (
                format!("method{class}_{generic}"),
                GENERICS * class + generic,
            );
            format!(
                "#[method(generic{generic})] fn {name}(_: &Class{class}, n: i64) -> i64 {{ n + {added} }}"
            )
        });
        format!("#[class] struct Class{class} {{}}\n{methods}")
    });
    let (class, generic) = (CLASSES - 1, GENERICS - 1);
    let code = format!(
        "use fixed_class::prelude::*;
         {generics}
         {classes}
         fn main() {{ println!(\"{{}}\", generic{generic}(&Class{class}::new(), 1)); }}"
    );
    time_program("start_classes", FIXED_CLASS, &code)
}

fn body(class: usize, generic: usize) -> String {
    format!("|n| n + {}", GENERICS * class + generic)
}

/// A program that has an `entry`, given its type, name and value, for each class and method.
fn registered(registry: &str, entry: impl Fn(&str, &str, &str) -> String) -> String {
    let entries = lines(CLASSES, |class| {
        let value = format!("Class {{ name: \"Class{class}\", id: {class} }}");
        let methods = lines(GENERICS, |generic| {
            let body = body(class, generic);
            let value = format!("Method {{ class: {class}, generic: {generic}, run: {body} }}");
            entry("Method", &format!("METHOD_{class}_{generic}"), &value)
        });
        entry("Class", &format!("CLASS_{class}"), &value) + &methods
    });
    let (class, generic) = (CLASSES - 1, GENERICS - 1);
    format!(
        "#![allow(non_upper_case_globals)]
         struct Class {{ name: &'static str, id: u32 }}
         struct Method {{ class: u32, generic: u32, run: fn(i64) -> i64 }}
         {registry}
         {entries}
         fn main() {{
             let class = classes().find(|it| it.name == \"Class{class}\").unwrap();
             let method = methods().find(|it| it.class == class.id && it.generic == {generic});
             println!(\"{{}}\", (method.unwrap().run)(1));
         }}"
    )
}

fn time_program(name: &'static str, dependencies: &str, code: &str) -> Result<Sampler> {
    let mut program =
        Command::new(Package::write(name, Kind::Program, dependencies, code)?.release()?);
    // Cargo's search path would slow the loader down, and users' programs start without it.
    program.env_remove("LD_LIBRARY_PATH");
    Ok(Box::new(move || {
        let start = Instant::now();
        let output = run(&mut program)?;
        let value = start.elapsed().as_nanos() as f64;
        let result = output.trim().parse();
        let checksum = Some(result.with_context(|| format!("{name} printed {output:?}"))?);
        Ok(Sample { value, checksum })
    }))
}
