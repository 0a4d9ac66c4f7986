//! A batch beside a running host, which has to get its turns at its own locks.

use std::time::Duration;

use crate::support::*;

/// Enough for several transactions.
const CHATS: usize = 150;

/// Deletes `ids` while the host writes. It is told how many are left whenever it holds the write lock.
fn delete_beside(
    home: &Opencode,
    ids: &[String],
    mut write: impl FnMut(&rusqlite::Connection, usize),
) -> Reply {
    let (connection, home): (_, &Home) = (home.db().open(), home);
    connection.busy_timeout(Duration::from_secs(60)).unwrap();
    std::thread::scope(|scope| {
        let deleting = scope.spawn(|| home.call(json!({"sessions": ids, "verify": "off"})));
        while !deleting.is_finished() {
            connection.execute_batch("BEGIN IMMEDIATE").unwrap();
            let left: u32 =
                connection.query_row("SELECT count(*) FROM session", [], |row| row.get(0)).unwrap();
            write(&connection, left as usize);
            connection.execute_batch("COMMIT").unwrap();
            std::thread::sleep(Duration::from_millis(2));
        }
        deleting.join().unwrap()
    })
}

#[test]
fn the_host_writes_between_a_batchs_transactions_and_what_it_uses_then_stays_whole() {
    let home = Opencode::new();
    let first = home.chat("first");
    let ids = Vec::from_iter((1..CHATS).map(|at| format!("{first}{at:03}")));
    // Each deleted row takes a while, so that the batch is long on any machine.
    home.db().execute(&format!(
        "CREATE TEMP TABLE copy AS SELECT * FROM session;
         CREATE TABLE host_writes (n);
         CREATE TRIGGER slow AFTER DELETE ON session BEGIN SELECT length(hex(randomblob(500000))); END;
         {}",
        String::from_iter(ids.iter().map(|id| format!(
            "UPDATE copy SET id = '{id}'; INSERT INTO session SELECT * FROM copy;
             INSERT INTO message (id, session_id, time_created, time_updated, data) VALUES ('msg_{id}', '{id}', {THEN}, {THEN}, '{{}}');"
        )))
    ));
    let (_running, last) = (home.run(), ids.last().unwrap());
    let (mut writes, mut has_used_last) = (0, false);

    let reply = delete_beside(&home, &ids, |connection, left| {
        writes += connection.execute("INSERT INTO host_writes VALUES (1)", []).unwrap();
        if !has_used_last && (2..CHATS).contains(&left) {
            let used = "UPDATE session SET time_updated = time_updated + 1000000 WHERE id = ?1";
            has_used_last = connection.execute(used, [last]).unwrap() == 1;
        }
    });

    assert!(has_used_last, "the host got no turn");
    assert_eq!(reply.outcomes().split_last(), Some((&"changed", &["ok"; CHATS - 2][..])));
    let left = sorted(&[first, last.clone()]);
    assert_eq!(home.db().query("SELECT id FROM session"), left);
    assert_eq!(home.db().query("SELECT DISTINCT session_id FROM message"), left);
    assert_eq!(home.db().query("SELECT count(*) FROM host_writes"), [writes.to_string()]);
}

#[test]
fn a_long_batch_leaves_the_host_its_index_lock_and_keeps_what_it_wrote_under_that() {
    let has_met = |_| {
        let (home, new) = (OpenClaw::new(), Chat::named("new"));
        let chats = Vec::from_iter((0..600).map(|at| Chat::named(&format!("chat-{at}"))));
        chats.iter().for_each(|chat| _ = home.write(&chat.transcript(), chat.transcript_text()));
        let mut index: Value = chats.iter().map(|chat| (chat.key.clone(), home.entry(chat))).collect();
        home.write_json(INDEX, &index);
        home.run_gateway();
        let (keys, lock) = (Vec::from_iter(chats.iter().map(|chat| &chat.key)), format!("{INDEX}.lock"));
        std::thread::scope(|scope| {
            let deleting = scope.spawn(|| home.call(json!({"sessions": keys, "verify": "off"})));
            while home.exists(&chats[0].transcript()) && !deleting.is_finished() {
                std::thread::yield_now();
            }
            let has_lock = std::fs::File::create_new(home.path(&lock)).is_ok();
            let is_midway = has_lock && home.keys(INDEX).len() == chats.len();
            if is_midway {
                std::thread::sleep(Duration::from_millis(300));
                assert_eq!(home.keys(INDEX).len(), chats.len(), "it was rewritten without its lock");
                index[&new.key] = home.entry(&new);
                home.rename(&home.write_json("next.json", &index), INDEX);
            }
            has_lock.then(|| home.remove(&lock));
            deleting.join().unwrap().assert_ok();
            assert_eq!(home.keys(INDEX), Vec::from_iter(is_midway.then_some(new.key)));
            assert!(!home.exists(&lock) && !chats.iter().any(|chat| home.exists(&chat.transcript())));
            is_midway
        })
    };
    assert!((0..10).any(has_met), "the lock was held from the first file to the index");
}

#[test]
fn a_transaction_that_takes_too_long_is_rolled_back_and_made_again_in_parts() {
    let home = Opencode::new();
    let (bystander, ids) = (home.chat("bystander"), ["a", "b"].map(|name| home.row(name, json!({}))));
    // A statement's second row would take for ever. The time stands still within a statement.
    home.db().execute(
        "CREATE TABLE deletions (at);
         CREATE TRIGGER endless AFTER DELETE ON session BEGIN
             SELECT (WITH RECURSIVE n(i) AS (SELECT at UNION ALL SELECT i FROM n) SELECT count(*) FROM n)
             FROM deletions WHERE at = julianday();
             INSERT INTO deletions VALUES (julianday());
         END",
    );
    let (_running, started) = (home.run(), std::time::Instant::now());

    home.call(json!({"sessions": ids})).assert_ok();

    assert!(started.elapsed() > Duration::from_millis(500), "they were never tried together");
    assert_eq!(home.db().query("SELECT id FROM session"), [bystander]);
}
