//! `--json`.

use serde::Serialize;
use serde_json::Value;

use super::{Ui, text};

/// The members that hold users' text. The others are codes and numbers.
const FREE_TEXT: [&str; 6] = ["path", "root", "session", "descendants", "message", "error"];

impl Ui {
    pub fn json(&self, report: &impl Serialize) {
        if !self.output.json {
            return;
        }
        let json = if self.secret.is_some() {
            let mut report = serde_json::json!(report);
            self.mask_members(&mut report, false);
            report.to_string()
        } else {
            serde_json::to_string(report).expect("reports hold only strings, numbers and lists")
        };
        // JSON lets some characters stand bare that a terminal obeys. They can only be inside strings.
        self.raw(&text::escape(&json, |letter| format!("\\u{:04x}", u32::from(letter))));
    }

    fn mask_members(&self, value: &mut Value, is_free_text: bool) {
        match value {
            Value::String(text) if is_free_text => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_members(item, is_free_text)),
            Value::Object(members) => {
                for (name, member) in members {
                    self.mask_members(member, FREE_TEXT.contains(&name.as_str()));
                }
            }
            _ => {}
        }
    }
}
