//! The flags by which `list`, `prune` and `delete` select conversations.

use std::path::PathBuf;

use clap::Args;
use session_delete::ListRequest;

use crate::args::absolute_path;

#[derive(Args, Default)]
pub struct Selectors {
    /// Only this OpenClaw agent's
    #[arg(long, value_name = "ID")]
    pub agent: Option<String>,
    /// Only those of this OpenClaw channel, such as telegram
    #[arg(long, value_name = "NAME")]
    pub channel: Option<String>,
    /// Only those with this contact or group, by its whole id. Never the main chat
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    pub peer: Option<String>,
    /// Only those that began in this very folder
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    pub project: Option<PathBuf>,
}

impl Selectors {
    pub fn narrow(&self, request: &mut ListRequest) {
        request.agent = self.agent.clone();
        request.channel = self.channel.clone();
        request.peer = self.peer.clone();
        request.project = self.project.clone();
    }

    /// Words to follow "conversations", such as ` on telegram with 42`.
    pub fn in_words(&self) -> String {
        let project = self.project.as_ref().map(|folder| folder.display().to_string());
        [
            ("of the agent", &self.agent),
            ("on", &self.channel),
            ("with", &self.peer),
            ("of the project", &project),
        ]
        .into_iter()
        .filter_map(|(words, value)| Some(format!(" {words} {}", value.as_ref()?)))
        .collect()
    }
}
