//! A property: wherever a program that we do not know saves a conversation's words or id, in whatever form, a
//! delete lists that place and leaves it as it is.

use std::io::Write;

use fastrand::Rng;

use super::*;

/// Each takes a word that makes it this conversation's own.
const MESSAGES: [fn(&str) -> String; 6] = [
    |word| format!("{word} is the name of the clinic that I went to on Tuesday, and nobody should know"),
    |word| format!("PIN {word}"),
    |word| format!("我的体检报告{word}显示血糖偏高，医生建议复查"),
    |word| format!("She wrote \"{word}\" in C:\\notes/private & left\nafter that nothing"),
    |word| format!("Überweisung {word} für Zoë 🎉 an die Kanzlei schicken"),
    |word| format!("\t{word} <b>quarterly</b> figures, before they're public\r\nsecond line"),
];

fn in_json(text: &str) -> String {
    json!({"preview": text}).to_string()
}

/// As Python writes JSON.
fn in_ascii_json(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    in_json(text).encode_utf16().map(escape).collect()
}

const ESCAPES: [fn(&str) -> String; 5] = [
    |text| format!("noted: {text}\n"),
    in_json,
    in_ascii_json,
    |text| in_json(&in_json(text)),
    |text| in_ascii_json(&in_ascii_json(text)),
];

fn in_utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

const ENCODINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| in_utf16(text, u16::to_le_bytes),
    |text| in_utf16(text, u16::to_be_bytes),
];

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

type Packing = fn(&[u8]) -> Vec<u8>;

const PACKINGS: [Packing; 3] = [<[u8]>::to_vec, gzip, |bytes| zstd::encode_all(bytes, 1).unwrap()];

fn pick<T: Copy>(dice: &mut Rng, choices: &[T]) -> T {
    choices[dice.usize(..choices.len())]
}

/// Saves `text` in a new place, and names that place as [`Reply::found`] does.
fn plant(home: &Home, dice: &mut Rng, number: usize, text: &str) -> String {
    let folders =
        (0..dice.usize(..6)).map(|_| pick(dice, &["plugin-x/", ".cache/", "数据/", "my notes/", "v2/"]));
    let folder: String = folders.collect();
    let (top, extension) =
        (pick(dice, &["root", "extra"]), pick(dice, &["", ".json", ".db", ".gz", ".png", ".js"]));
    let path = format!("{top}/{folder}place{number}{extension}");
    // Some cross the border between two reads.
    let padding = "lorem ipsum ".repeat(pick(dice, &[0, 3, 10_921]));
    let text = format!("{padding}{}", pick(dice, &ESCAPES)(text));
    let bytes = pick(dice, &PACKINGS)(&pick(dice, &ENCODINGS)(&text));
    if dice.u8(..3) > 0 {
        return home.write(&path, bytes);
    }
    let encoding = pick(dice, &["UTF-8", "UTF-16le"]);
    let schema =
        format!("PRAGMA encoding = '{encoding}'; CREATE TABLE other (a); CREATE TABLE seen (n, body)");
    let body = if dice.bool() { blob(bytes) } else { text.into() };
    home.create_database(&path, &schema)
        .insert(json!([["other", {"a": "x"}], ["seen", {"n": 1, "body": body}]]));
    format!("{path}#seen")
}

#[test]
fn each_unknown_place_with_its_words_or_id_is_listed_and_left_as_it_is() {
    for seed in seeds(2) {
        for home in Rich::each() {
            println!("seed {seed}");
            let dice = &mut Rng::with_seed(seed * 4 + home.generation as u64);
            let [a, b] = ["9c2d47b3", "5e81f0a6"].map(|name| home.fixture.chat(name));
            let [own, others] = [(&a, "4711zq"), (&b, "0815xw")].map(|(session, word)| {
                let messages = MESSAGES.map(|message| message(word));
                messages.iter().for_each(|text| home.fixture.say(session, text, THEN));
                [&messages[..], &[session.clone(), home.fixture.id(session)]].concat()
            });
            let planted = Vec::from_iter(own.iter().enumerate().map(|(at, it)| plant(&home, dice, at, it)));
            let in_name = home.write(&format!("root/plugin-y/{}.bin", home.fixture.id(&a)), "nothing");
            let decoys = others.iter().enumerate().map(|(at, text)| plant(&home, dice, 100 + at, text));
            let all = [Vec::from_iter(decoys), planted.clone()].concat();
            let contents = || Vec::from_iter(all.iter().map(|it| home.read(it.trim_end_matches("#seen"))));
            let before = contents();
            home.mkdir("extra");

            let reply = call_as_foretold(&home, json!({"sessions": [a], "extraRoots": [home.path("extra")]}));

            assert_eq!(reply.found(), sorted(&[planted, vec![in_name]].concat()));
            assert_eq!(reply.erased(), [false]);
            assert!(contents() == before, "a place was changed");
            assert_eq!(listed(&home), [b]);
        }
    }
}
