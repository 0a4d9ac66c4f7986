//! Nothing on disk marks a conversation as open. The only signs are a process in its project, and a log's time.

use super::home::{GeminiHome, Project};
use super::log::Transcript;
use crate::hosts::kit::*;

/// The program or its script must be Gemini CLI. Other commands have the word among their arguments too.
pub(super) fn is_gemini(arguments: &[String]) -> bool {
    let stem = |path: &str| {
        path.rsplit(['/', '\\']).next().and_then(|it| it.split('.').next()).map(str::to_lowercase)
    };
    let is_it = |path: &String| {
        stem(path).as_deref() == Some("gemini") || path.replace('\\', "/").contains("@google/gemini-cli")
    };
    let is_runtime =
        arguments.first().and_then(|it| stem(it)).is_some_and(|it| ["node", "nodejs", "bun"].contains(&&*it));
    arguments.iter().skip(usize::from(is_runtime)).find(|it| !it.starts_with('-')).is_some_and(is_it)
}

impl Project {
    /// A process whose folder we may not see could be in any project.
    pub(super) fn has(&self, program: &Program) -> bool {
        program.folder.as_ref().is_none_or(|folder| match &self.path {
            Some(path) => view::is_same_folder(&Place::read_only(folder), path.as_ref()),
            None => self.folder.name() == sha256_hex(&*folder.to_string_lossy()),
        })
    }
}

impl GeminiHome<'_> {
    /// A process that may have it open: the log was written after that began.
    pub(super) fn writer_of(&self, log: &Transcript) -> Option<&Program> {
        let written_at = log.stamp?.modified_ms();
        self.programs.iter().find(|it| it.started_at <= written_at && self.projects[log.project].has(it))
    }

    pub(super) fn sign_of_use(&self, id: &str) -> Option<String> {
        let logs = self.logs_of(id);
        let names_it = |program: &&Program| {
            program
                .arguments
                .iter()
                .flat_map(|it| it.split('='))
                .collect::<Vec<_>>()
                .windows(2)
                .any(|pair| ["--resume", "-r", "--session-id"].contains(&pair[0]) && pair[1] == id)
                && logs.iter().any(|log| self.projects[log.project].has(program))
        };
        if let Some(program) = self.programs.iter().find(names_it) {
            return Some(format!("Gemini CLI (process {}) was started with it", program.pid));
        }
        let program = logs.iter().find_map(|log| self.writer_of(log).filter(|_| log.said().is_in_turn))?;
        Some(format!(
            "Gemini CLI (process {}) runs in its project, and its last turn is unfinished",
            program.pid
        ))
    }
}
