#!/usr/bin/env bash
# Links for the MSVC target without Microsoft's tools: LLD, with MinGW's runtime and import libraries.
# `run.sh` prepares the directory $WINDOWS_SUPPORT.
set -euo pipefail

startup=(crt2.o /entry:mainCRTStartup /subsystem:console)
[[ " $* " != *" /DLL "* ]] || startup=(dllcrt2.o /entry:DllMainCRTStartup)

exec "$(rustc --print target-libdir)/../bin/rust-lld" -flavor link -lldmingw "$@" \
    "/libpath:$WINDOWS_SUPPORT" /libpath:/usr/x86_64-w64-mingw32/lib \
    /alternatename:__image_base__=__ImageBase "${startup[@]}" msvc_runtime.o exceptions.lib \
    libmingw32.a libmingwex.a libmsvcrt.a libkernel32.a "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)"
