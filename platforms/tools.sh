# Fetches toolchains and interpreters into a cache outside the checkout, and builds a wheel with them.
# The other scripts here, and .ci/run, source this file. It needs Linux x86-64 and micromamba.

CHECKOUT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=${RAPIDTFIDF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rapidtfidf}
# The newest Rust for which conda-forge has the standard library of every target.
RUST=1.94.0
NEWEST_PYTHON=3.15

declare -A TARGETS=(
    [linux-x86_64]=x86_64-unknown-linux-gnu
    [linux-aarch64]=aarch64-unknown-linux-gnu
    [macos-arm64]=aarch64-apple-darwin
    [macos-x86_64]=x86_64-apple-darwin
    # Only for tests: a Windows wheel that ships is built with Microsoft's SDK, by the Wheels workflow.
    [windows]=x86_64-pc-windows-gnullvm
)

fail() { echo "$0: $*" >&2 && exit 1; }

# once NAME COMMAND... runs the command unless it has succeeded before. Jobs may race to call it.
once() {
    mkdir -p "$CACHE/done"
    (
        flock 9
        [[ -s $CACHE/done/$1 ]] || { "${@:2}" >&2 && date >"$CACHE/done/$1"; }
    ) 9>>"$CACHE/done/$1" || fail "could not fetch $1"
}

# conda_env NAME ARGUMENTS... makes $CACHE/NAME from conda-forge.
conda_env() {
    command -v micromamba >/dev/null || fail "micromamba is needed: see mamba.readthedocs.io"
    once "$1" micromamba create --yes --quiet --prefix "$CACHE/$1" --override-channels -c conda-forge "${@:2}"
}

# debian PACKAGES... installs those that are missing.
debian() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 | sort -u) == installed ]] ||
        { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"; } >&2
}

# python_package VERSION names a version such as 3.12 or 3.14t in conda's terms.
python_package() { [[ $1 == *t ]] && echo "python-freethreading=${1%t}" || echo "python=$1"; }

# host_python VERSION prints the path of that interpreter for this machine.
host_python() {
    conda_env "python$1" "$(python_package "$1")"
    echo "$CACHE/python$1/bin/python$1"
}

install_tools() {
    python3 -m venv "$CACHE/tools" && "$CACHE/tools/bin/pip" install --quiet 'pip>=25.1' &&
        "$CACHE/tools/bin/pip" install --quiet --group "$CHECKOUT/pyproject.toml:platforms"
}

# Puts Rust for every target, maturin, zig and uv on the PATH.
use_toolchain() {
    conda_env "rust$RUST" --no-deps "rust=$RUST" "rust-src=$RUST" \
        rust-std-{{x86_64,aarch64}-{unknown-linux-gnu,apple-darwin},x86_64-pc-windows-msvc}="$RUST"
    once "tools-$(grep '^platforms\|^build' "$CHECKOUT/pyproject.toml" | cksum | tr -d ' ')" install_tools
    export PATH=$CACHE/rust$RUST/bin:$CACHE/tools/bin:$PATH UV_SYSTEM_CERTS=1
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$CACHE/target}
}

# build_wheel PLATFORM VERSION FOLDER
build_wheel() (
    [[ -v TARGETS[$1] ]] || fail "the platform is one of ${!TARGETS[*]}, not '$1'"
    # The build takes its Unicode tables from this interpreter, so it must have the wheel's version.
    PYO3_PYTHON=$(host_python "$2") || exit
    export PYO3_PYTHON PATH=$PATH:${PYO3_PYTHON%/*}
    case $1 in
    linux-*)
        # Python ends a daemon thread with libgcc's unwinder, so zig must not put its own in its place.
        local libgcc=/usr/lib/x86_64-linux-gnu/libgcc_s.so.1 python=$PYO3_PYTHON
        if [[ $1 == linux-aarch64 ]]; then
            debian libgcc-s1-arm64-cross
            libgcc=/usr/aarch64-linux-gnu/lib/libgcc_s.so.1 python=python$2
        fi
        options=(--compatibility manylinux2014 --interpreter "$python" -- -C "link-arg=$libgcc")
        ;;
    # Arrow's crates link to CoreFoundation and call nothing of it, so an empty stub will do.
    macos-*) options=(--interpreter "python$2" -- -L "framework=$CHECKOUT/platforms/macos" -C link-arg=-Wl,-dead_strip_dylibs) ;;
    # conda-forge has no standard library for this target, so it is built from source.
    windows) export RUSTC_BOOTSTRAP=1 && options=(--interpreter "python$2" -Z build-std -- -C "link-arg=$CHECKOUT/platforms/wine_export.c") ;;
    esac
    cd "$CHECKOUT" && maturin build --release --locked --zig --target "${TARGETS[$1]}" --out "$3" "${options[@]}"
)
