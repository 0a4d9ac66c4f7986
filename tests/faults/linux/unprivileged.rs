//! What only root can set up: a user who may not write or read part of their home, and devices.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::process::Command;

use super::sample::Sample;
use super::scenario::{Judge, Op, Scenario};
use super::{Case, Tally, child};
use crate::support::*;

const USER: u32 = 4242;
const AS_USER: [&str; 4] = ["setpriv", "--reuid=4242", "--regid=4242", "--clear-groups"];

pub fn cases(sample: Sample) -> Vec<Case> {
    let case = |generation| -> Case {
        let run = move || restricted(&Scenario::new(generation, Op::Delete), sample);
        (format!("unprivileged {generation:?}"), Box::new(run))
    };
    let devices: Case = ("devices".into(), Box::new(|| vec![devices()]));
    Generation::ALL.map(case).into_iter().chain([devices]).collect()
}

/// Makes all of the home the user's.
pub fn give_away(home: &Home) {
    for path in home.snapshot().nodes.keys().map(|name| home.path(name)).chain([home.dir.clone()]) {
        chown(path, Some(USER), Some(USER)).unwrap();
    }
}

pub fn call(home: &Home, fields: &Value) -> Reply {
    // A host may end the name of its temp folder with the user's id.
    let names =
        fs::read_dir(home.temp_dir()).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let stems = Vec::from_iter(names.filter_map(|name| Some(format!("tmp/{}", name.strip_suffix("-0")?))));
    let rename = |from: u32, to: u32| {
        stems.iter().for_each(|stem| _ = home.rename(&format!("{stem}-{from}"), &format!("{stem}-{to}")));
    };
    rename(0, USER);
    let reply = child::call(home, &AS_USER, fields.clone());
    rename(USER, 0);
    reply
}

/// Takes a right away from each file and folder in turn, and gives it back for the rerun.
fn restricted(scenario: &Scenario, sample: Sample) -> Vec<Tally> {
    let home = &scenario.home;
    let mut tallies =
        [Tally::new("not root: one path is read-only"), Tally::new("not root: one path is unreadable")];
    for (tally, mask) in tallies.iter_mut().zip([0o555, 0]) {
        // An unreadable temp folder is taken for another user's.
        let names = scenario.touched_paths().filter(|name| mask != 0 || !name.starts_with("tmp"));
        for name in sample.take(names, 2) {
            tally.run(format_args!("{name} with mode {mask:o}"), || {
                scenario.reset();
                give_away(home);
                let path = home.path(name);
                let usual = path.metadata().unwrap().permissions();
                fs::set_permissions(&path, PermissionsExt::from_mode(usual.mode() & mask)).unwrap();
                let reply = call(home, &scenario.fields);
                if path.exists() {
                    fs::set_permissions(&path, usual).unwrap();
                }
                // Such a reply promises nothing of what only that place ties to the conversation.
                let is_unread =
                    |kept: &&Value| kept["why"] == "unreadable" && reply.path_of(kept).starts_with(name);
                let admits_it = mask == 0 && reply["ok"] == true && reply.items("kept").iter().any(is_unread);
                scenario.assert_sound(Some(&reply).filter(|_| !admits_it));
                if !admits_it {
                    scenario.assert_rerun_finishes();
                }
            });
        }
    }
    tallies.into()
}

/// A device like `/dev/zero`, which never ends, in the place of each file.
fn devices() -> Tally {
    let mut tally = Tally::new("a device in the place of a file");
    for generation in [Generation::OpenClawEarly, Generation::Dsh] {
        let scenario = Scenario::new(generation, Op::Delete);
        let home = &scenario.home;
        for name in scenario.touched_paths().filter(|name| scenario.before.bytes(name).is_some()) {
            tally.run(name, || {
                scenario.reset();
                home.remove(name);
                assert!(
                    Command::new("mknod")
                        .arg(home.path(name))
                        .args(["c", "1", "5"])
                        .status()
                        .unwrap()
                        .success()
                );
                for request in [json!({"op": "find", "text": "absent"}), scenario.fields.clone()] {
                    let reply = child::call(home, &["prlimit", "--data=268435456", "--cpu=20"], request);
                    assert_ne!(reply["reason"], "internal");
                }
            });
        }
    }
    tally
}
