//! An export's two forms. In Markdown, all that others wrote is fenced or escaped, so it stays text in any viewer.

use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;

use crate::inventory::Said;
use crate::wire::{Kind, Role};

/// Of the JSON form. It rises only if a field changes its meaning or goes.
pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    pub version: u32,
    pub host: &'a str,
    #[serde(flatten)]
    pub chat: Chat,
    pub attachments: Vec<&'a str>,
    /// At any depth, parents first.
    pub subagents: Vec<Chat>,
}

#[derive(Serialize)]
pub(super) struct Chat {
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    pub messages: Vec<Entry>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    pub role: Role,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<File>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    media_type: String,
    base64: String,
}

impl From<(Said, Option<u64>)> for Entry {
    fn from((said, at): (Said, Option<u64>)) -> Self {
        let files = said.files.into_iter().map(|it| File {
            name: it.name,
            media_type: it.media_type,
            base64: it.base64,
        });
        Self { role: said.role, text: said.text, at, files: files.collect() }
    }
}

impl Document<'_> {
    pub(super) fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds only strings, numbers and lists") + "\n"
    }

    pub(super) fn markdown(&self) -> String {
        let mut page = Page::default();
        page.chat("", &self.chat, ("Host", Some(self.host)));
        for chat in &self.subagents {
            page.chat("Sub-agent: ", chat, ("Parent", chat.parent.as_deref()));
        }
        if !self.attachments.is_empty() {
            page.blocks.push("# Attachments".into());
            let names = self.attachments.iter().map(|name| format!("- {}", escaped(name)));
            page.blocks.push(Vec::from_iter(names).join("\n"));
        }
        page.blocks.append(&mut page.files);
        page.blocks.join("\n\n") + "\n"
    }
}

#[derive(Default)]
struct Page {
    blocks: Vec<String>,
    /// The definitions of links to inline files. They are long, and so go last.
    files: Vec<String>,
}

impl Page {
    fn chat(&mut self, label: &str, chat: &Chat, fact: (&str, Option<&str>)) {
        self.blocks.push(format!("# {label}{}", escaped(chat.title.as_ref().unwrap_or(&chat.session))));
        let facts = [("Session", Some(&*chat.session)), fact, ("Project", chat.project.as_deref())];
        let facts =
            facts.into_iter().filter_map(|(name, value)| Some(format!("- {name}: {}", escaped(value?))));
        self.blocks.push(Vec::from_iter(facts).join("\n"));
        for Entry { role, text, at, files } in &chat.messages {
            let time = at.and_then(time).map(|time| format!(", {time}")).unwrap_or_default();
            let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let end_of_line = if text.ends_with('\n') { "" } else { "\n" };
            self.blocks.push(format!("## {role:?}{time}\n\n{fence}text\n{text}{end_of_line}{fence}"));
            files.iter().for_each(|file| self.file(file));
        }
    }

    fn file(&mut self, File { name, media_type, base64 }: &File) {
        let plain =
            |text: &str| text.replace(|it: char| !it.is_ascii_alphanumeric() && !"+/=.-_".contains(it), "");
        let is_picture = ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&&**media_type);
        // A link to a page or a drawing could run its script.
        let (mark, media_type) =
            if is_picture { ("!", &**media_type) } else { ("", "application/octet-stream") };
        let (label, name) = (format!("file-{}", self.files.len() + 1), name.as_deref().unwrap_or("file"));
        self.blocks.push(format!("{mark}[{}][{label}]", escaped(name)));
        self.files.push(format!("[{label}]: data:{media_type};base64,{}", plain(base64)));
    }
}

/// `None` past the year 9999, which has no such form.
fn time(ms: u64) -> Option<String> {
    const YEAR_10000: u64 = 253_402_300_800_000;
    (ms < YEAR_10000)
        .then(|| humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms)).to_string())
}

/// On one line, and with no meaning to Markdown.
fn escaped(text: &str) -> String {
    let mut out = String::new();
    for it in text.chars() {
        out.extend(r"\`*_[]<>#&~|$".contains(it).then_some('\\'));
        out.push(if it.is_control() { ' ' } else { it });
    }
    out
}
