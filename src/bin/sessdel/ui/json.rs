//! `--json`.

use serde::Serialize;
use serde_json::Value;

use super::{Ui, text};
use crate::failure::{Exit, Failure, Verdict};

/// The members that hold users' text. The others are codes and numbers.
const FREE_TEXT: [&str; 6] = ["path", "root", "session", "descendants", "message", "error"];

impl Ui {
    pub fn json(&self, value: &impl Serialize) {
        if !self.output.json {
            return;
        }
        let json = if self.secret.is_some() {
            let mut value = serde_json::json!(value);
            self.mask_members(&mut value, false);
            value.to_string()
        } else {
            serde_json::to_string(value).expect("replies hold only strings, numbers and lists")
        };
        // JSON leaves some control characters unescaped, such as U+202E. They can only be inside strings.
        self.raw(&text::escape(&json, |letter| format!("\\u{:04x}", u32::from(letter))));
    }

    /// Prints a failure that ends the command early, also as the whole `--json` output.
    pub fn give_up(&self, failure: &Failure) -> Exit {
        self.error(failure);
        self.json(&Verdict::from(Some(failure.clone())));
        failure.exit()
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
