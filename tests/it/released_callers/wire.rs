//! The JSON of 0.1.0, from its schema. The bindings' types are made from today's.

use crate::support::*;

fn codes(set: &Value) -> Vec<&Value> {
    let nested = set["oneOf"].as_array().into_iter().flatten().flat_map(codes);
    set["enum"].as_array().into_iter().flatten().chain(set.get("const")).chain(nested).collect()
}

/// A field's type and default. With a description, a reference is wrapped in `allOf`.
fn shape(field: &Value) -> Value {
    let reference = field.get("$ref").unwrap_or(&field["allOf"][0]["$ref"]);
    json!([
        field["type"],
        field["format"],
        field["const"],
        field["default"],
        reference,
        field.get("items").map(shape)
    ])
}

#[test]
fn every_field_and_code_is_still_there_with_its_type() {
    let released: Value = serde_json::from_str(include_str!("wire.json")).unwrap();
    let today: Value =
        serde_json::from_str(include_str!("../../../include/session_delete.schema.json")).unwrap();
    for (name, old) in released.as_object().unwrap() {
        let new = &today["definitions"][name];
        assert!(old["properties"].is_object() || !codes(old).is_empty(), "{name}");
        for code in codes(old) {
            assert!(codes(new).contains(&code), "{name} has lost {code}");
        }
        for (field, old) in old["properties"].as_object().into_iter().flatten() {
            assert_eq!(shape(&new["properties"][field]), shape(old), "{name}.{field}");
        }
        // A caller sends no more than it did, and counts on all that it got.
        let [fewer, more] = if name.ends_with("Request") { [new, old] } else { [old, new] }
            .map(|it| it["required"].as_array().cloned().unwrap_or_default());
        assert!(fewer.iter().all(|field| more.contains(field)), "{name}: {fewer:?} and {more:?}");
    }
}
