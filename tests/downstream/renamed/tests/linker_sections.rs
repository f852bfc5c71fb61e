//! The crate's linker sections are separate from those of its other versions.

use objects::prelude::*;

#[class(crate = objects)]
struct Door {}

#[generic(crate = objects)]
fn get_width(_: &Door) -> u32 {
    1
}

#[around(get_width, crate = objects)]
fn double_width(door: &Door, next: Next) -> u32 {
    2 * next.call(door)
}

#[test]
fn section_names_contain_crate_version() {
    assert_eq!(get_width(&Door::new()), 2);
    assert_eq!(Class::find("Door").unwrap(), Class::of::<Door>());

    let executable = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let executable = String::from_utf8_lossy(&executable);
    // This package inherits the workspace's version, as `fixed-class` does.
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    let minor = env!("CARGO_PKG_VERSION_MINOR");
    for suffix in ["CLASSES", "METHODS", "PROBE"] {
        let name = format!("FC_{major}_{minor}_{suffix}");
        assert!(executable.contains(&name), "no section `{name}`");
    }
}
