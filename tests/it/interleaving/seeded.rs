//! Seeded orders. `SESSION_DELETE_SEEDS=500` tries more than the usual few.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::dsh::Harness;
use super::model::{Act, Model};
use super::openclaw_files::Gateway7;
use super::openclaw_sqlite::Gateway9;
use super::race::{Cue, Race, SLOW};
use super::stops::Call;

/// Each act opens a race with `ifIdleSince`, and one without.
const RACES_IN_ROUND: usize = 2 * Act::ALL.len();
const ROUNDS_FOR_SEED: usize = 2;
/// This many rounds reach every stage of a delete: two before its first change, and the others after it.
const ROUNDS_IN_CYCLE: usize = 6;

/// One of `calls`, which a delete makes when it is alone.
fn moment(rng: &mut Rng, round: usize, calls: &[Call]) -> usize {
    // Most calls only read. So the delete is cut at its changes, and a long piece is no likelier than a short one.
    let changes = (0..calls.len()).filter(|&at| calls[at].replaces_a_file()).map(|at| at + 1);
    let cuts: Vec<usize> = [0].into_iter().chain(changes).chain([calls.len()]).collect();
    let piece = match round % ROUNDS_IN_CYCLE {
        0 => return rng.usize(..cuts[1]),
        1 => 0,
        later => {
            let (pieces, rounds) = (cuts.len() - 2, ROUNDS_IN_CYCLE - 2);
            1 + ((later - 2) * pieces + rng.usize(..pieces)) / rounds
        }
    };
    // A check comes shortly before its change, so the last calls of a piece are the likeliest.
    let length = cuts[piece + 1] - cuts[piece];
    cuts[piece + 1] - ((length + 1) as f64).powf(rng.f64()) as usize
}

fn cues(seed: usize, calls: &[Call]) -> Vec<Cue> {
    let rng = &mut Rng::with_seed(seed as u64);
    let duration = |rng: &mut Rng| [0, 0, rng.usize(..calls.len() / 4), SLOW][rng.usize(..4)];
    let (first, at) = (Act::ALL[seed % RACES_IN_ROUND / 2], moment(rng, seed / RACES_IN_ROUND, calls));
    // The first act ends at that moment, or begins there and is slow.
    let mut cues = vec![match duration(rng) {
        SLOW => Cue { act: first, after: at, lasts: SLOW },
        lasts => Cue { act: first, after: at.saturating_sub(lasts), lasts: lasts.min(at) },
    }];
    // A later `/new` would itself put away what the first act wrote, and so would a second title.
    let act = rng.choice(Act::ALL).unwrap();
    if rng.bool() && act != Act::New && (first, act) != (Act::Rewrite, Act::Rewrite) {
        cues.push(Cue { act, after: rng.usize(..calls.len() / 2), lasts: duration(rng) });
    }
    cues
}

/// Each of `expected` has to be seen in some race: an outcome, `midway` for a commit between our first change and
/// our last call, or `blocked` for a host that had to wait for us.
fn assert_no_order_breaks_a_promise<M: Model>(expected: &[&str]) {
    let units: usize = std::env::var("SESSION_DELETE_SEEDS").map_or(3, |count| count.parse().unwrap());
    let model = &mut M::new();
    let alone = [false, true].map(|only_if_idle| {
        let race = Race::run(model, only_if_idle, &[]);
        assert_eq!((race.outcome(), race.faults(model)), ("ok", Vec::new()));
        race.calls
    });
    let (mut seen, mut failures) = (BTreeMap::<String, usize>::new(), Vec::new());
    let has_all = |seen: &BTreeMap<String, usize>| expected.iter().all(|what| seen.contains_key(*what));
    let wanted = units * ROUNDS_FOR_SEED * RACES_IN_ROUND;
    let mut seed = 0;
    // A seed's moment moves whenever the product's calls do, so a rare outcome may take a few more.
    while seed < wanted || (!has_all(&seen) && seed < 4 * ROUNDS_IN_CYCLE * RACES_IN_ROUND) {
        let only_if_idle = seed % 2 == 1;
        let cues = cues(seed, &alone[usize::from(only_if_idle)]);

        let race = Race::run(model, only_if_idle, &cues);

        let faults = race.faults(model);
        if !faults.is_empty() {
            let (faults, story) = (faults.join("\n"), race.story());
            failures.push(format!("seed {seed}, ifIdleSince {only_if_idle}, {cues:?}\n{story}\n{faults}\n"));
        }
        let is_midway = race.writes.iter().any(|it| race.was_under_way(it) && it.ended < race.calls.len());
        for what in
            [Some(race.outcome()), is_midway.then_some("midway"), race.has_blocked.then_some("blocked")]
                .into_iter()
                .flatten()
        {
            *seen.entry(what.into()).or_default() += 1;
        }
        seed += 1;
    }
    println!("{seed} races, over {} calls: {seen:?}", alone[0].len());
    assert!(
        failures.is_empty(),
        "{}\n{} of {seed} races broke a promise",
        failures.join("\n"),
        failures.len()
    );
    assert!(has_all(&seen), "the host hardly raced: {seen:?}");
}

#[test]
fn openclaw_with_files_may_write_at_any_call() {
    assert_no_order_breaks_a_promise::<Gateway7>(&["ok", "changed", "midway"]);
}

#[test]
fn openclaw_with_sqlite_may_write_at_any_call() {
    assert_no_order_breaks_a_promise::<Gateway9>(&["ok", "changed", "midway", "blocked"]);
}

#[test]
fn dsh_may_write_at_any_call() {
    assert_no_order_breaks_a_promise::<Harness>(&["ok", "changed", "midway", "blocked"]);
}
