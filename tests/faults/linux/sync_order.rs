//! What a power cut would find: a trace shows whether each rename is made durable in the right order.

use std::path::Path;

use super::Tally;
use super::trace::Call;

pub fn check(calls: &[Call]) -> Tally {
    let changes: Vec<&Call> = calls.iter().filter(|call| call.changes_disk()).collect();
    let syncs = |call: &Call, path: &str| call.name == "fsync" && call.path.as_deref() == Some(path);
    let mut tally = Tally::new("renames: file synced before, folder after");
    for (at, rename) in changes.iter().enumerate().filter(|(_, call)| call.name.starts_with("rename")) {
        tally.run(rename, || {
            let folder = Path::new(rename.path.as_ref().unwrap()).parent().unwrap().to_str().unwrap();
            let staged = format!("{folder}/{}", rename.line.split('"').nth(1).unwrap());
            assert!(syncs(changes[at - 1], &staged), "it comes after {}", changes[at - 1]);
            assert!(syncs(changes[at + 1], folder), "it comes before {}", changes[at + 1]);
        });
    }
    tally
}
