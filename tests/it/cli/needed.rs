//! A Codex fork that reads its history from its source.

#[cfg(unix)]
use super::terminal::*;
use super::*;

fn source_and_fork(codex: &Codex) -> (String, String) {
    let source = codex.chat("source");
    let fork = codex.paginated_fork("fork", &source, &source);
    (source, fork)
}

fn set_used(codex: &Codex, id: &str, time: u64) {
    codex.update(id, &format!("updated_at = {}, updated_at_ms = {time}", time / 1000));
}

#[track_caller]
fn assert_gone(codex: &Codex, ids: &[&String]) {
    ids.iter().for_each(|id| codex.assert_nowhere(&secret(id)));
}

#[test]
fn a_source_alone_is_refused_with_the_way_out() {
    let codex = Codex::new();
    let (source, fork) = source_and_fork(&codex);
    let before = codex.snapshot();

    let run = sessdel(&[&codex], &["delete", &source, "-y", "--host", "codex", "--json"]).exits(1);

    assert_eq!(run.complains(&fork).complains("Name both").json()["reason"], "needed");
    before.assert_unchanged();
}

#[test]
fn both_are_erased_in_one_batch_though_the_fork_is_dated_in_the_future() {
    let (claw, codex) = (OpenClaw::new(), Codex::new());
    let (source, fork) = source_and_fork(&codex);
    set_used(&codex, &fork, now() + DAY);
    // Were the source to go in a later batch, this would be found in it.
    codex.log(&source, Codex::prompt(&secret(&fork)));

    let args = ["delete", &source, &fork, "-y", "--host", "all", "--verify", "all", "--require-erased"];
    sessdel(&[&claw, &codex], &args).exits(0);

    assert_gone(&codex, &[&source, &fork]);
}

#[test]
fn a_source_goes_with_a_fork_that_the_list_does_not_tie_to_it() {
    let codex = Codex::new();
    let (source, middle) = (codex.chat("source"), codex.chat("middle"));
    let fork = codex.paginated_fork("fork", &middle, &source);
    set_used(&codex, &fork, now() + DAY);

    sessdel(&[&codex], &["delete", &source, &fork, "-y", "--host", "codex"]).exits(0).never_says("error");

    assert_gone(&codex, &[&source, &fork]);
    assert!(codex.exists(&Codex::rollout(&middle)));
}

#[test]
#[cfg(unix)]
fn a_relatives_date_does_not_hide_that_one_was_used_during_the_question() {
    let codex = Codex::new();
    let (source, fork) = source_and_fork(&codex);
    set_used(&codex, &fork, now() + DAY);
    let mut terminal = on_terminal(&[&codex], &["delete", &source, &fork]);
    terminal.sees(QUESTION);
    set_used(&codex, &source, now() + 5000);

    terminal.types("y\r").exits(1).sees("was used");

    assert_eq!([&source, &fork].map(|id| codex.exists(&Codex::rollout(id))), [true, false]);
}

#[test]
fn a_prune_skips_a_needed_source_and_takes_it_with_its_fork_in_a_long_list() {
    let codex = Codex::without_databases();
    let (source, other) = (codex.chat("source"), codex.chat("other"));
    let prune = |kinds| {
        sessdel(&[&codex], &["prune", "--older-than", "1d", "--kind", kinds, "-y", "--host", "codex"])
    };
    let fork = codex.paginated_fork("fork", &source, &source);

    prune("chat").exits(0).complains("skipped").complains(&fork).complains("--kind chat,fork");
    assert_gone(&codex, &[&other]);
    assert!(codex.exists(&Codex::rollout(&source)));

    // Newest first: the source, more than a batch of others, the fork.
    codex.set_mtime(&Codex::rollout(&source), THEN + DAY);
    codex.set_mtime(&Codex::rollout(&fork), THEN - DAY);
    (0..205).for_each(|number| _ = codex.thread(&format!("chat-{number}"), "cli".into(), json!({})));
    prune("chat,fork")
        .exits(0)
        .says("Deleted 207 conversations")
        .says("Erased and checked")
        .never_says("skipped");
    assert_gone(&codex, &[&source, &fork]);
}

#[test]
fn find_deletes_both_when_both_hold_the_text_and_says_so_when_only_the_source_does() {
    let codex = Codex::new();
    let (source, fork) = source_and_fork(&codex);
    let find = || sessdel(&[&codex], &["find", &secret(&source), "--delete", "-y", "--host", "codex"]);
    let before = codex.snapshot();

    find().exits(3).complains(&fork);
    before.assert_unchanged();

    codex.log(&fork, Codex::prompt(&secret(&source)));
    set_used(&codex, &fork, now() + DAY);
    find().exits(0);
    assert_gone(&codex, &[&source, &fork]);
}
