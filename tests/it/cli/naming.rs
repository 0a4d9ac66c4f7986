//! Naming a conversation by an id, a prefix or a title.

use super::*;

fn trips(claw: &OpenClaw) -> [Chat; 2] {
    [("lisbon", "Trip to Lisbon"), ("lima", "Trip to Lima")]
        .map(|(name, label)| claw.chat_with(name, json!({"label": label})))
}

#[test]
fn an_id_a_prefix_or_a_title_is_previewed_and_never_deleted_under_yes() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let [lisbon, lima] = trips(&claw);
    dsh.chat("session-a");
    let before = claw.snapshot();

    for text in [&*lisbon.id, &lisbon.id[..8], "lisbon", "agent:main:lis", "trip  to LISBON", "Trip to Lis…"]
    {
        for homes in [&[&*claw as &Home][..], &[&claw, &dsh]] {
            let preview = sessdel(homes, &["delete", text, &lisbon.key, "-n", "--json"]).exits(0);
            assert_eq!(sessions(&preview.complains("taken to mean").json()["results"]), [&*lisbon.key]);

            let refused = sessdel(homes, &["delete", text, "-y", "--json"]).exits(1).never_says(&lima.key);
            let likely = &refused.complains("Trip to Lisbon").json()["results"][0]["likely"];
            assert_eq!(*likely, json!([{"host": "openclaw", "session": lisbon.key}]));
        }
    }

    before.assert_unchanged();
}

#[test]
fn every_hosts_conversation_is_found_by_the_start_of_its_name() {
    for home in Rich::each() {
        let a = home.fixture.chat("first");
        home.fixture.chat("b");
        let (root, before) = (home.abs("root"), home.snapshot());
        let delete = |flag| {
            sessdel(&[&home], &["delete", &a[..a.len() - 1], flag, "--host", home.host, "--root", &root])
        };

        delete("-n").exits(0).says(&a).says("1 conversation");
        delete("-y").exits(1).complains(&a);

        before.assert_unchanged();
    }
}

#[test]
#[cfg(unix)]
fn a_title_deletes_once_it_is_confirmed() {
    let claw = OpenClaw::new();
    let [lisbon, _] = trips(&claw);
    let before = claw.snapshot();

    let mut terminal = terminal::on_terminal(&[&claw], &["delete", "Trip to Lisbon"]);
    terminal.sees(&lisbon.key).sees(terminal::QUESTION).types("y\r").exits(0);

    before.assert_changes(&[lisbon.transcript()], &[INDEX]);
}

#[test]
fn what_fits_two_is_neither_and_a_whole_title_beats_the_start_of_one() {
    let claw = OpenClaw::new();
    let [lisbon, lima] = trips(&claw);
    claw.chat_with("again", json!({"label": "Trip to Lima, again"}));

    let run = sessdel(&[&claw], &["delete", "agent:main:li", "-n", "--json"]).exits(1);
    assert_eq!(run.complains(&lisbon.key).complains(&lima.key).json()["reason"], "ambiguous");
    sessdel(&[&claw], &["delete", "Trip to Lima", "-n"]).exits(0).says(&lima.key).never_says("again");
    sessdel(&[&claw], &["delete", " ", "-n"]).exits(1).never_says(&lima.key);
}

#[test]
fn a_slip_gets_the_likely_ones_and_no_preview() {
    let claw = OpenClaw::new();
    let [lisbon, lima] = trips(&claw);
    let file = format!("{}.jsonl", lisbon.id);

    for slip in ["agent:main:lisbno", "agent:mian:lisbon", "agnet:main:lisbon", "lisbn", "lisbon trip", &file]
    {
        let run = sessdel(&[&claw], &["delete", slip, "-n"]).exits(1).never_says("would be deleted");
        run.complains(&format!("Did you mean:\n  {}", lisbon.key)).never_says(&lima.key);
    }
    sessdel(&[&claw], &["delete", "taxes", "-n"])
        .exits(1)
        .complains("sessdel list")
        .never_says("Did you mean");
}

#[test]
fn a_repeated_delete_is_unknown_whatever_begins_with_its_name() {
    let claw = OpenClaw::new();
    let [first, _, _, other] = ["day-1", "day-10", "day-11", "other"].map(|name| claw.chat(name));
    let before = claw.snapshot();

    sessdel(&[&claw], &["delete", &first.key, "-y"]).exits(0);
    let again =
        sessdel(&[&claw], &["delete", &first.key, "junk", &other.key, "-y", "--json"]).exits(1).json();

    let results = again["results"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(results.map(|it| json!([it["host"], it["reason"]]))),
        [json!(["openclaw", "unknown"]), json!(["openclaw", "invalid-id"]), json!(["openclaw", null])]
    );
    before.assert_changes(&[first.transcript(), other.transcript()], &[INDEX]);
}

#[test]
fn a_name_that_the_host_takes_still_deletes_under_yes() {
    let claw = OpenClaw::new();
    let [cased, gone, _] = ["cased", "gone", "gone-too"].map(|name| claw.chat(name));
    claw.trajectory(&gone);
    claw.host_delete(&gone);

    sessdel(&[&claw], &["delete", "Agent:Main:CASED", &gone.key, "-y"]).exits(0);

    claw.assert_nowhere(&cased.secret);
    claw.assert_nowhere(&gone.secret);
    assert_eq!(claw.keys(INDEX), ["agent:main:gone-too"]);
}

#[test]
fn another_hosts_name_is_said_to_be_that() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let (chat, session) = (claw.chat("x"), dsh.chat(&format!("session-{}", uuid("a"))));

    for (name, host, hint) in
        [(&chat.key, "dsh", "an OpenClaw name"), (&session.id, "openclaw", "a DSH name")]
    {
        sessdel(&[&claw, &dsh], &["delete", name, "-y", "--host", host]).exits(1).complains(hint);
    }
}
