use serde_json::json;

use super::*;

const KEY: &str = "sk-0a1B2c3D4e5F6g7H8i9J";

fn mask(text: &str) -> Mask {
    Mask::new(&Wanted { texts: vec![text.into()], tag_field: Some("tags"), ..Wanted::default() })
}

fn rewritten(mask: &Mask, file: &[u8], format: Format) -> (Vec<u8>, Tally) {
    let text = crate::view::decoded_cell(file).unwrap_or_else(|| Ok(Box::new(file))).unwrap();
    let (marks, mut out) = (mask.marks(text, format).0, Vec::new());
    write_masked(|from| Ok(&file[from as usize..]), &marks.edits, &mut out).unwrap();
    (out, marks.tally)
}

/// With `$` for the text in `line` and for its cover in the result.
fn covered(text: &str, line: &str) -> (String, Vec<Why>) {
    let (out, tally) = rewritten(&mask(text), line.replace('$', text).as_bytes(), Format::Lines);
    let out = String::from_utf8(out).unwrap().replace(text, "LEFT").replace(&"*".repeat(text.len()), "$");
    (out, Vec::from_iter(tally.spared))
}

#[test]
fn what_was_said_is_covered_and_what_the_host_relies_on_is_not() {
    for (text, line, is_left) in [
        (KEY, r#"{"text":"$"}"#, false),
        (KEY, r#"{"unheardOf":"$"}"#, false),
        (KEY, r#"{"input":{"id":"$","file_path":"/a/$"}}"#, false),
        (KEY, r#"{"arguments":"{\"key\":\"$\"}"}"#, false),
        (KEY, r#"{"text":"torn $"#, false),
        ("password", r#"{"displayName":"$","other":"my $"}"#, false),
        (KEY, r#"{"oldString":"// $","originalFile":"/* a */\n$"}"#, false),
        (
            "+14155550123",
            r#"{"structuredPatch":[{"x":["$"]}],"answers":{"Your phone?":"$"},"title":{"val":"$"}}"#,
            false,
        ),
        ("18a73ff79705c539@v2", r#"{"backupFileName":"$","start":"$"}"#, true),
        ("home/user", r#"{"workingDirectory":{"val":"/$/a"},"cwd":"file:///$/%E6","path":"a b/$"}"#, true),
        (KEY, r#"{"parentUuid":"$"}"#, true),
        (KEY, r#"{"messageIDs":1,"call_id":"x$"}"#, true),
        (KEY, r#"{"$":1}"#, true),
        (KEY, r#"{"event_json":"{\"id\":\"$\"}"}"#, true),
        ("15551234567", r#"{"n":$}"#, true),
        ("assistant", r#"{"role":"$","input":[{"type":"$"}],"stop":"$"}"#, true),
        ("john smith", r#"{"project":"C:\\Users\\$","cwd":"/home/$"}"#, true),
    ] {
        let expected =
            if is_left { (line.replace('$', "LEFT"), vec![Why::Structure]) } else { (line.into(), vec![]) };
        assert_eq!(covered(text, line), expected);
    }
    assert_eq!(covered(r#"a":"bcdefg"#, r#"{"$"}"#), (r#"{"LEFT"}"#.into(), vec![Why::Structure]));
}

#[test]
fn an_escape_is_never_cut_in_two() {
    assert_eq!(covered("nabcdefgh", r#"{"text":"\$ $"}"#).0, r#"{"text":"\LEFT $"}"#);
    let line = r#"{"arguments":"{\"a\":\"\\$\"}"}"#;
    assert_eq!(covered("nabcdefgh", line).0, line.replace('$', "LEFT"));
    let (out, _) =
        rewritten(&mask("é\"ab\n😀\\cd"), br#"{"text":"<\u00e9\"ab\n\ud83d\ude00\\cd>"}"#, Format::Lines);
    assert_eq!(String::from_utf8(out).unwrap(), r#"{"text":"<**********\n****************>"}"#);
}

#[test]
fn signed_reasoning_and_encoded_data_are_left() {
    let signed =
        r#"{"content":[{"type":"thinking","thinking":"a $","signature":"EqQB"},{"type":"text","text":"$"}]}"#;
    assert_eq!(covered(KEY, signed), (signed.replace("a $", "a LEFT"), vec![Why::Signed]));
    let unsigned = signed.replace("EqQB", "reasoning_content");
    assert_eq!(covered(KEY, &unsigned), (unsigned, vec![]));
    let image = format!(r#"{{"data":"{0}${0}"}}"#, "A".repeat(200));
    assert_eq!(covered("QUJDREVGR0g1", &image), (image.replace('$', "LEFT"), vec![Why::Encoded]));
    for before in ["", "a", "ab"] {
        let encoded = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("{before}{KEY}\n"));
        let line = json!({"url": format!("data:text/plain;base64,{encoded}")}).to_string();
        assert_eq!(covered(KEY, &line), (line, vec![Why::Encoded]));
    }
}

#[test]
fn pieces_cut_off_copies_and_tags_go_too() {
    let (start, stars) = (&KEY[..18], |len| "*".repeat(len));
    let record = |[whole, first, second, start, word]: [&str; 5]| {
        let texts = ["see ", first, second, "."];
        json!({"stream": {"texts": texts}, "title": start, "text": format!("{start}… {}", &KEY[..18]),
               "recall": {"snippet": format!("see {whole}"), "tags": ["see", word]}})
    };
    let before = record([KEY, &KEY[..5], &KEY[5..], start, &KEY[3..].to_lowercase()]).to_string();
    let after = record([&stars(23), &stars(5), &stars(18), &stars(18), &stars(20)]).to_string();
    assert_eq!(String::from_utf8(rewritten(&mask(KEY), before.as_bytes(), Format::Lines).0).unwrap(), after);
}

#[test]
fn plain_text_is_covered_across_windows_and_in_utf16() {
    for padding in (128 << 10) - 100..(128 << 10) + 4 {
        let text = |key: &str| format!("{}{key}.{key}", " ".repeat(padding));
        let (out, tally) = rewritten(&mask(KEY), text(KEY).as_bytes(), Format::Plain);
        assert!(out == text(&"*".repeat(23)).as_bytes() && tally.count == 2, "{padding}");
    }
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(
        rewritten(&mask("密码😀是12345"), &wide("\u{feff}a密码😀是12345b"), Format::Plain).0,
        wide("\u{feff}a**********b")
    );
}

#[test]
fn frames_stay_frames_and_a_torn_end_stays_as_it_is() {
    let frame = |text: &str| zstd::bulk::compress(text.as_bytes(), 1).unwrap();
    let (header, last) = (frame("{\"id\":1}\n"), frame("{\"text\":\"last\"}\n"));
    let (line, torn) = (format!("{{\"text\":\"{KEY}\"}}\n"), &last[..last.len() - 3]);
    let (out, _) = rewritten(&mask(KEY), &[&header, &frame(&line), torn].concat(), Format::Lines);
    let middle = out.strip_prefix(&header[..]).unwrap().strip_suffix(torn).unwrap();
    assert_eq!(zstd::bulk::decompress(middle, 100).unwrap(), line.replace(KEY, &"*".repeat(23)).as_bytes());
}

#[test]
fn the_cover_is_no_letter_of_the_text() {
    assert_eq!(rewritten(&mask("ab******"), b"abab******", Format::Plain).0, b"ab########");
}

#[test]
fn a_name_hides_the_text_in_any_case_and_punctuation() {
    let names = Names::new(&["CANARY_plan 0a1B".into()]);
    assert_eq!(names.hidden("keep-canary-plan-0a1b-sunrise.md", 'x'), "keep-xxxxxxxxxxxxxxxx-sunrise.md");
    assert!(!names.are_in("keep-canary-plan-0a1c.md"));
}

#[test]
fn a_cut_off_copy_needs_a_random_word_or_most_of_a_title() {
    let long = format!("{KEY}{}", "k1L2".repeat(9));
    for (whole, len, line, is_covered) in [
        (&*long, 50, r#"{"text":"$ [truncated]"}"#, true),
        (&long, 50, r#"{"text":"$x"}"#, false),
        ("correct horse battery staple", 26, r#"{"lastPrompt":"$…"}"#, true),
        ("correct horse battery staple", 26, r#"{"text":"$…"}"#, false),
        ("https://example.com/v1/reset?token=0a1B2c3D4e", 23, r#"{"text":"see $... too"}"#, false),
    ] {
        let (out, _) = rewritten(&mask(whole), line.replace('$', &whole[..len]).as_bytes(), Format::Lines);
        let piece = if is_covered { "*".repeat(len) } else { whole[..len].into() };
        assert_eq!(String::from_utf8(out).unwrap(), line.replace('$', &piece));
    }
}

#[test]
fn a_text_is_covered_in_a_url_in_markup_in_a_shell_and_line_by_line_in_a_key_file() {
    let text = "p@ss w0rd!(x)'y";
    for form in
        ["p%40ss%20w0rd!(x)'y", "p%40ss+w0rd%21%28x%29%27y", "p@ss w0rd!(x)&#x27;y", r#"p@ss w0rd!(x)'"'"'y"#]
    {
        assert_eq!(
            rewritten(&mask(text), form.as_bytes(), Format::Plain).0,
            vec![b'*'; form.len()],
            "{form}"
        );
    }
    let line = "a1B2/c3D".repeat(8);
    let (out, _) = rewritten(
        &mask(&format!("-----BEGIN A-----\n{line}\n-----END A-----")),
        format!("2\t{line}").as_bytes(),
        Format::Plain,
    );
    assert_eq!(out, format!("2\t{}", "*".repeat(64)).as_bytes());
}
