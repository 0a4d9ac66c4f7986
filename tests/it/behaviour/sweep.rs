//! A sweep takes what is left of deleted conversations, and nothing of the living.

use super::*;

/// Lets a sweep compact what it would anyway, which changes no row and no other file.
fn clear_free_pages(home: &Rich) {
    if home.fixture.hides_deleted_rows() {
        let before = home.snapshot();
        home.sweep(true);
        assert_eq!(before.differences(&home.snapshot()), NONE);
    }
}

#[test]
fn the_living_are_left_alone_even_with_orphans() {
    for home in Rich::each() {
        home.family("b");
        clear_free_pages(&home);
        let before = home.snapshot();
        for orphans in [false, true] {
            let reply = home.call(json!({"op": "sweep", "orphans": orphans}));
            assert_eq!([reply.assert_ok().paths("removed"), reply.paths("edited")].concat(), NONE);
            before.assert_unchanged();
        }
    }
}

#[test]
fn leftovers_go_as_the_dry_run_says_and_a_sweep_then_finds_none() {
    for home in Rich::each() {
        home.family("b");
        clear_free_pages(&home);
        let living = home.snapshot();
        let a = home.leftovers("a");
        let before = home.snapshot();
        assert_ne!(before.holding_any(&a.secrets), NONE);

        let reply = call_as_foretold(&home, home.clearing_request(&a));

        let after = home.snapshot();
        assert_eq!(living.lost(&before, &after), NONE);
        assert_eq!(after.unreported(&a.secrets, &reply), NONE);
        home.call(home.sweep_request()).assert_ok();
        after.assert_unchanged();
    }
}

#[test]
fn remains_are_listed_and_no_sweep_takes_them() {
    for home in Rich::each().filter(|home| home.fixture.leaves_remains()) {
        home.family("b");
        let a = home.leftovers("a");
        let before = home.snapshot();
        for orphans in [false, true] {
            home.sweep(orphans);
            assert_eq!(before.differences(&home.snapshot()), NONE);
        }
        assert_eq!(home.list(json!({"kinds": ["remains"]})).field("sessions", "session"), [a.session]);
    }
}
