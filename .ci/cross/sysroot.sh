# Sourced by the steps that build for other systems. It needs no rustup target: std is built from its source.
source .ci/tools.sh
rust_version=$(rustc --version | cut -d' ' -f2)
sysroot=$cache/sysroot-$rust_version

# use_std TARGET build|check: makes cargo find a std for TARGET. `check` gives one that is good for type checks only.
use_std() {
    local target=$1 verb=$2
    local source=$sysroot/lib/rustlib/src/rust/library std=$sysroot/lib/rustlib/$target/lib
    if [[ ! -f $source/sysroot/Cargo.toml ]]; then
        conda_create "$sysroot" --no-deps "rust-src=$rust_version"
    fi
    if [[ ! -d $std ]]; then build_std "$target" "$verb" "$source" "$std"; fi

    local prefix=CARGO_TARGET_${target//-/_}
    export "${prefix^^}_RUSTFLAGS=--sysroot $sysroot" "${prefix^^}_RUSTDOCFLAGS=--sysroot $sysroot"
}

build_std() (
    target=$1 verb=$2 source=$3 std=$4
    work=$(mktemp -d "$sysroot/work.XXXX")
    trap 'rm -rf "$work"' EXIT
    export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$work CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

    RUSTFLAGS=-Zforce-unstable-if-unmarked cargo "$verb" --quiet --locked --target "$target" \
        --manifest-path "$source/sysroot/Cargo.toml" --features backtrace,panic-unwind
    mkdir "$work/lib"
    find "$work/$target/debug/deps" \( -name '*.rlib' -o -name '*.rmeta' \) -exec cp -t "$work/lib" {} +
    if [[ $target == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            rustc --target "$target" --emit=obj -o "$work/lib/$object.o" "$source/rtstartup/$object.rs"
        done
    fi
    # Last, so that a run which was cut short leaves no half of a std.
    mkdir -p "$(dirname "$std")"
    mv "$work/lib" "$std"
)
