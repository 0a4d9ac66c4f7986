# Sourced to build for, and run on, the oldest glibc that a release supports. It is manylinux_2_28's.
source .ci/tools.sh
oldest_glibc=2.28
glibc_prefix=$cache/glibc-$oldest_glibc

# Makes cargo compile C and link against it, with conda-forge's GCC.
use_oldest_glibc() {
    local cpu platform=64
    cpu=$(uname -m)
    if [[ $cpu != x86_64 ]]; then platform=$cpu; fi
    if [[ ! -e $glibc_prefix/complete ]]; then
        conda_create "$glibc_prefix" "gcc_impl_linux-$platform=14" "sysroot_linux-$platform=$oldest_glibc"
        # It would make every binary look for libraries in this folder.
        rm "$glibc_prefix"/lib/gcc/*/*/specs
        touch "$glibc_prefix/complete"
    fi
    glibc_gcc=$glibc_prefix/bin/$cpu-conda-linux-gnu-gcc
    export "CC_${cpu}_unknown_linux_gnu=$glibc_gcc" "CARGO_TARGET_${cpu^^}_UNKNOWN_LINUX_GNU_LINKER=$glibc_gcc"
    glibc_libraries=$glibc_prefix/$cpu-conda-linux-gnu/sysroot/lib64
    # Put before a program, it runs that on the old glibc.
    on_oldest_glibc=("$glibc_libraries/ld-$oldest_glibc.so" --inhibit-cache
        --library-path "$glibc_libraries:$glibc_prefix/lib")
}

# needs_no_later_glibc FILE... fails unless its loader can bind every symbol of each, with no folder of this machine.
needs_no_later_glibc() {
    local file report
    for file; do
        report=$(LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1 "${on_oldest_glibc[@]}" "$file" 2>&1)
        report+=$(readelf --dynamic "$file")
        if [[ $report != *"$glibc_libraries/libc.so"* ]] || grep -E 'not found|undefined symbol|R(UN)?PATH' <<<"$report"; then
            echo "$file does not run on glibc $oldest_glibc" >&2
            return 1
        fi
    done
}
