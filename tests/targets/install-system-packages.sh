#!/usr/bin/env bash
# Installs the linkers, emulators and browser that `run.sh` needs, on Debian for x86-64.
set -euo pipefail

sudo=()
((EUID == 0)) || sudo=(sudo)
apt_get=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes --option Acquire::Retries=5)

"${apt_get[@]}" update
"${apt_get[@]}" install --no-install-recommends chromium qemu-user wasi-libc wine wine64 \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-i686-linux-gnu libc6-dev-i386-cross \
    gcc-mingw-w64-x86-64-win32
