//! The program that `run` builds. `FUZZ_TARGET` names the target.
#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use session_delete::fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target");
    fs::create_dir(env::temp_dir().join("scratch")).expect("the temp folder is a new one");
    TARGETS.iter().find(|target| target.name == name).expect("there is such a target")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    (TARGET.check)(input, &env::temp_dir().join("scratch"));
});
