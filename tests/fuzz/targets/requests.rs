//! A request that is accepted means what its text says, and no part of it is dropped. None is ever run.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::tree::Tree;
use crate::wire::{Reason, Refusal, Request, parse};

pub(super) fn check(input: &[u8]) -> bool {
    match parse(input) {
        Request::Delete(request) => judge(input, "delete", request),
        Request::List(request) => judge(input, "list", request),
        Request::Show(request) => judge(input, "show", request),
        Request::Export(request) => judge(input, "export", request),
        Request::Usage(request) => judge(input, "usage", request),
        Request::Sweep(request) => judge(input, "sweep", request),
        Request::Find(request) => judge(input, "find", request),
        Request::Redact(request) => judge(input, "redact", request),
        Request::Info(request) => judge(input, "info", request),
    }
}

fn judge<T: Serialize + DeserializeOwned>(input: &[u8], op: &str, parsed: Result<T, Refusal>) -> bool {
    let text = str::from_utf8(input).unwrap_or_default().trim_start_matches('\u{feff}');
    let is_plain = Tree::parse(text.as_bytes()).is_some_and(|tree| !tree.has_doubled_name());
    let mut said = serde_json::from_str::<serde_json::Map<_, _>>(text).unwrap_or_default();
    if said.values().any(has_serdes_other_form) {
        return false;
    }
    let is_op = said.remove("op").unwrap_or(json!("delete")) == op;
    let request = match parsed {
        Ok(request) => request,
        Err(refusal) => {
            assert_eq!(refusal.reason, Reason::InvalidRequest);
            let is_valid = is_plain && is_op && serde_json::from_value::<T>(said.into()).is_ok();
            assert!(!is_valid, "a valid request was refused: {}", refusal.message);
            return false;
        }
    };
    assert!(is_plain, "it is no JSON, or says a thing twice");
    assert!(is_op, "it did not ask for {op}");

    let understood = serde_json::to_value(request).unwrap();
    for (name, value) in &said {
        let is_left_out =
            understood.get(name).is_none() && [json!({}), json!([]), json!(""), json!(false)].contains(value);
        assert!(!value.is_null() && (understood[name] == *value || is_left_out), "{name} in {understood}");
    }
    for (name, value) in understood.as_object().unwrap().iter().filter(|it| !said.contains_key(it.0)) {
        assert!(is_default(name, value), "{name} in {understood} came from nowhere");
    }
    true
}

/// serde also reads `{"all": null}` as `"all"`, and an item's fields from a list.
fn has_serdes_other_form(value: &Value) -> bool {
    match value {
        Value::Object(members) if members.len() == 1 && members.values().all(Value::is_null) => true,
        Value::Object(members) => members.values().any(has_serdes_other_form),
        Value::Array(items) => items.iter().any(|item| item.is_array() || has_serdes_other_form(item)),
        _ => false,
    }
}

fn is_default(name: &str, value: &Value) -> bool {
    match name {
        "cascade" => *value == true,
        "verify" => *value == "unclaimed",
        "format" => *value == "markdown",
        "sessions" => false,
        _ => [json!(false), json!([]), json!("")].contains(value),
    }
}
