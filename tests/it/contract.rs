//! Runs the cases of `tests/contract`, whose README gives the format.

use std::fs;
use std::path::Path;

use crate::support::*;

#[test]
fn through_the_shared_library() {
    run_cases(|_, request| serde_json::from_str(&call_library(Some(request.as_bytes()))).unwrap());
}

#[cfg(feature = "cli")]
#[test]
fn through_sessdel_call() {
    run_cases(|home, request| home.call_in_child(request, &[]).json);
}

#[test]
fn patterns_match_as_the_readme_says() {
    let examples: Vec<Value> = serde_json::from_str(include_str!("../contract/patterns.json")).unwrap();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(matches(&example["pattern"], &example["value"]), example["matches"], "{example}");
    }
}

pub fn run_cases(call: impl Fn(&Home, &str) -> Value) {
    let mut faults = Vec::new();
    for host in known_hosts() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contract").join(host);
        let cases: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!cases.is_empty());
        for case in cases {
            faults.extend(
                run_case(host, &case, &call).iter().map(|fault| format!("{}: {fault}", case.display())),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn run_case(host: &'static str, file: &Path, call: impl Fn(&Home, &str) -> Value) -> Vec<String> {
    let home = Home::new(host);
    let text =
        fs::read_to_string(file).unwrap().replace("$HOME", &home.dir.to_str().unwrap().replace('\\', "/"));
    let case: Value = serde_json::from_str(&text).unwrap();
    for (path, content) in case["before"].as_object().unwrap() {
        home.write(path, bytes(content));
    }

    let before = home.snapshot();
    let reply = call(&home, &case["request"].to_string());

    let mut faults = Vec::new();
    if !matches(&case["reply"], &reply) {
        faults.push(format!("the reply is {reply}"));
    }
    let after = case["after"].as_object().unwrap();
    let wrong = after.iter().filter(|(path, content)| !has_content(&home, path, content));
    faults.extend(wrong.map(|(path, content)| format!("{path} should be {content}")));
    let Diff { removed, edited, added } = before.changes();
    let unexpected = [removed, edited, added].concat().into_iter().filter(|path| !after.contains_key(path));
    faults.extend(unexpected.map(|path| format!("{path} changed")));
    faults
}

fn bytes(content: &Value) -> Vec<u8> {
    match (content.as_str(), content["hex"].as_str()) {
        (Some(text), _) => text.into(),
        (_, Some(digits)) => hex::decode(digits).unwrap(),
        _ => format!("{:#}", content.get("json").unwrap()).into(),
    }
}

fn has_content(home: &Home, path: &str, content: &Value) -> bool {
    match (home.exists(path), content.get("json")) {
        (false, _) => content.is_null(),
        (true, Some(value)) => home.read_json(path) == *value,
        (true, None) => !content.is_null() && home.read(path) == bytes(content),
    }
}

fn matches(pattern: &Value, actual: &Value) -> bool {
    match (pattern, actual) {
        (Value::Object(members), Value::Object(_)) => {
            members.iter().all(|(name, member)| matches(member, &actual[name]))
        }
        (Value::Array(patterns), Value::Array(items)) => {
            pair_off(patterns, &items.iter().collect::<Vec<_>>())
        }
        (Value::String(pattern), Value::String(text)) => *pattern == text.replace('\\', "/"),
        _ => pattern == actual,
    }
}

/// Whether each pattern can have an item of its own, with none left over.
fn pair_off(patterns: &[Value], items: &[&Value]) -> bool {
    let Some((first, rest)) = patterns.split_first() else { return items.is_empty() };
    let without = |at: usize| [&items[..at], &items[at + 1..]].concat();
    (0..items.len()).any(|at| matches(first, items[at]) && pair_off(rest, &without(at)))
}
