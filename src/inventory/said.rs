//! One message, and the blocks of content in which most hosts write theirs.

use crate::formats::json::Container;
use crate::wire::Role;

pub(crate) struct Said {
    pub role: Role,
    pub text: String,
    /// A tool call's id, which counts in place of its event's.
    pub call: Option<String>,
    pub files: Vec<InlineFile>,
    /// The id and the name of each file that it carries and that lies elsewhere.
    pub links: Vec<(String, String)>,
}

/// A file that the host keeps inside a message.
pub(crate) struct InlineFile {
    pub name: Option<String>,
    pub media_type: String,
    pub base64: String,
}

impl Said {
    pub(crate) fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), call: None, files: Vec::new(), links: Vec::new() }
    }

    /// The tool's name, and what it was given.
    pub(crate) fn call(call: &Container) -> Self {
        let given = ["arguments", "input", "args", "action"].iter().find_map(|field| call.get(field));
        let name = ["name", "tool", "type"].iter().find_map(|field| call.text(field)).unwrap_or_default();
        let text = given.map_or(name.clone(), |given| format!("{name} {}", given.shown()));
        Self { call: call.text("id"), ..Self::new(Role::Tool, text) }
    }

    /// The text and the files in a field that is a string or a list of blocks.
    pub(crate) fn of(role: Role, holder: &Container, field: &str) -> Self {
        let mut said = Self::new(role, holder.start_of(field).unwrap_or_default());
        holder.head_of(field).heads().for_each(|(_, block)| said.add_block(&block));
        said
    }

    /// The same, with each call and result as a message of its own. `own` takes the host's envelope off a text.
    pub(crate) fn all_in(
        role: Role,
        holder: &Container,
        field: &str,
        own: impl Fn(&str) -> String,
    ) -> Vec<Self> {
        let (mut all, mut said) =
            (Vec::new(), Self::new(role, own(&holder.start_of(field).unwrap_or_default())));
        for (_, block) in holder.head_of(field).heads() {
            let tool = match &*block.text("type").unwrap_or_default() {
                "toolCall" | "tool-call" | "tool_use" | "server_tool_use" => Self::call(&block),
                "tool-result" | "tool_result" => {
                    Self { call: block.text("tool_use_id"), ..Self::of(Role::Tool, &block, "content") }
                }
                _ => {
                    said.add_line(&own(&text_of(&block)));
                    said.add_file(&block);
                    continue;
                }
            };
            all.extend([std::mem::replace(&mut said, Self::new(role, "")), tool]);
        }
        all.push(said);
        all
    }

    pub(crate) fn add_block(&mut self, block: &Container) {
        self.add_line(&text_of(block));
        self.add_file(block);
    }

    pub(crate) fn add_line(&mut self, text: &str) {
        if !text.is_empty() && !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    /// If the block is a file, a line in brackets stands for it.
    pub(crate) fn add_file(&mut self, block: &Container) {
        let (stored, inline) = (block.nested("attachment"), inline_file(block));
        let kind = block.text("type").unwrap_or_default();
        let is_image =
            kind.contains("image") || inline.as_ref().is_some_and(|it| it.media_type.starts_with("image/"));
        if !is_image && inline.is_none() && kind != "file" {
            return;
        }
        let name =
            stored.text("name").or_else(|| ["filename", "alt", "path"].iter().find_map(|it| block.text(it)));
        let label = if is_image { "image" } else { "file" };
        self.add_line(&name.as_ref().map_or(format!("[{label}]"), |name| format!("[{label}: {name}]")));
        self.links.extend(stored.text("attachmentId").zip(name.clone()));
        self.files.extend(inline.map(|file| InlineFile { name, ..file }));
    }
}

/// Nothing of the model's reasoning.
fn text_of(block: &Container) -> String {
    let is_text = block.text("type").is_none_or(|kind| kind.to_ascii_lowercase().ends_with("text"));
    (is_text && !block.is_true("thought")).then(|| block.start_of("text")).flatten().unwrap_or_default()
}

fn inline_file(block: &Container) -> Option<InlineFile> {
    let plain =
        |it: &Container| Some((it.text("mimeType").or_else(|| it.text("media_type"))?, it.text("data")?));
    let in_url = || {
        let url = ["image_url", "url", "uri"].iter().find_map(|field| block.text(field))?;
        let (media_type, base64) = url.strip_prefix("data:")?.split_once(";base64,")?;
        Some((media_type.into(), base64.into()))
    };
    let nested = || ["source", "inlineData"].iter().find_map(|field| plain(&block.nested(field)));
    let (media_type, base64) = plain(block).or_else(nested).or_else(in_url)?;
    Some(InlineFile { name: None, media_type, base64 })
}

/// What is inside the first `<tag>` of a text.
pub(crate) fn inside_tag<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}
