//! The order in which a home is read.

use super::home::OpenClawHome;
use super::{evidence, workspaces};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::runs::{CRON_LOGS, SUBAGENT_FILE};
use crate::hosts::openclaw::layout::{Config, FileRole, Gateway, Key, Reach, is_live_lock, runs};

impl<'a> OpenClawHome<'a> {
    pub(crate) fn read(roots: &'a Roots, asked: Asked<'a>, context: &'a Context) -> Self {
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
            inventory: Default::default(),
            files_by_key: Default::default(),
        };
        home.inventory.gaps.extend(home.config.gap.clone());
        let agent_folders = home.read_dirs();
        home.claim_entries();
        home.read_databases(&agent_folders);
        for runs in
            runs::in_files(&home.in_root(SUBAGENT_FILE), &home.in_root(CRON_LOGS), &home.default_agent)
        {
            let read = runs.map(|runs| home.runs.extend(runs));
            home.inventory.gaps.extend(read.err());
        }
        evidence::from_records(&mut home, context);
        for at in 0..home.dirs.len() {
            let read = home.dirs[at].read_files(&|name| home.id_claims.knows(name));
            home.note_dir(&home.dirs[at].agents[0].clone(), read);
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
