//! The structure of the runtime crate: the direction of its layers, and where features and `unsafe`
//! may appear.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each may use only those before it.
const LAYERS: [&str; 13] = [
    "support",
    "value",
    "placement",
    "class",
    "instance",
    "typed",
    "pool",
    "dispatch",
    "access",
    "redefine",
    "tracking",
    "serialization",
    "reload",
];

fn get_workspace_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The path relative to `fixed-class/src` and the text of each file in `directory`.
fn read_sources(directory: &str) -> Vec<(PathBuf, String)> {
    let root = get_workspace_directory().join("fixed-class/src");
    let (mut pending, mut sources) = (vec![root.join(directory)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else {
            let text = fs::read_to_string(&path).unwrap();
            sources.push((path.strip_prefix(&root).unwrap().to_owned(), text));
        }
    }
    sources
}

/// Removes the modules and re-exports of `removed_layers` from `lib.rs` or `private.rs`.
fn remove_layers(source: &str, removed_layers: &[&str]) -> String {
    let without_prelude = source.split("/// What most code").next().unwrap();
    let code = without_prelude
        .lines()
        .filter(|line| !line.starts_with("//"));
    let code = Vec::from_iter(code).join("\n");
    let is_removed = |statement: &str| {
        removed_layers.iter().any(|layer| {
            let patterns = ["mod {};", "use {}::", "use crate::{}::"];
            let mut patterns = patterns.iter().map(|it| it.replace("{}", layer));
            // The typed layer defines the macros at the crate's root.
            patterns.any(|pattern| statement.contains(&pattern))
                || *layer == "typed" && statement.contains("to_write_your_own_new")
        })
    };
    let statements = code.split_inclusive(";\n");
    statements
        .filter(|statement| !is_removed(statement))
        .collect()
}

/// Compiling also finds calls of inherent methods that a later layer defines, which no import shows.
#[test]
fn each_layer_compiles_without_later_layers() {
    let workspace = get_workspace_directory();
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("layers");
    let write_file = |path: &Path, text: &str| {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let read_file = |path| fs::read_to_string(workspace.join(path)).unwrap();
    let mut manifest = read_file("fixed-class/Cargo.toml");
    for package in ["fixed-class-macros", "fixed-class-registration"] {
        let absolute_path = format!("{:?}", workspace.join(package));
        manifest = manifest.replace(&format!(r#""../{package}""#), &absolute_path);
    }
    let workspace_manifest = read_file("Cargo.toml");
    let shared_settings =
        &workspace_manifest[workspace_manifest.find("[workspace.package]").unwrap()..];
    write_file(&copy.join("Cargo.toml"), &(manifest + shared_settings));
    write_file(&copy.join("Cargo.lock"), &read_file("Cargo.lock"));

    let sources = read_sources("");
    // The last layer, `reload`, has nothing after it.
    for (index, layer) in LAYERS.iter().enumerate().take(LAYERS.len() - 1) {
        for (path, text) in &sources {
            let text = match path.to_str().unwrap() {
                "lib.rs" | "private.rs" => &remove_layers(text, &LAYERS[index + 1..]),
                _ => text,
            };
            write_file(&copy.join("src").join(path), text);
        }
        let features = if *layer == "serialization" {
            "serde"
        } else {
            ""
        };
        let output = Command::new(env!("CARGO"))
            .current_dir(&copy)
            .args([
                "check",
                "--quiet",
                "--target-dir",
                "target",
                "--features",
                features,
            ])
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success(),
            "`{layer}` needs a later layer:\n{errors}"
        );
    }
}

#[test]
fn every_top_level_module_is_layer() {
    for (path, _) in read_sources("") {
        let top_level = path.iter().next().unwrap().to_str().unwrap();
        let is_root_file = ["lib.rs", "private.rs"].contains(&top_level);
        assert!(is_root_file || LAYERS.contains(&top_level), "{path:?}");
    }
}

#[test]
fn core_layers_have_no_feature_conditions() {
    let core_layers = &LAYERS[..LAYERS.len() - 2];
    for (path, text) in core_layers.iter().flat_map(|layer| read_sources(layer)) {
        let has_condition = [r#"feature = "serde""#, r#"feature = "reload""#]
            .iter()
            .any(|it| text.contains(it));
        assert_eq!(
            has_condition,
            path == Path::new("support/features.rs"),
            "{path:?}"
        );
    }
}

/// An attribute in `mod.rs` would allow it in every file of the directory.
#[test]
fn unsafe_is_allowed_file_by_file() {
    for (path, text) in read_sources("") {
        let has_submodules = path.ends_with("mod.rs") || path.ends_with("lib.rs");
        assert!(
            !(has_submodules && text.contains("allow(unsafe_code")),
            "{path:?}"
        );
    }
}
