//! Runs each target on its seeds, and on the same few variations of them every time.

use std::panic::catch_unwind;

use fastrand::Rng;

use super::{TARGETS, shown};

/// A piece of one seed in the place of a piece of another.
fn variation(rng: &mut Rng, seeds: &[Vec<u8>]) -> Vec<u8> {
    let (mut input, donor) = (rng.choice(seeds).unwrap().clone(), rng.choice(seeds).unwrap());
    let mut piece = |len: usize| {
        let (start, longest) = (rng.usize(..len), 1 << rng.u8(..6));
        start..len.min(start + rng.usize(..=longest))
    };
    input.splice(piece(input.len()), donor[piece(donor.len())].iter().copied());
    input
}

/// `seeds` has an input on each line, with `%0A` for a byte.
fn holds(name: &str, seeds: &str, variations: usize) {
    let check = TARGETS.iter().find(|target| target.name == name).unwrap().check;
    let seeds = Vec::from_iter(seeds.lines().map(|it| percent_encoding::percent_decode_str(it).collect()));
    let variations =
        variations * std::env::var("SESSION_DELETE_SEEDS").map_or(3, |count| count.parse().unwrap());
    let (scratch, rng) = (tempfile::tempdir().unwrap(), &mut Rng::with_seed(0));
    let is_judged = |input: &Vec<u8>| {
        catch_unwind(|| check(input, scratch.path())).unwrap_or_else(|_| panic!("on {}", shown(input)))
    };

    assert!(seeds.iter().filter(|seed| is_judged(seed)).count() > seeds.len() / 3);
    let judged = (0..variations).filter(|_| is_judged(&variation(rng, &seeds))).count();
    assert!(judged > variations / 20, "only {judged} of {variations} got far");
}

#[test]
fn requests() {
    holds("requests", include_str!("../seeds/requests.txt"), 1000);
}

#[test]
fn splice() {
    holds("splice", include_str!("../seeds/splice.txt"), 300);
}

#[test]
fn lines() {
    holds("lines", include_str!("../seeds/lines.txt"), 300);
}

#[test]
fn headers() {
    holds("headers", include_str!("../seeds/headers.txt"), 20);
}

#[test]
fn matcher() {
    holds("matcher", include_str!("../seeds/matcher.txt"), 50);
}

#[test]
fn masking() {
    holds("masking", include_str!("../seeds/masking.txt"), 300);
}
