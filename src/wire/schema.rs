//! Keeps the committed JSON Schema, from which the bindings' types are generated, equal to the Rust types.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::*;

fn generate() -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let operations = json!({
        "deleteRequest": generator.subschema_for::<DeleteRequest>(),
        "deleteReply": generator.subschema_for::<DeleteReply>(),
        "listRequest": generator.subschema_for::<ListRequest>(),
        "listReply": generator.subschema_for::<ListReply>(),
        "showRequest": generator.subschema_for::<ShowRequest>(),
        "showReply": generator.subschema_for::<ShowReply>(),
        "exportRequest": generator.subschema_for::<ExportRequest>(),
        "exportReply": generator.subschema_for::<ExportReply>(),
        "usageRequest": generator.subschema_for::<UsageRequest>(),
        "usageReply": generator.subschema_for::<UsageReply>(),
        "sweepRequest": generator.subschema_for::<SweepRequest>(),
        "sweepReply": generator.subschema_for::<SweepReply>(),
        "findRequest": generator.subschema_for::<FindRequest>(),
        "findReply": generator.subschema_for::<FindReply>(),
        "redactRequest": generator.subschema_for::<RedactRequest>(),
        "redactReply": generator.subschema_for::<RedactReply>(),
        "infoRequest": generator.subschema_for::<InfoRequest>(),
        "infoReply": generator.subschema_for::<InfoReply>(),
    });
    let mut definitions = generator.take_definitions(true);
    // The bindings' types suggest these names. A request's `host` stays any string.
    let names = crate::hosts::names();
    definitions.insert("KnownHost".into(), json!({"type": "string", "enum": names}));
    definitions["InfoReply"]["properties"]["knownHosts"]["items"] =
        json!({"$ref": "#/definitions/KnownHost"});
    for (name, definition) in &mut definitions {
        definition["title"] = json!(name);
        if let Some(op) = name.strip_suffix("Request").map(str::to_lowercase) {
            definition["properties"]["op"] = json!({"type": "string", "const": op});
        }
        definition.get_mut("properties").into_iter().for_each(forbid_null);
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Wire",
        "type": "object",
        "properties": operations,
        "definitions": definitions,
    })
}

/// An optional field is absent on the wire, never `null`.
fn forbid_null(properties: &mut Value) {
    for property in properties.as_object_mut().unwrap().values_mut() {
        if let Some(types) = property["type"].as_array() {
            property["type"] = types[0].clone();
        }
        if let Some(choices) = property.as_object_mut().unwrap().remove("anyOf") {
            property["allOf"] = json!([choices[0]]);
        }
    }
}

#[test]
#[allow(clippy::disallowed_methods)]
fn the_committed_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/session_delete.schema.json");
    let current = format!("{:#}\n", generate());
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == current, "stale: run `UPDATE_GENERATED=1 cargo test`");
}
