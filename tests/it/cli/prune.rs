//! `sessdel prune`, as a scheduled job runs it.

use super::*;

const OLD_SUBAGENTS: &[&str] = &["prune", "--older-than", "14d", "--kind", "subagent", "--yes"];

#[test]
fn deletes_only_the_old_of_the_given_kinds() {
    let claw = OpenClaw::new();
    let parent = claw.chat("parent");
    let old = claw.subagent("subagent:old", &parent);
    claw.chat_with("subagent:new", json!({"spawnedBy": parent.key, "updatedAt": now()}));
    let before = claw.snapshot();

    sessdel(&[&claw], &[OLD_SUBAGENTS, &["--dry-run"]].concat()).exits(0).says(&old.key);
    sessdel(&[&claw], &OLD_SUBAGENTS[..5]).exits(1).complains("--yes");
    before.assert_unchanged();

    sessdel(&[&claw], OLD_SUBAGENTS).exits(0);
    before.assert_changes(&[old.transcript()], &[INDEX]);
    sessdel(&[&claw], OLD_SUBAGENTS).exits(0).says("Nothing to prune");
}

#[test]
fn a_run_goes_alone_and_a_job_takes_its_runs() {
    for (kind, job_stays) in [("cron-run", true), ("cron", false)] {
        let claw = OpenClaw::new();
        let job = claw.chat("cron:news");
        let run = claw.chat("cron:news:run:1");

        sessdel(&[&claw], &["prune", "--older-than", "14d", "--kind", kind, "-y"]).exits(0).says(&run.key);

        claw.assert_nowhere(&run.secret);
        assert_eq!(claw.exists(&job.transcript()), job_stays);
    }
}

#[test]
fn skipping_a_conversation_in_use_is_a_success() {
    let claw = OpenClaw::new();
    let (idle, busy) = (claw.chat("idle"), claw.chat("busy"));
    start_turn(&claw, &busy);
    let before = claw.snapshot();

    let args = ["prune", "--older-than", "14d", "--kind", "chat", "-y", "--json"];
    let run = sessdel(&[&claw], &args).exits(0).complains("skipped").complains(&busy.key);

    assert_eq!(run.json()["ok"], true);
    before.assert_changes(&[idle.transcript()], &[INDEX]);
}

#[test]
fn age_and_kind_must_be_given_and_be_clear() {
    let claw = OpenClaw::new();
    claw.chat("a");
    let before = claw.snapshot();

    for (flags, complaint) in [
        (&["--kind", "chat"][..], "--older-than"),
        (&["--older-than", "1d"], "--kind"),
        (&["--older-than", "1d", "--kind", "chats"], "cron-run"),
        (&["--older-than", "14", "--kind", "chat"], "unit"),
        (&["--older-than", "6m", "--kind", "chat"], "minutes or months"),
        (&["--older-than", "6M", "--kind", "chat"], "minutes or months"),
    ] {
        sessdel(&[&claw], &[&["prune", "-y"], flags].concat()).exits(2).complains(complaint);
    }

    before.assert_unchanged();
}

#[test]
fn a_damaged_index_is_not_nothing_to_prune() {
    let claw = OpenClaw::new();
    claw.chat("a");
    claw.write(INDEX, "");

    sessdel(&[&claw], OLD_SUBAGENTS).exits(1).complains("sessions.json").never_says("Nothing to prune");
}

#[test]
fn it_says_how_much_a_database_shrank() {
    let claw = OpenClaw::sqlite();
    claw.node("old");
    claw.agent_db().execute("CREATE TABLE big AS SELECT zeroblob(3000000); DROP TABLE big");
    let size = || claw.read(AGENT_DB).len() + claw.read(STATE_DB).len();
    let before = size();

    let run = sessdel(&[&claw], &["prune", "--older-than", "14d", "--kind", "chat", "-y"]).exits(0);

    let megabytes = (before - size()) as f64 / 1e6;
    assert!(megabytes > 2.9);
    run.says(&format!("That freed {megabytes:.1} MB on disk"));
}
