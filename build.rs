//! Compiles the one C file, and generates the C header into `OUT_DIR` for a test to compare with ours.

use std::path::Path;

fn main() {
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rerun-if-changed=src/sys/ofd_fcntl.c");
        cc::Build::new().file("src/sys/ofd_fcntl.c").compile("ofd_fcntl");
    }

    println!("cargo::rerun-if-changed=src/ffi.rs");
    let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    cbindgen::Builder::new()
        .with_src("src/ffi.rs")
        .with_language(cbindgen::Language::C)
        .with_cpp_compat(true)
        .with_no_includes()
        .with_include_guard("SESSION_DELETE_H")
        .with_header("/* Generated from src/ffi.rs by cbindgen. To refresh: UPDATE_GENERATED=1 cargo test */")
        .generate()
        .expect("cbindgen reads src/ffi.rs")
        .write_to_file(Path::new(&out_dir).join("session_delete.h"));
}
