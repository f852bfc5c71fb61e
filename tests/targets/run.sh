#!/usr/bin/env bash
# Tests other targets from x86-64 Linux: `run.sh [--no-run] [TARGET...]`. The default is every target,
# and `--no-run` only builds. The two `install-*.sh` scripts provide the tools.
#
# Each target runs the behaviour tests, and `program` in dev, release and LTO builds. WebAssembly also
# runs the browser example, and the other targets reload a plugin.
set -euo pipefail
mkdir -p "${CARGO_TARGET_DIR:=$(dirname "${BASH_SOURCE[0]}")/../../target}/targets"
output=$(realpath "$CARGO_TARGET_DIR/targets")
cd "$(dirname "${BASH_SOURCE[0]}")"

is_build_only=false
[[ ${1:-} != --no-run ]] || { is_build_only=true && shift; }
(($#)) || set -- {aarch64,i686}-unknown-linux-gnu x86_64-pc-windows-{gnu,msvc} wasm32-{unknown-unknown,wasip1}

export CARGO_TARGET_DIR=$output CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0
# With bitcode in every library, an LTO build recompiles only the program.
export RUSTFLAGS=-Cembed-bitcode=yes
# For the custom test harness on WebAssembly.
export RUSTC_BOOTSTRAP=behaviour

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
export CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_LINKER=i686-linux-gnu-gcc
export CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_RUNNER="/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=$PWD/windows/link-msvc.sh
export CARGO_TARGET_X86_64_PC_WINDOWS_{GNU,MSVC}_RUNNER=wine
export CARGO_TARGET_WASM32_{UNKNOWN_UNKNOWN,WASIP1}_RUNNER="node --no-warnings $PWD/run-wasm.js"

export WINDOWS_SUPPORT=$output/windows-support
export WINEPREFIX=$output/wine WINEPATH=$WINDOWS_SUPPORT WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=

# Prints the LINKER or the RUNNER of $target.
get_tool() {
    local name=${target^^}
    printenv "CARGO_TARGET_${name//-/_}_$1"
}

# Runs the program $2 in the output directory $1 of $target. Further arguments are passed to it.
run_program() {
    local runner suffix=
    [[ $target != *-windows-* ]] || suffix=.exe
    [[ $target != wasm32-* ]] || suffix=.wasm
    read -ra runner <<<"$(get_tool RUNNER)"
    timeout 1200 "${runner[@]}" "$output/$target/$1/$2$suffix" "${@:3}"
}

# One invocation for all of $targets keeps every core busy.
run_cargo() { cargo "$1" --quiet --locked "${targets[@]/#/--target=}" "${@:2}"; }

report() { echo "---- $SECONDS s: $*"; }

prepare_windows() {
    local name
    mkdir -p "$WINDOWS_SUPPORT" "$WINEPREFIX"
    x86_64-w64-mingw32-gcc -Wall -Werror -shared windows/process_prng.c -o "$WINDOWS_SUPPORT/bcryptprimitives.dll"
    x86_64-w64-mingw32-gcc -c windows/msvc_runtime.s -o "$WINDOWS_SUPPORT/msvc_runtime.o"
    x86_64-w64-mingw32-dlltool --input-def windows/exceptions.def --output-lib "$WINDOWS_SUPPORT/exceptions.lib"
    for name in advapi32 dbghelp kernel32 msvcrt ntdll userenv ws2_32; do
        ln -sf "/usr/x86_64-w64-mingw32/lib/lib$name.a" "$WINDOWS_SUPPORT/$name.lib"
    done
    echo '!<arch>' >"$WINDOWS_SUPPORT/legacy_stdio_definitions.lib"
    ! $is_build_only || return 0

    # A persistent server, so that Wine boots once. `--kill` affects only $WINEPREFIX.
    trap 'wineserver --kill || true' EXIT
    wineserver --kill || true
    wineserver --wait || true
    wineserver --persistent
    wine wineboot --init >"$output/wineboot.log" 2>&1
}

# Long tests with one thread. QEMU takes many minutes for them, and they use nothing of the system, so
# they run only on the 32-bit targets, where they could find an overflow.
long_tests=(
    generics::many_classes::calls_match_model pools::random:: redefinition::{clos,random}:: stored::model::
    redefinition::migrations::ten_thousand redefinition::moves::long_parent_chain
    stored::pools::a_pool_that_is_cut_off stored::bad_input::damaged_bytes
)

test_behaviour() {
    local artifacts executable filters
    ((${#targets[@]})) || return 0
    # `cargo test` for one of the targets would resolve other features, and so build again.
    artifacts=$(run_cargo build "${suite[@]}" --test behaviour --bin registration --message-format json-render-diagnostics)
    ! $is_build_only || return 0
    for target in "${targets[@]}"; do
        report "$target: behaviour tests"
        filters=()
        [[ $target == i686-* || $target == wasm32-* ]] || filters=("${long_tests[@]/#/--skip=}")
        ((${#filters[@]} == 0)) || echo "skipping ${long_tests[*]}"
        executable=$(grep --only-matching --perl-regexp "\"executable\":\"[^\"]*/$target/debug/deps/\Kbehaviour-\w+" <<<"$artifacts")
        run_program debug/deps "$executable" --quiet "${filters[@]}"
        report "$target: registration in a dev build"
        run_program debug registration
    done
}

test_optimized_registration() {
    local lto arguments=(--release --package fixed-class-target-program --bin registration)
    run_cargo build "${arguments[@]}"
    for target in "${targets[@]}"; do
        for lto in "" -Clto=fat; do
            cargo rustc --quiet --locked --target "$target" "${arguments[@]}" -- $lto
            ! $is_build_only || continue
            report "$target: registration in a release build $lto"
            run_program release registration
        done
    done
}

test_reload() {
    local library version features=fixed-class-target-suite/reload
    for target in "${targets[@]}"; do
        rm -rf "$output/$target/plugins"
        mkdir "$output/$target/plugins"
    done
    for version in first second; do
        run_cargo build "${suite[@]}" --example reload_host --example reload_plugin --features "$features"
        features=fixed-class-target-suite/second-version
        for target in "${targets[@]}"; do
            [[ $target == *-windows-* ]] && library=reload_plugin.dll || library=libreload_plugin.so
            cp "$output/$target/debug/examples/$library" "$output/$target/plugins/$version"
        done
    done
    for target in "${targets[@]}"; do
        report "$target: reload, in two runs"
        run_program debug/examples reload_host "$output/$target/plugins"
        run_program debug/examples reload_host "$output/$target/plugins"
    done
}

# A C linker discards the registrations in a static library, unless it is told to take all of it.
test_static_library() {
    local directory=$output/$target/release/examples targets=("$target")
    report "$target: static library"
    run_cargo build --release --package fixed-class-target-program --example archive
    "$(get_tool LINKER)" -o "$directory/partial" "$directory/libarchive.a" -lm
    "$(get_tool LINKER)" -o "$directory/whole" -Wl,--whole-archive "$directory/libarchive.a" -Wl,--no-whole-archive -lm
    run_program release/examples whole
    if run_program release/examples partial 2>"$directory/partial.log"; then
        echo "the partially linked program did not fail" >&2
        return 1
    fi
    grep "the linker discarded the registrations" "$directory/partial.log"
}

test_browser() {
    report "$target: browser example"
    cargo build --quiet --locked --release --target "$target" --package browser
    timeout 600 node browser.js "$output/$target/release/browser.wasm" "$output/browser.png"
}

native_targets=() wasm_targets=()
for target; do
    get_tool RUNNER >/dev/null || { echo "unsupported target: $target" >&2; exit 2; }
    if [[ $target == wasm32-* ]]; then wasm_targets+=("$target"); else native_targets+=("$target"); fi
done
[[ $* != *windows* ]] || prepare_windows

# The groups are built apart, because a feature of the macros applies to every target of an invocation.
suite=(--package=fixed-class-target-{suite,program})
targets=("${wasm_targets[@]}")
test_behaviour

suite+=(--features fixed-class-target-suite/reload)
targets=("${native_targets[@]}")
test_behaviour
$is_build_only || ((${#targets[@]} == 0)) || test_reload

targets=("$@")
test_optimized_registration
! $is_build_only || exit 0
for target; do
    [[ $target != *-linux-* ]] || test_static_library
    [[ $target != wasm32-unknown-unknown ]] || test_browser
done
report passed
