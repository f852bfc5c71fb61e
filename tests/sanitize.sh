#!/usr/bin/env bash
# Runs tests under memory checkers.
#
#   tests/sanitize.sh [valgrind] [plugins] [address] [thread] [miri]
#
# `plugins` runs the reload scenarios, natively and under valgrind; the others run the behaviour tests.
# A checker that is named is required: the script fails if it is not installed. Without arguments it
# runs those that are installed, lists the others, and fails if there are none.
#
# The sanitizers use the default toolchain. Miri uses MIRI_TOOLCHAIN, or else `nightly`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

miri_toolchain=${MIRI_TOOLCHAIN:-nightly}
target=$(rustc --print host-tuple)
target_libraries=$(rustc --print target-libdir)
build_directory=${CARGO_TARGET_DIR:-target}/sanitize
behaviour_tests=(--quiet --package fixed-class-tests --test behaviour)

# Instrumented code has larger stack frames.
export RUST_MIN_STACK=$((64 << 20))

# Prints what the checker $1 needs and is not installed, if anything.
find_missing_requirement() {
    case $1 in
    valgrind | plugins) command -v valgrind >/dev/null || echo valgrind ;;
    address) compgen -G "$target_libraries/*_rt.asan.*" >/dev/null || echo "the AddressSanitizer runtime" ;;
    thread)
        compgen -G "$target_libraries/*_rt.tsan.*" >/dev/null || echo "the ThreadSanitizer runtime"
        [[ -d $(rustc --print sysroot)/lib/rustlib/src ]] || echo rust-src
        ;;
    miri) cargo "+$miri_toolchain" miri --version >/dev/null 2>&1 || echo "Miri for $miri_toolchain" ;;
    *) echo "unknown checker: $1" >&2 && return 2 ;;
    esac
}

# It shares its build with `cargo test --release`.
run_valgrind() {
    cargo test "${behaviour_tests[@]}" --release --config "target.$target.runner=['$PWD/tests/valgrind.sh']"
}

run_plugins() { cargo test --quiet --package fixed-class-plugin-tests -- --include-ignored; }

# RUSTC_BOOTSTRAP lets a stable toolchain accept the -Z options.
run_sanitizer() {
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=$1 \
        cargo test "${behaviour_tests[@]}" --target "$target" --target-dir "$build_directory/$1" "${@:2}"
}

run_address() { run_sanitizer address; }

# Unless std's locks are instrumented too, every access that they guard is reported as a race.
run_thread() { run_sanitizer thread -Zbuild-std; }

run_miri() {
    MIRIFLAGS=-Zmiri-strict-provenance \
        cargo "+$miri_toolchain" miri test "${behaviour_tests[@]}" --target-dir "$build_directory/miri"
}

required_count=$#
(($#)) || set -- valgrind plugins address thread miri
installed=()
skipped=()
for checker; do
    missing=$(find_missing_requirement "$checker")
    if [[ -z $missing ]]; then
        installed+=("$checker")
    elif ((required_count)); then
        echo "the required checker \`$checker\` needs ${missing//$'\n'/ and }" >&2
        exit 1
    else
        skipped+=("$checker, which needs ${missing//$'\n'/ and }")
    fi
done
for checker in ${installed[@]+"${installed[@]}"}; do
    echo "== $checker"
    "run_$checker"
done
for reason in ${skipped[@]+"${skipped[@]}"}; do echo "skipped $reason"; done
((${#installed[@]})) || { echo "no checker is installed" >&2; exit 1; }
echo "passed: ${installed[*]}"
