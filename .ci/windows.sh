#!/usr/bin/env bash
# Windows Python under Wine, on Debian or Ubuntu for x86-64.
#
#     .ci/windows.sh FOLDER UV readme              follow the README's steps for Windows
#     .ci/windows.sh FOLDER UV python ARGUMENT...  run Python on the checkout's source
#
# Whatever is missing is first set up in FOLDER. UV is the path of uv.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1") uv=$2 task=$3
shift 3
root=$(realpath "$(dirname "$0")/..")
base=$folder/python
scripts=$folder/venv/Scripts

export WINEPREFIX=$folder/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# No Mono, Gecko or debugger window; and Microsoft's own C and OpenMP runtimes, as users have.
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase,vcomp140=n,b;winedbg.exe=d"
export WINEPATH="Z:$base;Z:$base/Library/bin"

# Under Wine, Python cannot start with a plain file for a standard stream.
windows() { : | wine "$@" 2>&1 | cat; }

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
    sudo=$([ "$EUID" = 0 ] || echo sudo)
    $sudo apt-get update -q
    $sudo apt-get install -qy --no-install-recommends wine wine64 binutils-mingw-w64-x86-64
fi

if [ ! -e "$folder/ready" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which fetches conda-forge's Python for Windows." >&2
        exit 1
    fi
    rm -rf "$base" "$folder/venv" "$WINEPREFIX"
    # Python 3.12 calls a function that Wine 8 lacks.
    micromamba create -qy -p "$base" --platform win-64 -c conda-forge python=3.11
    rm -rf "${base:?}/lib" # laid out for Linux, and to Windows the same name as Lib
    wine winecfg -v win10 </dev/null >/dev/null 2>&1

    # Wheels written in Rust take random bytes from a library that Wine 8 lacks.
    printf '%s\n' 'LIBRARY bcryptprimitives.dll' EXPORTS \
        'ProcessPrng = advapi32.SystemFunction036' >"$folder/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 "$folder/random.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

    windows "$base/python.exe" -m venv "Z:$folder/venv"
    touch "$folder/ready"
fi

# From Linux, which is many times quicker than pip under Wine.
"$uv" pip install --quiet --target "$folder/venv/Lib/site-packages" --only-binary :all: \
    --python-platform windows --python-version 3.11 \
    --requirements "$root/pyproject.toml" --extra test hatchling

if [ "$task" = python ]; then
    PYTHONPATH="Z:$root/src" windows "$scripts/python.exe" "$@"
else
    unset PYTHONPATH
    cd "$root"
    windows "$scripts/python.exe" -m pip --isolated install --quiet \
        --no-index --no-build-isolation ".[demo]"
    mkdir -p "$folder/Мои документы"
    cd "$folder/Мои документы"
    windows "$scripts/python.exe" "Z:$root/examples/demo.py"
    windows "$scripts/wordvane.exe" neighbors demo.wv freedom
fi
