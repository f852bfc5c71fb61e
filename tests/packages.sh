#!/usr/bin/env bash
# Checks what a user gets: each feature by itself, and the README's example in a new crate, from the
# packages and from a git URL. It takes both from the last commit.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

for feature in "" rayon reload serde; do
    cargo clippy --quiet --package fixed-class --features "$feature" -- -D warnings
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet . "$scratch/clone"
crates=(fixed-class-macros fixed-class-registration fixed-class)
(cd "$scratch/clone" && cargo package --quiet --no-verify "${crates[@]/#/--package=}")
for crate in "${crates[@]}"; do
    mkdir "$scratch/$crate"
    tar -xf "$CARGO_TARGET_DIR/package/$crate"-[0-9]*.crate -C "$scratch/$crate" --strip-components 1
    ls "$scratch/$crate"/{LICENSE-APACHE,LICENSE-MIT,README.md} >/dev/null
done

# The arguments are the name of a new crate, and the end of its manifest.
run_example() {
    cargo new --quiet --vcs none "$scratch/$1"
    printf '%s\n' "${@:2}" >>"$scratch/$1/Cargo.toml"
    awk '/^```$/ { exit } is_code; /^```rust$/ { is_code = 1 }' README.md >"$scratch/$1/src/main.rs"
    (cd "$scratch/$1" && cargo run --quiet)
    echo "the README's example runs $1"
}

run_example from-packages \
    "fixed-class = { path = '../fixed-class', features = ['rayon', 'reload', 'serde'] }" \
    "[patch.crates-io]" \
    "fixed-class-macros = { path = '../fixed-class-macros' }" \
    "fixed-class-registration = { path = '../fixed-class-registration' }"
run_example from-git "fixed-class = { git = 'file://$scratch/clone' }"
