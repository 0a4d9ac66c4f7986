//! Nothing on disk marks a conversation as open. The only signs are a process in its project, and a log's time.

use super::{ProjectFolder, ProjectLog, ProjectLogs, without_project};
use crate::formats::sha256_hex;
use crate::inventory::{Going, InMemory};
use crate::path::Place;
use crate::sys::Program;
use crate::view;

/// A file's time and a process's come from clocks that differ a little.
const SLACK_MS: u64 = 100;

impl ProjectFolder {
    /// A process whose folder we may not see could be in any project.
    fn has(&self, program: &Program) -> bool {
        program.folder.as_ref().is_none_or(|folder| match &self.path {
            Some(path) => view::is_same_folder(&Place::read_only(folder), path.as_ref()),
            None => self.folder.name() == sha256_hex(&*folder.to_string_lossy()),
        })
    }
}

impl ProjectLogs {
    /// A process that may have it open: the log was written after that began.
    fn writer_of(&self, log: &ProjectLog) -> Option<&Program> {
        let written_at = log.stamp?.modified_ms() + SLACK_MS;
        self.programs.iter().find(|it| it.started_at <= written_at && self.projects[log.project].has(it))
    }

    /// After one of `flags`, a process's arguments name the conversation that it began with.
    pub(crate) fn sign_of_use(&self, id: &str, flags: &[&str]) -> Option<String> {
        let names_it = |program: &&Program| {
            let words = Vec::from_iter(program.arguments.iter().flat_map(|it| it.split('=')));
            words.windows(2).any(|pair| flags.contains(&pair[0]) && pair[1] == without_project(id))
                && self.of(id).iter().any(|log| self.projects[log.project].has(program))
        };
        if let Some(program) = self.programs.iter().find(names_it) {
            return Some(format!("{program} was started with it"));
        }
        let program =
            self.of(id).iter().find_map(|log| self.writer_of(log).filter(|_| log.content().is_in_turn))?;
        Some(format!("its last turn is unfinished, and {program} may be working on it"))
    }

    /// The history of commands is rewritten from memory, and the next turn of an open conversation makes a log anew.
    pub(crate) fn in_memory(&self, going: &Going) -> InMemory {
        let in_use = Vec::from_iter(
            self.projects.iter().filter(|project| self.programs.iter().any(|it| project.has(it))),
        );
        let open =
            going.sessions.keys().flat_map(|id| self.of(id)).filter(|log| self.writer_of(log).is_some());
        let files =
            open.map(|log| &log.place).chain(in_use.iter().map(|it| &it.commands.0)).cloned().collect();
        InMemory { files, within: in_use.iter().map(|it| it.folder.clone()).collect() }
    }
}
