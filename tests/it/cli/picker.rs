//! The picker, by its keys, for `delete` and for `find --delete`.

use super::terminal::*;
use super::*;

const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const END: &str = "\x1b[F";
const CLEAR: &str = "\x15";

/// The first is the newest.
fn titled<const N: usize>(claw: &OpenClaw, titles: [&str; N]) -> [Chat; N] {
    std::array::from_fn(|at| {
        claw.chat_with(&format!("chat-{at}"), json!({"label": titles[at], "updatedAt": THEN - at as u64}))
    })
}

/// Waits for a line with all of `parts`.
#[track_caller]
fn sees_line(terminal: &mut Terminal, parts: &[&str]) {
    let has_line = |screen: &str| screen.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(terminal.read_until(has_line), "no line with {parts:?} in:\n{}", terminal.screen());
}

#[test]
fn a_space_is_part_of_the_search() {
    let claw = OpenClaw::new();
    let [_, _, second] = titled(&claw, ["Turn 1", "Turn 21", "Turn 2"]);
    let before = claw.snapshot();

    on_terminal(&[&claw], &["delete"]).sees(PICKER).types("Turn 2\r").sees(QUESTION).types("y\r").exits(0);

    before.assert_changes(&[second.transcript()], &[INDEX]);
}

#[test]
fn titles_match_by_their_letters_in_any_order_of_words_and_names_only_as_typed() {
    let claw = OpenClaw::new();
    titled(&claw, ["Lists of bonds, trimmed up", "Trip to Lisbon", "Café ÜBER 周报", "Taxes"]);
    let mut terminal = on_terminal(&[&claw], &["delete"]);
    terminal.sees(PICKER);

    for (typed, found, best) in [
        ("lisbn trip", "2 of 4", "Trip to Lisbon"),
        ("cafe über\u{3000}周", "1 of 4", "Café"),
        ("CHAT-3 openclaw", "1 of 4", "Taxes"),
        ("chat-1 lisbn", "1 of 4", "Trip to Lisbon"),
    ] {
        terminal.types(CLEAR).sees("4 of 4").types(typed);
        sees_line(&mut terminal, &[typed.split_whitespace().last().unwrap(), found]);
        sees_line(&mut terminal, &["> [ ]", best]);
    }
    terminal.types(CLEAR).types("cht3").sees("Nothing matches").types("\t\r").sees("Mark at least one");
    terminal.types(ESCAPE).exits(1);
}

#[test]
fn marks_stay_in_view_across_searches_and_hosts_and_only_they_go() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let [_, report] = titled(&claw, ["Trip", "周报草稿"]);
    let session = dsh.chat("Session-Z");
    dsh.chat("bystander");
    let before = (claw.snapshot(), dsh.snapshot());

    let mut terminal = on_terminal(&[&claw, &dsh], &["delete"]);
    terminal.sees(PICKER).types(RIGHT).sees("4 marked").types(LEFT);
    terminal.types("周报\t\x7f\x7fsession-z\t").types(CLEAR).types("trip\t\t!\x7f ");
    sees_line(&mut terminal, &["trip", "1 of 4"]);
    sees_line(&mut terminal, &["[x]", "周报草稿"]);
    sees_line(&mut terminal, &["[x]", "Session-Z"]);
    terminal.types("\r").sees("delete 2 conversations").sees(QUESTION).types("y\r").exits(0);

    before.0.assert_changes(&[report.transcript()], &[INDEX]);
    before.1.assert_changes(&session.files(), &[WORKSPACE]);
}

#[test]
fn twenty_thousand_rows_scroll_and_search_on_a_small_screen() {
    let claw = OpenClaw::new();
    claw.chat("a");
    claw.edit_json(INDEX, |index| {
        for number in 0..20_000 {
            let id = uuid(&number.to_string());
            let entry = json!({"sessionId": id, "label": format!("Notes of day {number}"), "updatedAt": THEN - 1 - number});
            index[format!("agent:main:dashboard:{id}")] = entry;
        }
    });
    let mut terminal = Terminal::sized(&command(&[&claw], &["delete"]), 80, 24);

    terminal.sees(PICKER).types(DOWN).types("\t").types(END);
    sees_line(&mut terminal, &["> [ ]", "Notes of day 19999"]);
    sees_line(&mut terminal, &["[x]", "Notes of day 0 "]);
    terminal.sees(&format!("agent:main:dashboard:{}", uuid("19999"))).types("day 777");
    sees_line(&mut terminal, &["> [ ]", "Notes of day 777 "]);
    terminal.types(CLEAR).types(RIGHT).sees("20001 marked; 19993 do not fit").types(ESCAPE).exits(1);
}

#[test]
fn a_title_is_only_text_on_a_screen_of_any_size() {
    let claw = OpenClaw::new();
    titled(&claw, ["a\x1b]0;owned\x07 很长的中文标题", "b"]);

    for (columns, rows) in [(80, 24), (30, 6), (8, 2)] {
        let mut terminal = Terminal::sized(&command(&[&claw], &["delete"]), columns, rows);
        terminal.read_until(|screen| screen.contains("of") || screen.contains("type"));
        terminal.types(CTRL_C).exits(130);
        assert!(!String::from_utf8_lossy(&terminal.written).contains("\x1b]0;"));
    }
}

#[test]
fn leaving_deletes_nothing_and_yes_does_not_skip_the_review() {
    let claw = OpenClaw::new();
    claw.chat("a");
    let before = claw.snapshot();
    let marked = || {
        let mut terminal = on_terminal(&[&claw], &["delete", "--yes"]);
        terminal.sees(PICKER).types(RIGHT).sees("[x]");
        terminal
    };

    marked().types(ESCAPE).exits(1);
    marked().types(CTRL_C).exits(130);
    marked().types("\r").sees(QUESTION).types("\r").exits(1);

    before.assert_unchanged();
}

#[test]
fn a_chat_that_is_begun_under_a_listed_name_is_not_taken_for_the_old_one() {
    for args in [&["delete"][..], &["find", "--delete", "old news"]] {
        let claw = OpenClaw::new();
        let [a, b] = titled(&claw, ["Old", "Older"]);
        for chat in [&a, &b] {
            claw.append(&chat.transcript(), jsonl(&[message("old news")]));
        }
        let mut terminal = on_terminal(&[&claw], args);
        terminal.sees(PICKER);
        claw.add(&a.with_id(&uuid("new")), json!({"updatedAt": now()}));
        let before = claw.snapshot();

        terminal.types(RIGHT).types("\r").sees(QUESTION).types("y\r").read_until(|_| false);

        before.assert_changes(&[b.transcript()], &[INDEX]);
    }
}

#[test]
fn find_leaves_the_main_chat_unmarked_and_says_why() {
    let claw = OpenClaw::new();
    let (main, other) = (claw.chat("main"), claw.chat("other"));
    claw.append(&other.transcript(), jsonl(&[message(&main.secret)]));
    let before = claw.snapshot();

    let mut terminal = on_terminal(&[&claw], &["find", &main.secret, "--delete"]);
    terminal.sees(PICKER);
    let offer = terminal.screen();
    terminal.types("\r").sees(QUESTION).types("y\r").exits(3).sees("still in 1 conversation");

    assert!(offer.contains("whole history"), "{offer}");
    before.assert_changes(&[other.transcript()], &[INDEX]);
}

#[test]
fn find_takes_a_lone_main_chat_only_once_it_is_marked() {
    let claw = OpenClaw::new();
    let main = claw.chat("main");
    let before = claw.snapshot();

    let mut terminal = on_terminal(&[&claw], &["find", &main.secret, "--delete"]);
    terminal.read_until(|screen| screen.contains(PICKER) || screen.contains(QUESTION));
    terminal.types("\r").sees("Mark at least one");
    terminal.types("\t\r").sees("including the main chat?").types("y\r").exits(0);

    before.assert_changes(&[main.transcript()], &[INDEX]);
}

#[test]
fn a_home_that_cannot_be_listed_is_not_called_empty() {
    let claw = OpenClaw::new();
    claw.chat("a");
    claw.write(INDEX, "");

    let screen = on_terminal(&[&claw], &["delete", "--json"]).exits(1).screen();

    assert!(screen.contains("unreadable-store") && !screen.contains("No conversations"), "{screen}");
}

#[test]
fn the_preview_follows_the_cursor_and_is_only_text() {
    let claw = OpenClaw::new();
    let [first, second] = titled(&claw, ["First", "Second"]);
    let reply = json!({"type": "message", "message": {"role": "assistant", "content": "long ".repeat(9000)}});
    claw.append(&first.transcript(), jsonl(&[message("a\x1b]0;owned\x07 last\nwords"), reply]));
    let before = claw.snapshot();
    let mut terminal = Terminal::sized(&command(&[&claw], &["delete"]), 80, 24);

    sees_line(&mut terminal, &["user", "owned", "last words"]);
    sees_line(&mut terminal, &["agent", "long long"]);
    terminal.types(DOWN).sees(&second.secret);
    assert!(terminal.read_until(|screen| !screen.contains("long")));
    terminal.types(ESCAPE).exits(1);

    assert!(!String::from_utf8_lossy(&terminal.written).contains("\x1b]0;"));
    before.assert_unchanged();
}

#[test]
fn every_hosts_conversation_has_a_preview_and_its_whole_name_at_80_columns() {
    for home in Rich::each() {
        let name = home.fixture.chat("a");
        let command = command(&[&home], &["delete", "--host", home.host, "--root", &home.abs("root")]);
        let mut terminal = Terminal::sized(&command, 80, 24);

        let has_prompt = |screen: &str| screen.lines().any(|line| line.starts_with("user   "));
        assert!(terminal.read_until(has_prompt), "{}", terminal.screen());
        terminal.sees(&name).types(ESCAPE).exits(1);
    }
}

#[test]
fn at_80_columns_a_long_key_takes_no_room_from_the_title_and_is_shown_whole() {
    let claw = OpenClaw::new();
    let title = "Sum up the news of the day before";
    let run = claw.chat_with(&format!("cron:{}:run:{}", uuid("job"), uuid("run")), json!({"label": title}));
    let mut terminal = Terminal::sized(&command(&[&claw], &["delete"]), 80, 24);

    sees_line(&mut terminal, &["> [ ]", title]);
    assert!(terminal.read_until(|screen| screen.replace('\n', "").contains(&run.key)));
    terminal.types(ESCAPE).exits(1);
}

#[test]
fn find_previews_no_messages() {
    let claw = OpenClaw::new();
    for chat in titled(&claw, ["First", "Second"]) {
        claw.append(&chat.transcript(), jsonl(&[message("the code is 4711")]));
    }
    let mut terminal = on_terminal(&[&claw], &["find", "--delete", "4711"]);

    // With a preview, the first screen would be waiting for it, or have it.
    let screen = terminal.sees(PICKER).screen();
    terminal.types(ESCAPE).read_until(|_| false);

    assert!(!screen.contains("Reading") && !screen.contains("the code"), "{screen}");
}

#[test]
fn a_channel_limits_what_is_offered() {
    let claw = OpenClaw::new();
    let [on_it, _] = ["telegram:direct:42", "discord:direct:42"].map(|name| claw.chat(name));
    let before = claw.snapshot();

    let mut terminal = on_terminal(&[&claw], &["delete", "--channel", "telegram", "--yes"]);
    terminal.sees("1 of 1").types(RIGHT).types("\r").sees(QUESTION).types("y\r").exits(0);

    before.assert_changes(&[on_it.transcript()], &[INDEX]);
}
