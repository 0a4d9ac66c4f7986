//! From request text to a typed request.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::value::RawValue;

use super::*;
use crate::limits::MAX_REQUEST_BYTES;

/// A request that does not parse still has an operation, so that its refusal has that reply's shape.
pub(crate) enum Request {
    Delete(Result<DeleteRequest, Refusal>),
    List(Result<ListRequest, Refusal>),
    Show(Result<ShowRequest, Refusal>),
    Export(Result<ExportRequest, Refusal>),
    Usage(Result<UsageRequest, Refusal>),
    Sweep(Result<SweepRequest, Refusal>),
    Find(Result<FindRequest, Refusal>),
    Redact(Result<RedactRequest, Refusal>),
    Info(Result<InfoRequest, Refusal>),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Op {
    #[default]
    Delete,
    List,
    Show,
    Export,
    Usage,
    Sweep,
    Find,
    Redact,
    Info,
}

/// Every member, doubled ones too: a map would let a second `dryRun` silently win.
/// Values stay as text, since a parsed one can take a hundred times its size.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Collect;
        impl<'de> serde::de::Visitor<'de> for Collect {
            type Value = Members<'de>;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a JSON object")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        input.deserialize_map(Collect)
    }
}

pub(crate) fn parse(json: &[u8]) -> Request {
    match split(json) {
        Ok((Op::Delete, members)) => Request::Delete(typed(members)),
        Ok((Op::List, members)) => Request::List(typed(members)),
        Ok((Op::Show, members)) => Request::Show(typed(members)),
        Ok((Op::Export, members)) => Request::Export(typed(members)),
        Ok((Op::Usage, members)) => Request::Usage(typed(members)),
        Ok((Op::Sweep, members)) => Request::Sweep(typed(members)),
        Ok((Op::Find, members)) => Request::Find(typed(members).map_err(without_value)),
        Ok((Op::Redact, members)) => Request::Redact(typed(members).map_err(without_value)),
        Ok((Op::Info, members)) => Request::Info(typed(members)),
        Err(refusal) => Request::Delete(Err(refusal)),
    }
}

fn split(json: &[u8]) -> Result<(Op, Members<'_>), Refusal> {
    if json.len() > MAX_REQUEST_BYTES {
        return Err(invalid(format!("it is larger than the limit of {MAX_REQUEST_BYTES} bytes")));
    }
    let text = str::from_utf8(json).map_err(|error| invalid(format!("it is not UTF-8: {error}")))?;
    let Members(mut members) = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(invalid)?;
    let op = match members.iter().position(|(name, _)| name == "op") {
        Some(at) => {
            Op::deserialize(members.remove(at).1).map_err(|error| invalid_value(format!("`op`: {error}")))?
        }
        None => Op::default(),
    };
    Ok((op, Members(members)))
}

fn typed<T: DeserializeOwned>(Members(members): Members) -> Result<T, Refusal> {
    if let Some((name, _)) = members.iter().find(|(_, value)| value.get() == "null") {
        return Err(invalid(format!("`{name}` is null; give it a value or leave it out")));
    }
    if let Some((name, _)) = members.iter().find(|(_, value)| has_doubled_name(value)) {
        return Err(invalid(format!("`{name}` has the same name twice")));
    }
    serde_path_to_error::deserialize(MapDeserializer::<_, serde_json::Error>::new(members.into_iter()))
        .map_err(invalid_value)
}

/// In a map, the second would silently take the place of the first.
fn has_doubled_name(value: &RawValue) -> bool {
    let mut names = std::collections::HashSet::new();
    Members::deserialize(value).is_ok_and(|it| it.0.into_iter().any(|(name, _)| !names.insert(name)))
}

/// Without the position, which counts from the start of the value and not of the request.
fn invalid_value(error: impl ToString) -> Refusal {
    let cause = error.to_string();
    invalid(cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause))
}

/// Serde quotes a value of the wrong type, which here may be a secret.
fn without_value(mut refusal: Refusal) -> Refusal {
    const CAUSE: &str = "invalid type";
    if let Some((start, end)) = refusal.message.find(CAUSE).zip(refusal.message.rfind(", expected")) {
        refusal.message.replace_range(start..end.max(start), CAUSE);
    }
    refusal
}

pub(crate) fn invalid(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(Reason::InvalidRequest, format!("The request is not valid: {cause}."))
}
