//! Chosen orders, each of which once lost data.

use super::dsh::Harness;
use super::model::{Act, Model};
use super::openclaw_files::Gateway7;
use super::openclaw_sqlite::Gateway9;
use super::race::{Cue, Race, SLOW};
use super::stops::{Call, Kind, Stoppable};
use crate::support::*;

/// The host begins `act` at the first call for which `is_cue` holds. No promise may break.
#[track_caller]
fn race<M: Model>(only_if_idle: bool, act: Act, is_cue: impl Fn(&Call) -> bool, lasts: usize) -> Race {
    let model = &mut M::new();
    let after = Race::run(model, only_if_idle, &[]).calls.iter().position(is_cue).unwrap();
    let race = Race::run(model, only_if_idle, &[Cue { act, after, lasts }]);
    assert_eq!(race.faults(model), NONE, "\n{}", race.story());
    assert_eq!(race.writes.len(), 1);
    race
}

/// The gateway takes the write lock before we start, or as we save our intent, and commits once we wait for it.
fn while_we_wait_for_the_write_lock(only_if_idle: bool, act: Act) -> [Race; 2] {
    let cues: [fn(&Call) -> bool; 2] = [|_| true, |call| call.kind == Kind::Rename];
    cues.map(|is_cue| {
        let race = race::<Gateway9>(only_if_idle, act, is_cue, SLOW);
        assert_eq!(race.calls[race.writes[0].ended].kind, Kind::Sleep);
        race
    })
}

#[test]
fn a_message_that_is_committed_while_we_wait_for_the_write_lock_stays() {
    for race in while_we_wait_for_the_write_lock(true, Act::MessageToTarget) {
        race.reply.assert_reason("changed");
    }
}

#[test]
fn a_window_that_is_committed_while_we_wait_for_the_write_lock_stays() {
    for race in [false, true].map(|idle| while_we_wait_for_the_write_lock(idle, Act::New)).iter().flatten() {
        race.reply.assert_reason("changed");
    }
}

#[test]
fn a_channels_peer_that_a_survivor_takes_up_after_our_plan_stays() {
    let home = OpenClaw::sqlite();
    let (a, b) = (home.node("a"), home.node("b"));
    let link = |chat: &Chat| {
        let row = json!({"session_id": chat.id, "conversation_id": "1", "role": "participant"});
        home.agent_db().insert(json!([["session_conversations", row]]));
    };
    home.agent_db().insert(json!([["conversations", {"conversation_id": "1", "kind": "direct"}]]));
    link(&a);
    let mut late = Some(&b);

    // The first rename saves the intent.
    let reply = Stoppable::new(&home, json!({"sessions": [a.key]}))
        .run(|call| late.take_if(|_| call.kind == Kind::Rename).into_iter().for_each(link));

    reply.assert_reason("changed");
    home.delete(&a.key).assert_ok().assert_kept(AGENT_DB, &["shared"]);
    assert_eq!(home.agent_db().query("SELECT session_id FROM session_conversations"), [b.id]);
}

#[test]
fn a_new_chat_that_begins_before_our_rename_keeps_its_entry() {
    let is_writing_the_copy = |call: &Call| call.kind == Kind::Sync && call.path.starts_with(INDEX);
    for only_if_idle in [false, true] {
        race::<Gateway7>(only_if_idle, Act::New, is_writing_the_copy, 0).reply.assert_reason("changed");
    }
}

#[test]
fn a_new_chat_that_begins_during_the_second_look_keeps_its_entry() {
    // The gateway has read the index before our rename, so its new entry still names the old id.
    let is_our_rename = |call: &Call| call.kind == Kind::Rename && call.path == INDEX;
    for only_if_idle in [false, true] {
        let race = race::<Gateway7>(only_if_idle, Act::New, is_our_rename, SLOW);
        assert_eq!(race.calls[race.writes[0].ended].kind, Kind::Sleep);
    }
}

/// The host acts at each of the last calls before we first remove something, when our plan is long made.
#[track_caller]
fn just_before_our_first_removal<M: Model>(act: Act, calls: usize) {
    let model = &mut M::new();
    let alone = Race::run(model, false, &[]).calls;
    let removal = alone.iter().position(Call::replaces_a_file).unwrap();
    for after in (removal - calls..removal).rev() {
        let race = Race::run(model, false, &[Cue { act, after, lasts: 0 }]);
        assert_eq!(race.faults(model), NONE, "\n{}", race.story());
    }
}

#[test]
fn a_late_fork_in_files_keeps_its_upload() {
    just_before_our_first_removal::<Gateway7>(Act::Fork, 8);
}

#[test]
fn a_late_fork_in_sqlite_keeps_its_upload() {
    just_before_our_first_removal::<Gateway9>(Act::Fork, 8);
}

#[test]
fn a_late_fork_in_dsh_keeps_its_image() {
    just_before_our_first_removal::<Harness>(Act::Fork, 8);
}

#[test]
fn a_sub_agent_that_is_spawned_across_our_rename_is_not_left_behind() {
    race::<Gateway7>(false, Act::Spawn, |call| call.kind == Kind::Rename && call.path == INDEX, SLOW);
}
