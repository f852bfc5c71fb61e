//! Builds the host and every version of the plugins, once for each profile.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::thread;

/// A name, which starts with the package's, the edits of `api`, and arguments for the compiler.
const VERSIONS: [(&str, &str, &str); 15] = [
    ("game-1", "", ""),
    ("game-2", "luck", "--cfg v2"),
    ("game-3", "luck", "--cfg v2 --cfg v3"),
    ("town-luck", "luck", ""),
    ("town-home", "home", ""),
    ("town-both", "home luck", ""),
    ("town-changed_type", "changed_type", "--cfg v2"),
    ("town-lost_derive", "lost_derive", "--cfg v2"),
    ("town-lost_slot", "lost_slot", "--cfg v2"),
    ("town-new_signature", "new_signature", "--cfg v2"),
    ("town-retyped_slot", "retyped_slot", "--cfg v2"),
    ("town-1", "", ""),
    ("town-2", "", "--cfg v2"),
    ("town-abort", "", "--cfg v2 -C panic=abort"),
    ("town-random_layout", "", "--cfg v2 -Z randomize-layout"),
];

/// Each is the second version of `town`, with one more edit.
const EDITS: [&str; 19] = [
    "changed_key",
    "closure",
    "early_allocation",
    "export_signature",
    "field_without_default",
    "fixed_added",
    "fixed_moved",
    "fixed_removed",
    "fixed_retyped",
    "foreign_type",
    "inline_grew",
    "leftover_migration",
    "local_type",
    "lost_variant",
    "no_default",
    "no_entry",
    "parent_gained",
    "retyped",
    "uncloneable",
];

/// The programs of one profile.
pub struct Built {
    pub host: PathBuf,
    pub plugins: PathBuf,
}

/// Debug, then release.
pub fn built() -> &'static [Built; 2] {
    static BUILT: OnceLock<Option<[Built; 2]>> = OnceLock::new();
    let built = BUILT.get_or_init(|| {
        let workspace = &copy_workspace();
        let [debug, release] = thread::scope(|scope| {
            [("dev", "debug"), ("release", "release")]
                .map(|(profile, folder)| scope.spawn(move || build(workspace, profile, folder)))
                .map(|builder| builder.join().ok())
        });
        Some([debug?, release?])
    });
    built.as_ref().expect("the fixtures do not build")
}

fn copy_workspace() -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = package.ancestors().nth(2).unwrap();
    let workspace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugins");
    copy_sources(&package.join("fixtures"), &workspace, root);
    fs::copy(root.join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
    workspace
}

/// Leaves unchanged files alone, so that cargo does too.
fn copy_sources(from: &Path, to: &Path, root: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        let names = fs::read_dir(from)
            .unwrap()
            .map(|it| it.unwrap().file_name());
        for name in names.filter(|name| name != "target") {
            copy_sources(&from.join(&name), &to.join(&name), root);
        }
    } else if from
        .extension()
        .is_some_and(|it| it == "rs" || it == "toml")
    {
        let library = format!("{:?}", root.join("fixed-class"));
        let text = fs::read_to_string(from).unwrap();
        let text = text.replace(r#""../../../fixed-class""#, &library);
        if fs::read_to_string(to).ok().as_ref() != Some(&text) {
            fs::write(to, text).unwrap();
        }
    }
}

fn build(workspace: &Path, profile: &str, folder: &str) -> Built {
    let target = workspace.join("target");
    let cargo = |package: &str, api_edits: &str, arguments: &str| {
        let output = Command::new(env!("CARGO"))
            .current_dir(workspace)
            .env("API_EDITS", api_edits)
            // For `-Z randomize-layout`.
            .env("RUSTC_BOOTSTRAP", "town")
            .args(["rustc", "--quiet", "--profile", profile])
            .args(["--package", package, "--target-dir"])
            .arg(&target)
            .arg("--")
            .args(arguments.split_whitespace())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{package} {arguments}\n{errors}");
    };
    let (output, plugins) = (target.join(folder), target.join(folder).join("versions"));
    let plugin = |name: &str, api_edits: &str, arguments: &str| {
        let (package, _) = name.split_once('-').unwrap();
        cargo(package, &format!("guild {api_edits}"), arguments);
        let library = output.join(format!("{DLL_PREFIX}{package}{DLL_SUFFIX}"));
        fs::copy(library, plugins.join(name)).unwrap();
    };

    cargo("host", "", "");
    fs::create_dir_all(&plugins).unwrap();
    for (name, api_edits, arguments) in VERSIONS {
        plugin(name, api_edits, arguments);
    }
    for edit in EDITS {
        let arguments = format!(r#"--cfg v2 --cfg edit="{edit}""#);
        plugin(&format!("town-{edit}"), "", &arguments);
    }
    let host = output.join(format!("host{EXE_SUFFIX}"));
    Built { host, plugins }
}
