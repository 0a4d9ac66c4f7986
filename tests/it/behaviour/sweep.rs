//! A sweep takes what is left of deleted conversations, and nothing of the living.

use super::*;

#[test]
fn the_living_are_left_alone_even_with_orphans() {
    for home in Rich::each() {
        home.family("b");
        let before = home.snapshot();
        for orphans in [false, true] {
            let reply = home.call(json!({"op": "sweep", "orphans": orphans}));
            assert_eq!([reply.assert_ok().paths("removed"), reply.paths("edited")].concat(), NONE);
            before.assert_unchanged();
        }
    }
}

#[test]
fn leftovers_go_as_the_dry_run_says_and_a_second_sweep_finds_none() {
    for home in Rich::each() {
        home.family("b");
        let living = home.snapshot();
        let a = home.leftovers("a");
        let before = home.snapshot();
        assert_ne!(before.holding_any(&a.secrets), NONE);

        let reply = call_as_foretold(&home, home.sweep_request());

        let after = home.snapshot();
        assert_eq!(living.lost(&before, &after), NONE);
        assert_eq!(after.unreported(&a.secrets, &reply), NONE);
        home.call(home.sweep_request()).assert_ok();
        after.assert_unchanged();
    }
}
