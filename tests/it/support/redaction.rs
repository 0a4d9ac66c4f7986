//! Redacting in a throwaway home, and judging that nothing but the text has changed.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

/// It has the shape of a key, and is no conversation's secret.
pub const KEY: &str = "sk-test-0a1B2c3D4e5F6g7H8i9J";

pub fn stars(text: &str) -> String {
    "*".repeat(text.len())
}

impl Home {
    /// A redaction that must succeed, do what its dry run foretold, and not say the text.
    #[track_caller]
    pub fn redact(&self, text: &str) -> Reply {
        let before = self.snapshot();
        let planned = self.call(json!({"op": "redact", "text": text, "dryRun": true}));
        assert_eq!(before.differences(&self.snapshot()), NONE, "the dry run wrote");
        let reply = self.call(json!({"op": "redact", "text": text}));
        assert_eq!(planned.json, reply.assert_ok().as_dry_run());
        assert!(!reply.json.to_string().to_lowercase().contains(&text.to_lowercase()), "{:#}", reply.json);
        reply
    }

    /// Each conversation's name, kind and time, in the list's order.
    pub fn order(&self) -> Vec<Value> {
        let list = self.call(json!({"op": "list"}));
        list.assert_ok()
            .items("sessions")
            .iter()
            .map(|it| json!([it["session"], it["kind"], it["updatedAt"]]))
            .collect()
    }
}

/// What each file says: a database's rows, or the text of any other. A compressed one counts as its text.
pub fn sayings(snapshot: &Snapshot) -> BTreeMap<String, BTreeSet<Vec<u8>>> {
    let unpacked =
        |bytes: &[u8]| Some(decompressed(bytes)).filter(|it| !it.is_empty()).unwrap_or(bytes.into());
    let cell = |text: &str| {
        hex::decode(text)
            .ok()
            .filter(|it| it.starts_with(&[0x28, 0xB5]))
            .map_or(text.into(), |it| unpacked(&it))
    };
    let saying = |path: &str, bytes: &[u8]| match snapshot.rows(path) {
        Some(rows) => rows.iter().map(|row| Vec::from_iter(row.split('|').map(cell)).join(&b'|')).collect(),
        None => BTreeSet::from([unpacked(bytes)]),
    };
    let files = snapshot
        .files()
        .filter(|(path, bytes)| !bytes.is_empty() && !path.ends_with("-wal") && !path.ends_with("-shm"));
    files.map(|(path, bytes)| (path.into(), saying(path, bytes))).collect()
}

/// Every byte is as it was, but for those of `text`, which are stars in some places.
#[track_caller]
pub fn assert_only_covered(before: &Snapshot, after: &Snapshot, text: &str) {
    let once = json!(text).to_string();
    let spellings = [json!(once[1..once.len() - 1]).to_string(), once, format!("\"{text}\"")];
    let is_covered = |old: &[u8], new: &[u8]| {
        let mut may_differ = vec![false; old.len()];
        for spelling in spellings.iter().map(|quoted| &quoted[1..quoted.len() - 1]) {
            memchr::memmem::find_iter(old, spelling)
                .for_each(|at| may_differ[at..at + spelling.len()].fill(true));
        }
        old.len() == new.len()
            && (0..old.len()).all(|at| old[at] == new[at] || (may_differ[at] && b"*#".contains(&new[at])))
    };
    let (before, after) = (sayings(before), sayings(after));
    assert_eq!(Vec::from_iter(before.keys()), Vec::from_iter(after.keys()));
    for ((path, old), new) in before.iter().zip(after.values()) {
        assert_eq!(old.len(), new.len(), "{path}");
        for now in new.difference(old) {
            let was = old.difference(new).find(|was| is_covered(was, now));
            let was = was.unwrap_or_else(|| panic!("{path} now has {}", now.escape_ascii()));
            let parses = |bytes: &[u8]| {
                serde_json::Deserializer::from_slice(bytes).into_iter::<Value>().all(|it| it.is_ok())
            };
            for (was, now) in was.split(|it| *it == b'|').zip(now.split(|it| *it == b'|')) {
                assert!(!parses(was) || parses(now), "{path} no longer parses: {}", now.escape_ascii());
            }
        }
    }
}
