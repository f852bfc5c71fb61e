//! Checks on any compiler that each case fails with the error of its snapshot.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// The code of an error, or its message if it has none.
fn parse_error_id(diagnostics: &str) -> Option<&str> {
    let line = diagnostics.lines().find(|line| line.starts_with("error"))?;
    Some(match line.strip_prefix("error[") {
        // Compilers before that of the snapshots have a separate code for an unknown type.
        Some(rest) if rest.starts_with("E0412") => "E0425",
        Some(rest) => rest.split_once(']')?.0,
        None => line,
    })
}

/// Returns the `rustc` arguments that link the crates which the cases use.
fn build_dependencies() -> Vec<String> {
    let output = crate::run_cargo("test --no-run --test compile_fail --message-format json");
    let diagnostics = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{diagnostics}");
    let mut arguments = Vec::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message.unwrap();
        if message["reason"] == "compiler-artifact"
            && let Some(name @ ("fixed_class" | "fixed_class_macros" | "serde")) =
                message["target"]["name"].as_str()
        {
            let library = message["filenames"][0].as_str().unwrap();
            let directory = Path::new(library).parent().unwrap().display();
            arguments.extend([
                format!("--extern={name}={library}"),
                format!("-Ldependency={directory}"),
            ]);
        }
    }
    arguments
}

/// Generates code, since some errors occur only then. The error is the compiler's diagnostics.
fn compile_case(case: &Path, dependencies: &[String]) -> Result<(), String> {
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--emit=obj", "--color=never"])
        .args(dependencies)
        .arg("-o")
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail_case.o"))
        .arg(case)
        .output()
        .unwrap();
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn each_case_fails_with_error_code_of_its_snapshot() {
    let dependencies = build_dependencies();
    // Otherwise a broken command line could be what makes the cases fail.
    compile_case(Path::new("compile_fail/compiles.rs"), &dependencies).unwrap();

    let directories =
        ["compile_fail/own", "compile_fail/rustc"].map(|path| fs::read_dir(path).unwrap());
    let paths = directories
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let cases = Vec::from_iter(paths.filter(|path| path.extension() == Some("rs".as_ref())));
    assert!(!cases.is_empty());
    let mut mismatches = Vec::new();
    for case in cases {
        let snapshot = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let expected = parse_error_id(&snapshot).unwrap();
        let diagnostics = compile_case(&case, &dependencies).err();
        let diagnostics = diagnostics.unwrap_or("no error".into());
        if parse_error_id(&diagnostics) != Some(expected) {
            let case = case.display();
            mismatches.push(format!("{case}: expected {expected}, got:\n{diagnostics}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
