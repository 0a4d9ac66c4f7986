//! The order in which a home is read.

use super::home::OpenClawHome;
use super::{evidence, workspaces};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::runs::{CRON_LOGS, SUBAGENT_FILE};
use crate::hosts::openclaw::layout::{Config, FileRole, Gateway, Key, Reach, is_live_lock, runs};

impl<'a> OpenClawHome<'a> {
    pub(crate) fn read(roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Self {
        let home = Self::read_as(roots, asked, context, false);
        // Only all the stores together tell whose `global` is, and each is read by the answer.
        if home.has_another_global() { Self::read_as(roots, asked, context, true) } else { home }
    }

    /// Beside the default agent's, be it alive or only remembered.
    fn has_another_global(&self) -> bool {
        let others = self.agents.iter().filter(|agent| **agent != self.default_agent);
        others.filter_map(|agent| self.config.global_of(agent)).any(|key| {
            self.live.contains_key(&key)
                || self.evidence.times.contains_key(&key)
                || self.inventory.gap_in(Some(key.agent())).is_some()
        })
    }

    fn read_as(roots: &'a Roots, asked: Asked<'a>, context: &'a Context, is_global_ambiguous: bool) -> Self {
        let ((config, config_read), scope) = (Config::read(roots), Reach::new(roots));
        let configured = config.agents().into_iter().map(|(id, _)| id);
        // Their folder may be where the config says, with nothing in the root.
        let requested = asked.request().into_iter().flat_map(|request| &request.sessions);
        let requested = requested.filter_map(|text| Some(Key::parse(text)?.agent().to_owned()));
        let mut home = Self {
            roots,
            asked,
            context,
            default_agent: config.default_agent(),
            is_global_ambiguous,
            gateway: Gateway::find(roots, &scope, &config, context),
            agents: configured.chain([config.default_agent()]).chain(requested).collect(),
            config,
            scope,
            dirs: Default::default(),
            workspaces: Default::default(),
            live: Default::default(),
            id_claims: Default::default(),
            evidence: Default::default(),
            runs: Default::default(),
            in_turn: Default::default(),
            live_locks: Default::default(),
            windows: Default::default(),
            has_audit: None,
            unknown_owners: Vec::from_iter(config_read.err()),
            guests: Default::default(),
            uncleaned: Default::default(),
            split: Default::default(),
            inventory: Default::default(),
            files_by_key: Default::default(),
        };
        home.inventory.gaps.extend(home.config.gap.clone());
        let agent_folders = home.read_dirs();
        home.claim_entries();
        home.read_databases(&agent_folders);
        for runs in
            runs::in_files(&home.in_root(SUBAGENT_FILE), &home.in_root(CRON_LOGS), &home.dialect(None))
        {
            let read = runs.map(|runs| home.runs.extend(runs));
            home.inventory.gaps.extend(read.err());
        }
        evidence::from_records(&mut home, context);
        for at in 0..home.dirs.len() {
            let dialect = home.dialect(Some(&home.dirs[at].agents[0]));
            let read = home.dirs[at].read_files(&dialect, &|name| home.id_claims.knows(name));
            home.note_dir(&dialect.agent, read);
        }
        home.claim_link_targets();
        evidence::from_files(&mut home);
        home.claim_guests();
        let locks = home.files().filter(|(_, file)| file.role == FileRole::Lock && is_live_lock(&file.place));
        home.live_locks = locks.map(|(dir, lock)| (dir, lock.stem.to_string(), lock.place.clone())).collect();
        home.workspaces = workspaces::find(&home);
        home
    }
}
