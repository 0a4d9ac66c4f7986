//! Runs the examples of `docs/json.md`, where each request is followed by a part of its reply.

use serde_json::Value;

use crate::support::OpenClaw;

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), _) => part.iter().all(|(name, value)| is_part_of(value, &whole[name])),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(part, whole)| is_part_of(part, whole))
        }
        _ => part == whole,
    }
}

#[test]
fn each_request_gets_the_reply_shown() {
    let blocks = include_str!("../../docs/json.md").split("```json\n").skip(1);
    let blocks: Vec<Value> =
        blocks.map(|block| serde_json::from_str(block.split_once("```").unwrap().0).unwrap()).collect();
    assert_eq!(blocks.len(), 14, "a request and a reply for each operation");
    for example in blocks.chunks(2) {
        let home = OpenClaw::new();
        let trip = home.chat("trip");
        let flights = home.subagent("subagent:flights", &trip);
        home.fork("trip-in-may", &trip);
        home.host_delete(&home.chat("old"));

        let reply = home.call(example[0].clone());

        assert!(is_part_of(&example[1], &reply.json), "{} gave {}", example[0], reply.json);
        assert_eq!(home.exists(&flights.transcript()), example[0].get("op").is_some());
    }
}
