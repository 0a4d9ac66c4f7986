//! Reads `openclaw.json`, with the files that it names under `$include`.

use serde_json::Value;

use crate::hosts::kit::*;

const INCLUDE: &str = "$include";
/// The sections that can move or copy a conversation's data. What another one includes does not concern us.
const SECTIONS: [&str; 5] = [INCLUDE, "session", "agents", "env", "hooks"];
/// As in the host. It also ends a cycle.
const MAX_INCLUDE_DEPTH: usize = 10;

/// `Null` if there is no such file.
pub(crate) fn read(file: &Place) -> view::Result<Value> {
    read_sections(file, &SECTIONS)
}

pub(super) fn read_sections(file: &Place, wanted: &[&str]) -> view::Result<Value> {
    let mut settings = parse(file)?.unwrap_or_default();
    if let Some(sections) = settings.as_object_mut() {
        sections.retain(|name, _| wanted.contains(&name.as_str()));
    }
    with_includes(settings, file, 0)
}

/// A config is often a link into a repository of dot files. It is only read, so that link is followed.
fn parse(file: &Place) -> view::Result<Option<Value>> {
    let Some(place) = view::followed(file)? else { return Ok(None) };
    let Some((bytes, _)) = view::read(&place, MAX_RECORD_BYTES)? else { return Ok(None) };
    let text = String::from_utf8_lossy(without_bom(&bytes));
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(matches!(byte, b'{' | b'[')))
            .saturating_sub(matches!(byte, b'}' | b']').into());
        Some(*depth)
    });
    match depths.max() {
        _ if text.trim().is_empty() => Ok(Some(Value::Null)),
        Some(depth) if depth > MAX_DEPTH => {
            Err(format!("it nests deeper than the limit of {MAX_DEPTH}")).at(&place)
        }
        _ => json5::from_str(&text).map(Some).at(&place),
    }
}

/// `value` is a part of `file`, which `depth` includes led to. An object's own members go over what it includes.
fn with_includes(value: Value, file: &Place, depth: usize) -> view::Result<Value> {
    match value {
        Value::Array(items) => items.into_iter().map(|item| with_includes(item, file, depth)).collect(),
        Value::Object(mut members) => {
            let names = match members.remove(INCLUDE) {
                Some(Value::Array(names)) => names,
                name => name.into_iter().collect(),
            };
            let mut merged = Value::Object(serde_json::Map::new());
            for name in names.iter().filter_map(Value::as_str) {
                merge(&mut merged, included(&file.outside(&file.path().with_file_name(name)), depth + 1)?);
            }
            for (name, member) in members {
                merge(&mut merged, Value::from_iter([(name, with_includes(member, file, depth)?)]));
            }
            Ok(merged)
        }
        plain => Ok(plain),
    }
}

fn included(file: &Place, depth: usize) -> view::Result<Value> {
    if depth > MAX_INCLUDE_DEPTH {
        return Err(format!("includes nest deeper than {MAX_INCLUDE_DEPTH}")).at(file);
    }
    let value = parse(file)?.ok_or("the config includes it, and it is missing").at(file)?;
    with_includes(value, file, depth)
}

fn merge(base: &mut Value, more: Value) {
    match (base, more) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (Value::Object(members), Value::Object(more)) => {
            for (name, member) in more {
                merge(members.entry(name).or_insert(Value::Null), member);
            }
        }
        (base, more) => *base = more,
    }
}
