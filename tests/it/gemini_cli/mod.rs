//! Each place of Gemini CLI's. `behaviour` has what every host must do.

mod copies;
mod files;
mod history;
mod logs;
mod running;

use crate::support::*;

fn listed(home: &Home) -> Vec<String> {
    home.list(json!({})).field("sessions", "session")
}

/// The messages in the prompt history.
fn prompts(home: &Home) -> Vec<String> {
    let entries = home.read_json(GeminiCli::PROMPTS);
    entries.as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().into()).collect()
}
