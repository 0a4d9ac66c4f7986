//! Each place of opencode's. `behaviour` has what every host must do.

mod database;
mod files;
mod history;
mod json_store;
mod roots;
mod running;

use crate::support::*;

fn listed(home: &Home) -> Vec<String> {
    home.list(json!({})).field("sessions", "session")
}
