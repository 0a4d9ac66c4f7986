//! The copies that other hosts keep, where they ran a conversation's turns.

use base64::Engine;

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::PLUGIN_STATE;
use crate::hosts::openclaw::layout::{CODEX_LINK, FileRole, GLOBAL, Key, key};
use crate::hosts::openclaw::ownership::doomed::Doomed;

const CODEX: &str = "codex";
const CLAUDE_CODE: &str = "claude-code";
/// In an agent's folder. It is a whole root of Codex's.
pub(crate) const CODEX_HOME: &str = "agent/codex-home";
/// A host's name, and its id for the copy.
type Id = (String, String);

#[derive(Default)]
struct Link {
    jobs: BTreeSet<JobId>,
    /// The record that has it, or what an earlier delete listed.
    record: String,
    is_awaited: bool,
}

#[derive(Default)]
struct Links {
    going: BTreeMap<Id, Link>,
    /// The copies that a survivor uses: this one, if we know which.
    staying: HashMap<Id, Option<Name>>,
    /// The roots inside ours that have, or had, each Codex thread.
    homes: HashMap<String, BTreeSet<Place>>,
}

/// A row of the Codex plugin's that names a thread.
struct ThreadRow {
    identity: Vec<String>,
    thread: String,
    is_binding: bool,
}

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    let (mut links, state) = (Links::default(), doomed.home.open_state()?.map(|it| it.place.clone()));
    let homes = links.find_threads(plan, doomed);
    let rows = links.read_rows(doomed, &homes)?;
    links.in_entries(doomed)?;
    links.in_intents(plan, doomed, &homes);
    let bindings = state.as_ref().map(|state| links.in_bindings(doomed, state, &rows)).unwrap_or_default();
    links.in_messages(doomed)?;

    for (ThreadRow { identity, thread, is_binding }, state) in rows.iter().zip(state.iter().cycle()) {
        let id = (CODEX.to_owned(), thread.clone());
        let jobs = match is_binding {
            true => Vec::from_iter(bindings.get(&identity[2]).copied()),
            false if links.staying.contains_key(&id) => Vec::new(),
            false => links.going.get(&id).map(|it| Vec::from_iter(it.jobs.clone())).unwrap_or_default(),
        };
        if !jobs.is_empty() {
            let columns = vec!["plugin_id", "namespace", "entry_key"];
            plan.edit_rows(
                &jobs,
                Stage::Record,
                state,
                RowEdit::Delete { table: PLUGIN_STATE, columns, values: identity.clone() },
            );
        }
    }
    links.going.iter().for_each(|(copy, link)| links.plan_copy(plan, copy, link, &homes));
    keep_unlinked(plan, doomed, &links)
}

/// The host's own delete drops the link to a Claude Code session. The turns then show only that there was one.
fn keep_unlinked(plan: &mut Plan, doomed: &Doomed, links: &Links) -> view::Result<()> {
    let (config, needle) =
        (doomed.home.roots.root.at("openclaw.json"), |text: &str| Needles::new([(text.into(), ())]));
    // It is opt-in, which spares most deletes a look into their transcripts.
    let settings = view::followed(&config.unnoted()).ok().flatten();
    if settings.is_none_or(|settings| view::scan(&settings, &needle("claude-cli")).0.is_empty()) {
        return Ok(());
    }
    let turns = Mentions::in_home(
        doomed.ledger,
        |mark| doomed.goes(mark),
        &needle("\"provider\":\"claude-cli\""),
        &|_| true,
    )?;
    let mut jobs = doomed.jobs_taking(turns.of(&()));
    for (_, link) in links.going.iter().filter(|((host, _), _)| host == CLAUDE_CODE) {
        link.jobs.iter().for_each(|job| _ = jobs.remove(job));
    }
    plan.keep(&jobs, Kept { host: Some(CLAUDE_CODE.into()), ..Kept::at(config, Why::Backend) });
    Ok(())
}

/// The root among `homes` that a path is or lies in. It may be from before our root was moved.
fn home_in<'a>(path: &str, homes: &'a [Place]) -> Option<&'a Place> {
    let path = path.replace('\\', "/") + "/";
    homes
        .iter()
        .find(|home| path.contains(&format!("/{}/", home.below().to_string_lossy().replace('\\', "/"))))
}

impl Links {
    fn add(&mut self, jobs: &[JobId], (host, id): (&str, &str), record: &dyn ToString) -> &mut Link {
        let link = self.going.entry((host.into(), id.into()));
        let link = link.or_insert_with(|| Link { record: record.to_string(), ..Link::default() });
        link.jobs.extend(jobs);
        link
    }

    fn plan_copy(&self, plan: &mut Plan, copy @ (host, id): &Id, link: &Link, homes: &[Place]) {
        let known = self.homes.get(id).filter(|_| host == CODEX);
        let user = self.staying.get(copy);
        // With its rollout gone, as after a kill, any root of ours may still have its rows.
        let may_have = |home: &&Place| known.map_or(host == CODEX && user.is_none(), |it| it.contains(*home));
        let inside = homes.iter().filter(may_have).map(|home| (home.to_string(), true));
        // A change of `homeScope` can have moved it, so a link may lead outside as well.
        let is_linked = !link.record.is_empty() && home_in(&link.record, homes).is_none();
        let outside =
            (is_linked && (known.is_none() || user.is_none())).then(|| (link.record.clone(), false));
        for (path, is_inside) in inside.chain(outside) {
            for &job in &link.jobs {
                let (host, id, path, is_awaited) = (host.clone(), id.clone(), path.clone(), link.is_awaited);
                match user.map(|user| user.as_deref().map(String::from)) {
                    Some(session) => {
                        plan.keep(&[job], Kept { session, host: Some(host), ..Kept::at(path, Why::Shared) })
                    }
                    None => plan.copies.push(BackendCopy { job, host, id, path, is_inside, is_awaited }),
                }
            }
        }
    }

    /// Gives the roots inside ours.
    fn find_threads(&mut self, plan: &mut Plan, doomed: &Doomed) -> Vec<Place> {
        let agents = view::places_in(&doomed.home.roots.root.at("agents"), |it| it.kind == FileKind::Folder);
        let mut homes = Vec::from_iter(agents.unwrap_or_default().iter().map(|agent| agent.at(CODEX_HOME)));
        homes.retain(|home| {
            Folder::open(home)
                .map_err(|it| plan.keep_unread(&plan.open_jobs(), &it))
                .is_ok_and(|it| it.is_some())
        });
        for home in &homes {
            for file in ["sessions", "archived_sessions"]
                .iter()
                .flat_map(|it| view::files_under(&home.at(it), |_| true))
            {
                if let Some((_, thread, _)) = split_at_uuid(&file.name()) {
                    self.homes.entry(thread.into()).or_default().insert(home.clone());
                }
            }
        }
        homes
    }

    fn read_rows(&mut self, doomed: &Doomed, homes: &[Place]) -> view::Result<Vec<ThreadRow>> {
        let (Some(state), mut rows) = (doomed.home.open_state()?, Vec::new()) else { return Ok(Vec::new()) };
        state.rows_where(
            PLUGIN_STATE,
            &["namespace", "entry_key", "value_json"],
            ("plugin_id", CODEX),
            |row| {
                let value = Container::head(row.bytes(2));
                let records = [value.nested("binding"), value.nested("row"), value];
                let Some((at, thread)) = (0..3).find_map(|at| Some((at, records[at].text("threadId")?)))
                else {
                    return;
                };
                if let Some(home) = records[at].text("rolloutPath").and_then(|path| home_in(&path, homes)) {
                    self.homes.entry(thread.clone()).or_default().insert(home.clone());
                }
                let identity =
                    vec![CODEX.into(), row.text(0).unwrap_or_default(), row.text(1).unwrap_or_default()];
                rows.push(ThreadRow { identity, thread, is_binding: at == 0 });
            },
        )?;
        Ok(rows)
    }

    fn in_entries(&mut self, doomed: &Doomed) -> view::Result<()> {
        let home = doomed.home;
        for name in home.inventory.sessions.keys() {
            for (record, (host, id)) in
                home.listings(name).flat_map(|it| it.entry.backends.iter().map(|link| (&it.record, link)))
            {
                match doomed.job_of(name) {
                    Some(job) => _ = self.add(&[job], (host, id), record),
                    None => _ = self.staying.insert((host.clone(), id.clone()), Some(name.clone())),
                }
            }
        }
        // A reset replaces the link, so an old copy of the index may have the only one.
        for copy in home.dirs.iter().flat_map(|dir| &dir.copies) {
            for entry in copy.entries.iter().flatten().filter(|entry| !entry.backends.is_empty()) {
                let Some(job) = doomed.job_of(&entry.key) else { continue };
                entry.backends.iter().for_each(|(host, id)| _ = self.add(&[job], (host, id), &copy.place));
            }
        }
        let files = Vec::from_iter(
            home.files().filter(|(_, it)| it.role == FileRole::Temp && it.place.name().ends_with(CODEX_LINK)),
        );
        let has_any = !self.going.is_empty()
            || !self.homes.is_empty()
            || files.iter().any(|(dir, it)| doomed.job_deleting(Some(*dir), &it.stem).is_some());
        for (dir, file) in files.into_iter().filter(|_| has_any) {
            let jobs = doomed.fate_of_id(Some(dir), &file.stem).jobs_if_it_goes();
            let bytes = view::read(&file.place, MAX_RECORD_BYTES)
                .or_else(|error| if jobs.is_some() { Err(error) } else { Ok(None) })?;
            let Some(thread) = Container::head(&bytes.unzip().0.unwrap_or_default()).text("threadId") else {
                continue;
            };
            if let Some(jobs) = jobs {
                self.add(&jobs, (CODEX, &thread), &file.place);
            } else if let Some(user) = doomed.surviving_owner(&Mark::Id(Some(dir), (*file.stem).into())) {
                self.staying.insert((CODEX.into(), thread), Some(user));
            }
        }
        Ok(())
    }

    fn in_intents(&mut self, plan: &Plan, doomed: &Doomed, homes: &[Place]) {
        for (job, resumed) in plan.jobs.iter().enumerate().filter(|(_, it)| it.saved == Some(Saved::Resumes))
        {
            for kept in
                doomed.home.context.intent(&resumed.intent.session).into_iter().flat_map(|it| &it.kept)
            {
                let (Why::Backend, Some(host), Some(id)) = (kept.why, &kept.host, &kept.session) else {
                    continue;
                };
                if let Some(home) = home_in(&kept.path, homes) {
                    self.homes.entry(id.clone()).or_default().insert(home.clone());
                }
                // A record is a file. A folder is a root that the earlier request named.
                let is_root = matches!(Folder::open(&Place::read_only(kept.path.as_ref())), Ok(Some(_)));
                let link = self.add(&[job], (host, id), &kept.path);
                if is_root {
                    (link.record, link.is_awaited) = (kept.path.clone(), true);
                }
            }
        }
    }

    /// Gives the names of the bindings that go.
    fn in_bindings(&mut self, doomed: &Doomed, state: &Place, rows: &[ThreadRow]) -> HashMap<String, JobId> {
        let names = |key: &Key| {
            let spellings = std::iter::once(&**key).chain(doomed.home.is_global(key).then_some(GLOBAL));
            let hashes = spellings.map(|it| {
                base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(<sha2::Sha256 as sha2::Digest>::digest(it))
            });
            Vec::from_iter(hashes.map(|hash| format!("session-key:{}:{hash}", key.agent())))
        };
        let by_key =
            doomed.keys.iter().flat_map(|(key, job)| names(key).into_iter().map(|name| (name, *job)));
        let by_id = doomed
            .ids()
            .iter()
            .map(|((owner, id), &job)| (format!("session:{}:{id}", key::parts(owner).0), job));
        let jobs = HashMap::<String, JobId>::from_iter(by_key.chain(by_id));
        let users = std::cell::LazyCell::new(|| {
            let keys = doomed.home.inventory.sessions.keys().filter(|name| doomed.survives(name));
            HashMap::<_, _>::from_iter(
                keys.flat_map(|key| names(&Key(key.clone())).into_iter().map(move |it| (it, key))),
            )
        });
        for ThreadRow { identity, thread, .. } in rows.iter().filter(|row| row.is_binding) {
            match jobs.get(&identity[2]) {
                Some(&job) => _ = self.add(&[job], (CODEX, thread), state),
                None => {
                    _ = self
                        .staying
                        .entry((CODEX.into(), thread.clone()))
                        .or_insert_with(|| users.get(&identity[2]).map(|&it| it.clone()))
                }
            }
        }
        jobs
    }

    /// A reset or the host's own delete drops a binding. Each turn's event still names its thread, also in a fork.
    fn in_messages(&mut self, doomed: &Doomed) -> view::Result<()> {
        let needles = |threads: Vec<&String>| {
            Needles::new(
                threads
                    .into_iter()
                    .map(|it| (format!("\"idempotencyKey\":\"codex-app-server:{it}"), it.clone())),
            )
        };
        let unbound =
            self.homes.keys().filter(|it| !self.going.contains_key(&(CODEX.into(), it.to_string())));
        let ours =
            Mentions::in_home(doomed.ledger, |mark| doomed.goes(mark), &needles(unbound.collect()), &|_| {
                true
            })?;
        let survives = |mark: &Mark| doomed.surviving_owner(mark).is_some();
        let theirs =
            Mentions::in_home(doomed.ledger, survives, &needles(ours.by_needle.keys().collect()), &|_| true)?;
        for (thread, marks) in &ours.by_needle {
            self.add(&Vec::from_iter(doomed.jobs_taking(marks)), (CODEX, thread), &"");
            if let Some(user) = theirs.of(thread).chain(theirs.unread.iter().map(|(mark, _)| mark)).next() {
                self.staying.entry((CODEX.into(), thread.clone())).or_insert(doomed.surviving_owner(user));
            }
        }
        Ok(())
    }
}
