//! Nothing on the disk makes the search hang, leave the roots, or claim more than it read.

use super::*;

/// A small file that grows to this many MiB, and ends with `text`.
fn bomb(mebibytes: usize, text: &str) -> Vec<u8> {
    let frame = zstd::encode_all(&[b' '; 1 << 20][..], 1).unwrap();
    [frame.repeat(mebibytes), zstd::encode_all(text.as_bytes(), 1).unwrap()].concat()
}

#[test]
fn a_compression_bomb_ends_the_search_with_a_warning_and_the_delete_goes_on() {
    let home = Rich::full(Generation::ALL[0]);
    for (name, verify) in [("a", "unclaimed"), ("b", "all")] {
        let session = home.fixture.chat(name);
        home.write("root/plugin-x/bomb", bomb(4096, &secret(&session)));
        let reply = home.call(json!({"sessions": [session], "verify": verify}));
        assert!(reply.assert_ok().warns("search-incomplete"));
        assert!(reply["searched"]["bytes"].as_u64() < Some(1 << 30));
        assert_eq!((reply.erased(), listed(&home)), (vec![false], vec![]));
    }
}

#[test]
fn a_file_that_cannot_be_read_to_its_end_is_listed() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        let whole = planted::gzip(format!("{} {}", sha256("filler").repeat(9), secret(&a)).as_bytes());
        let torn = home.write("root/plugin-x/torn.gz", &whole[..30]);
        let broken = home.write("root/plugin-x/broken", [&b"SQLite format 3\0"[..], &[7; 4080]].concat());
        let reply = home.delete(&a);
        [torn, broken].iter().for_each(|path| _ = reply.assert_ok().assert_kept(path, &["unreadable"]));
        assert_eq!(reply.erased(), [false]);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_a_socket_or_a_link_neither_holds_it_up_nor_leads_it_away() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        home.write("elsewhere/copy.txt", secret(&a));
        home.symlink("root/plugin-x/to-file", "elsewhere/copy.txt");
        home.symlink("root/plugin-x/to-folder", "elsewhere");
        home.symlink("root/plugin-x/loop", "root");
        let _socket = std::os::unix::net::UnixListener::bind(home.path("root/s")).unwrap();
        assert!(home.command("mkfifo").arg(home.path("root/plugin-x/pipe")).status().unwrap().success());

        let reply = home.delete(&a);

        assert_eq!((reply.assert_ok().paths("kept"), reply.erased()), (vec![], vec![true]));
        assert_eq!(home.snapshot().holding(&secret(&a)), ["elsewhere/copy.txt"]);
    }
}

/// A database's descriptor stays open, for the sake of the caller's locks.
#[cfg(all(unix, feature = "cli"))]
#[test]
fn more_databases_than_open_files_are_listed_and_the_delete_goes_on() {
    for home in Rich::each() {
        let a = home.fixture.chat("a");
        for n in 0..150 {
            home.create_database(&format!("root/plugin-x/cache/{n}.db"), "CREATE TABLE seen (body)");
        }
        let request = home.request(json!({"sessions": [a]})).to_string();
        let script = r#"ulimit -n 128 && printf %s "$1" | "$0" call"#;
        let output =
            home.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_sessdel"), &request]).output();

        let reply = Reply::new(str::from_utf8(&output.unwrap().stdout).unwrap(), &home.dir);

        assert_eq!(reply.assert_ok().field("kept", "why"), ["unreadable"]);
        home.assert_nowhere(&secret(&a));
    }
}
