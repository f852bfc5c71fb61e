#!/usr/bin/env bash
# Installs Rust for every target of `run.sh`, and its npm packages: `install-toolchain.sh PREFIX`.
# Run `install-system-packages.sh` before it, and put PREFIX/bin on PATH after it. Rust and actionlint
# come from conda-forge, and the standard libraries that conda-forge lacks are compiled.
set -euo pipefail
prefix=$(realpath --canonicalize-missing "${1:?usage: install-toolchain.sh PREFIX}")
cd "$(dirname "${BASH_SOURCE[0]}")"

rust_version=1.94.0

install_rust() {
    local packages=(rust rust-src rust-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc}
        rust-std-{aarch64-unknown-linux-gnu,aarch64-apple-darwin,wasm32-unknown-unknown})
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge --no-deps \
        "${packages[@]/%/=$rust_version}" actionlint
}

# In the sysroot, one build serves every profile, and no later command needs `-Zbuild-std`.
build_standard_libraries() {
    local package=$prefix/standard-libraries target
    mkdir -p "$package/src"
    touch "$package/src/lib.rs"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$package/Cargo.toml"
    PATH=$prefix/bin:$PATH RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
        cargo build --quiet --release --manifest-path "$package/Cargo.toml" --target-dir "$package/target" \
        -Zbuild-std=std,test,panic_abort "${@/#/--target=}"
    for target; do
        mkdir -p "$prefix/lib/rustlib/$target/lib"
        cp "$package/target/$target"/release/deps/*.{rlib,rmeta} "$prefix/lib/rustlib/$target/lib"
    done
    rm -r "$package"
}

install_rust
build_standard_libraries i686-unknown-linux-gnu x86_64-pc-windows-gnu wasm32-wasip1
ln -sfn /usr/lib/wasm32-wasi "$prefix/lib/rustlib/wasm32-wasip1/lib/self-contained"
npm ci --no-audit --no-fund
