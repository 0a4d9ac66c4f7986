//! The C ABI: its symbols, its header, its ownership rules and the C example.

use std::fs;

use object::Object;

use crate::support::*;

const HEADER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include/session_delete.h");

#[test]
fn exports_exactly_two_symbols() {
    let bytes = fs::read(library_path()).unwrap();
    let library = object::File::parse(&*bytes).unwrap();
    let names = library.exports().unwrap().map(|export| {
        let name = String::from_utf8_lossy(export.unwrap().name().into_name().unwrap()).into_owned();
        // Mach-O puts an underscore before each name.
        name.trim_start_matches('_').to_owned()
    });
    assert_eq!(sorted(&names.collect::<Vec<_>>()), ["session_delete", "session_delete_free"]);
}

#[test]
fn the_committed_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/session_delete.h"));
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(HEADER, generated).unwrap();
    }
    assert_eq!(fs::read_to_string(HEADER).unwrap(), generated, "run UPDATE_GENERATED=1 cargo test");
}

#[test]
fn what_is_not_a_request_is_invalid() {
    let deep = "[".repeat(100_000);
    let requests: [&[u8]; 10] = [
        b"",
        b"{",
        b"null",
        b"[]",
        b"\"delete\"",
        b"{}",
        b"{\"op\": \"info\"} {}",
        b"{\"op\": \"erase\"}",
        b"{\"op\": \"info\", \"host\": \"\xff\xfe\"}",
        deep.as_bytes(),
    ];
    for request in requests.map(Some).into_iter().chain([None]) {
        let reply = Reply::new(&call_library(request), "".as_ref());
        reply.assert_reason("invalid-request");
        assert_eq!(reply["results"], json!([]));
    }
}

#[test]
fn text_outside_ascii_crosses_the_boundary_both_ways() {
    let home = Dsh::new();
    let session = home.chat("对话 🦀");
    let request = home.request(json!({"sessions": [session.id]})).to_string();
    let reply = Reply::new(&call_library(Some(request.as_bytes())), &home.dir);
    assert_eq!(reply.assert_ok()["results"][0]["session"], "对话 🦀");
    assert!(!home.exists(&session.dir));
}

#[test]
fn an_escaped_nul_does_not_cut_the_reply_short() {
    let home = OpenClaw::new();
    let chat = home.chat("a");
    let key = format!("{}\0more", chat.key);
    let before = home.snapshot();
    let request = home.request(json!({"sessions": [key]})).to_string();
    let reply = Reply::new(&call_library(Some(request.as_bytes())), &home.dir);
    assert_eq!(reply["ok"], false);
    assert_eq!(reply["results"][0]["session"], key);
    before.assert_unchanged();
}

#[test]
#[allow(unsafe_code)]
fn a_reply_outlives_later_calls_and_is_released_on_any_thread() {
    // SAFETY: the reply is read before its one release, and NULL is allowed.
    unsafe {
        let first = (LIBRARY.call)(c"not JSON".as_ptr());
        let text = std::ffi::CStr::from_ptr(first).to_owned();
        assert_ne!(call_library(Some(b"{}")).as_bytes(), text.as_bytes());
        assert_eq!(std::ffi::CStr::from_ptr(first), text.as_c_str());

        let sendable = std::sync::atomic::AtomicPtr::new(first);
        std::thread::spawn(|| (LIBRARY.free)(sendable.into_inner())).join().unwrap();
        (LIBRARY.free)(std::ptr::null_mut());
    }
}

#[cfg(unix)]
mod c_example {
    use std::path::PathBuf;
    use std::process::Command;

    use super::*;

    const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Werror", "-Iinclude"];

    /// Runs a command from the repository's root. Nothing may go to stderr: the library never prints.
    fn run(command: &mut Command) -> String {
        let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && stderr.is_empty(), "{command:?}: {}\n{stderr}", output.status);
        String::from_utf8(output.stdout).unwrap()
    }

    fn build_example(scratch: &Home) -> PathBuf {
        let example = scratch.path("example");
        run(Command::new("cc").args(STRICT).args(["-g", "tests/c/example.c", "-ldl", "-o"]).arg(&example));
        example
    }

    #[test]
    fn the_header_compiles_and_links_as_c_and_cpp() {
        let scratch = Home::new("none");
        let source = r#"
            #include "session_delete.h"
            #include "session_delete.h"
            #include <stdio.h>
            int main(void) {
                char *reply = session_delete(0);
                puts(reply);
                session_delete_free(reply);
                return 0;
            }
        "#;
        for (compiler, standard, file) in [("cc", "-std=c99", "main.c"), ("c++", "-std=c++11", "main.cpp")] {
            scratch.write(file, source.trim_end().to_owned() + "\n");
            let mut compile = Command::new(compiler);
            compile.args(STRICT).args([standard, "-pedantic"]).args([scratch.path(file), library_path()]);
            run(compile.arg("-o").arg(scratch.path("main")));
            let reply = run(&mut scratch.command(scratch.path("main")));
            Reply::new(&reply, &scratch.dir).assert_reason("invalid-request");
        }
    }

    #[test]
    fn the_manuals_lines_work() {
        for (page, deletes) in
            [(include_str!("../../README.md"), true), (include_str!("../../docs/c.md"), false)]
        {
            let home = OpenClaw::new();
            let transcript = home.chat("trip").transcript().replacen("root", ".openclaw", 1);
            home.rename("root", ".openclaw");
            let lines = page.rsplit_once("```c\n").unwrap().1.split_once("```").unwrap().0;
            let source =
                format!("#include <stdio.h>\n#include \"session_delete.h\"\nint main(void) {{\n{lines}}}\n");
            home.write("main.c", source);
            let mut compile = Command::new("cc");
            run(compile.args(STRICT).args([
                home.path("main.c"),
                library_path(),
                "-o".into(),
                home.path("main"),
            ]));

            Reply::new(&run(&mut home.command(home.path("main"))), &home.dir).assert_ok();

            assert_eq!(home.exists(&transcript), !deletes);
        }
    }

    #[test]
    fn passes_the_contract_suite() {
        let scratch = Home::new("none");
        let example = build_example(&scratch);
        crate::contract::run_cases(|home, request| {
            serde_json::from_str(&run(home.command(&example).arg(library_path()).arg(request))).unwrap()
        });
    }

    #[test]
    #[ignore = "needs valgrind: run .ci/valgrind"]
    fn is_clean_under_valgrind() {
        let scratch = Home::new("none");
        let example = build_example(&scratch);
        let call = |home: &Home, fields: Value| {
            let mut valgrind = home.command("valgrind");
            valgrind.args(["--quiet", "--error-exitcode=99", "--leak-check=full"]);
            // What a static points into, such as a hash table, counts as "possibly lost".
            valgrind
                .args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"]);
            valgrind.arg(&example).arg(library_path()).arg(home.request(fields).to_string());
            // Only the status counts: an older valgrind warns that it does not know `openat2`.
            let output = valgrind.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Reply::new(str::from_utf8(&output.stdout).unwrap(), &home.dir)
        };

        let (files, sqlite, dsh) = (OpenClaw::new(), OpenClaw::sqlite(), Dsh::new());
        let (in_files, in_sqlite, in_dsh) = (files.chat("a"), sqlite.node("a"), dsh.chat("a"));
        call(&files, json!({"misspelt": true})).assert_reason("invalid-request");
        for (home, session, text) in [
            (&*files, in_files.key, in_files.secret),
            (&*sqlite, in_sqlite.key, in_sqlite.secret),
            (&*dsh, in_dsh.id, in_dsh.secret),
        ] {
            assert_ne!(call(home, json!({"op": "find", "text": text})).paths("matches"), NONE);
            call(home, json!({"sessions": [session]})).assert_ok();
            home.assert_nowhere(&text);
        }
    }
}
