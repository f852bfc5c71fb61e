//! Writes the oracles' classes and generic functions, and classes at and past the limits.

#[path = "build_dispatch.rs"]
mod dispatch;
#[path = "src/oracle.rs"]
mod oracle;

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let (accepted, refused) = precedence();
    let too_many = class("TooMany", &[], &slots(4097)) + " // refused: at most 4096 slots\n";
    for (name, code) in [
        ("precedence", accepted),
        ("refused", refused + &too_many),
        ("limits", limits()),
        ("dispatch", dispatch::compiled()),
    ] {
        let path = Path::new(&env::var_os("OUT_DIR").unwrap()).join(format!("{name}.rs"));
        fs::write(path, code).unwrap();
    }
}

fn class(name: &str, parents: &[String], slots: &str) -> String {
    format!(
        "#[fixed_class::class(extends({}))] pub struct {name} {{ {slots} }}",
        parents.join(", ")
    )
}

/// Every fourth is fixed.
fn slots(count: usize) -> String {
    let slot = |n: usize| match n % 4 {
        0 => format!("#[fixed_index({n})] pub s{n}: usize,"),
        _ => format!("pub s{n}: usize,"),
    };
    (0..count).map(slot).collect()
}

fn limits() -> String {
    let values = Vec::from_iter((0..1000).map(|n| format!("s{n}: {n}"))).join(", ");
    let mut lines = vec![
        class("Thousand", &[], &slots(1000)),
        format!("fn thousand() -> Obj<Thousand> {{ make!(Thousand {{ {values} }}) }}"),
    ];
    let slot = |n: usize| format!("#[slot(default = {n})] pub s{n}: usize");
    for n in 0..=100_usize {
        let parent = n.checked_sub(1).map(|parent| format!("Level{parent}"));
        let slots = if n % 10 == 0 {
            slot(n / 10)
        } else {
            String::new()
        };
        lines.push(class(&format!("Level{n}"), parent.as_slice(), &slots));
    }
    let mixins = Vec::from_iter((0..100).map(|n| format!("Mixin{n}")));
    lines.extend(
        mixins
            .iter()
            .enumerate()
            .map(|(n, name)| class(name, &[], &slot(n))),
    );
    lines.push(class("Mixed", &mixins, ""));
    lines.join("\n")
}

/// A class that stands for all those with its ancestry, which saves much compile time.
#[derive(PartialEq)]
struct Declared {
    parents: Vec<usize>,
    /// Tells apart the classes of one scenario that have the same parents.
    twin: usize,
}

/// The position in `declared` of a class with these parents, and not one that is `taken`.
fn share<'a>(
    declared: &mut Vec<Declared>,
    taken: impl Iterator<Item = &'a usize>,
    parents: Vec<usize>,
) -> usize {
    let twin = taken.filter(|&&id| declared[id].parents == parents).count();
    let class = Declared { parents, twin };
    let known = declared.iter().position(|known| *known == class);
    known.unwrap_or_else(|| {
        declared.push(class);
        declared.len() - 1
    })
}

/// The consistent classes with a table of the scenarios, and the others with their ancestors.
fn precedence() -> (String, String) {
    let mut declared: Vec<Declared> = Vec::new();
    let (mut table, mut refused, mut needed) = (String::new(), String::new(), BTreeSet::new());
    let declare = |name: String, parents: &[usize]| {
        let parents = Vec::from_iter(parents.iter().map(|id| format!("C{id}"))).join(", ");
        format!("#[fixed_class::class(abstract, extends({parents}))] pub struct {name};")
    };
    for (number, scenario) in oracle::scenarios().iter().enumerate() {
        let mut ids: Vec<Option<usize>> = Vec::new();
        for (position, expected) in scenario.iter().enumerate() {
            let parents =
                Vec::from_iter(expected.parents.iter().map(|&parent| ids[parent].unwrap()));
            if expected.precedence.is_none() {
                refused += &declare(format!("Refused{number}x{position}"), &parents);
                refused += " // refused: no consistent (C3) order\n";
                let ancestors = expected
                    .parents
                    .iter()
                    .flat_map(|&parent| scenario[parent].precedence.iter().flatten());
                needed.extend(ancestors.map(|&ancestor| ids[ancestor].unwrap()));
                ids.push(None);
                continue;
            }
            let id = share(&mut declared, ids.iter().flatten(), parents);
            ids.push(Some(id));
        }
        let entry = |id: &Option<usize>| {
            id.map_or("None,".to_owned(), |id| {
                format!("Some(Class::of::<C{id}>),")
            })
        };
        table += &format!("&[{}],\n", String::from_iter(ids.iter().map(entry)));
    }
    let line = |id: usize| declare(format!("C{id}"), &declared[id].parents) + "\n";
    let accepted = String::from_iter((0..declared.len()).map(line));
    (
        format!("{accepted}static COMPILED: &[&[Option<ClassOf>]] = &[{table}];"),
        refused + &String::from_iter(needed.into_iter().map(line)),
    )
}
