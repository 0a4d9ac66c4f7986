//! Uploads and reply images. Mostly, only a message names them, and a fork's message may name the same one.

use std::collections::BTreeMap;

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::messages::{Users, in_doomed_messages, in_surviving_messages};
use super::staged::{self, Staging};
use super::transcripts::Removed;
use super::workspaces::Workspaces;
use crate::formats::json::Container;
use crate::formats::needles::Needles;
use crate::hosts::openclaw::databases::STATE;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::key::Key;
use crate::hosts::openclaw::names::is_uuid;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, Stage};
use crate::view::{self, Database, FileKind};
use crate::wire::{Kept, Reason, What, Why};

const FOLDERS: [&str; 3] = ["media/inbound", "media/outbound", "media/outgoing/originals"];
/// What JavaScript's `encodeURIComponent` escapes, near enough for a file name.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Files that stay or go together: an upload, or a reply image with its record and its second copy.
#[derive(Default)]
struct Item {
    files: Vec<Place>,
    /// Their copies in workspaces.
    staged: Vec<Place>,
    record: Option<Place>,
    /// The conversation that its record names.
    owner: Option<Key>,
    /// The host puts a uuid in each name. This one has none, so the user or the agent put it there.
    is_foreign: bool,
    /// Mentions that show that a message carried it.
    links: Vec<String>,
    /// Any of these in a survivor is enough to keep it.
    names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention {
    Item(usize),
    InlineImage,
}

pub(super) fn plan(
    plan: &mut Plan,
    doomed: &Doomed,
    workspaces: &Workspaces,
    removed: &[Removed],
) -> view::Result<()> {
    let root = &doomed.home.site.root;
    let stagings = staged::read(workspaces);
    let items = match read_items(doomed, &stagings) {
        Err(error) if error.reason == Reason::OutOfScope => {
            let jobs = doomed.home.agents.iter().flat_map(|agent| doomed.jobs_in(agent));
            plan.keep(&jobs.collect::<Vec<_>>(), Kept::at(&error.place, Why::Outside));
            return Ok(());
        }
        items => items?,
    };
    if items.is_empty() {
        return Ok(());
    }
    let links = items
        .iter()
        .enumerate()
        .flat_map(|(at, item)| item.links.iter().map(move |link| (link.clone(), Mention::Item(at))));
    let links = Needles::new(links.chain([(r#""mimeType":"image/"#.to_owned(), Mention::InlineImage)]));
    let (mut claimed, unread) = in_doomed_messages(doomed, removed, &links)?;
    plan.keep(&unread, Kept::at(root.at("media"), Why::Unproven));
    let has_inline_images = claimed.remove(&Mention::InlineImage).is_some();
    for (at, item) in items.iter().enumerate() {
        if let Some(job) = item.owner.as_ref().and_then(|owner| doomed.job_of(owner)) {
            claimed.entry(Mention::Item(at)).or_default().insert(job);
        }
    }
    let claimed: BTreeMap<usize, Vec<JobId>> = claimed
        .into_iter()
        .filter_map(|(mention, jobs)| {
            if let Mention::Item(at) = mention { Some((at, jobs.into_iter().collect())) } else { None }
        })
        .collect();

    let names = claimed.keys().flat_map(|&at| items[at].names.iter().map(move |name| (name.clone(), at)));
    let users = if claimed.is_empty() {
        Users::default()
    } else {
        in_surviving_messages(doomed, removed, &Needles::new(names))?
    };
    let mut going = Vec::new();
    for (&at, jobs) in &claimed {
        let item = &items[at];
        let owner = item.owner.as_ref().filter(|owner| doomed.survives(owner));
        if owner.is_some() || users.are_incomplete || users.by_item.contains_key(&at) {
            let session = owner.or(users.by_item.get(&at).and_then(Option::as_ref)).map(Key::to_string);
            for file in item.places() {
                plan.keep(jobs, Kept { session: session.clone(), ..Kept::at(file, Why::Shared) });
            }
        } else if item.is_foreign {
            item.places().for_each(|file| plan.keep(jobs, Kept::at(file, Why::Unproven)));
        } else {
            going.push((item, jobs));
        }
    }
    if let Some((_, any_jobs)) = going.first() {
        let copies =
            going.iter().flat_map(|&(item, jobs)| item.staged.iter().map(move |copy| (copy, &jobs[..])));
        staged::plan(plan, &stagings, &copies.collect(), any_jobs);
    }
    for (item, jobs) in going {
        let files = item.files.iter().map(|file| (Stage::Attachments, file));
        for (stage, file) in files.chain(item.record.iter().map(|record| (Stage::Text, record))) {
            plan.add_sized(jobs, stage, file, What::Attachment, view::size(file), Action::RemoveFile);
        }
    }
    if has_inline_images {
        let unclaimed =
            items.iter().enumerate().filter(|(at, item)| !claimed.contains_key(at) && item.owner.is_none());
        keep_lookalikes(plan, doomed, removed, unclaimed.flat_map(|(_, item)| &item.files))?;
    }
    Ok(())
}

fn read_items(doomed: &Doomed, stagings: &[Staging]) -> view::Result<Vec<Item>> {
    let (home, root) = (doomed.home, &doomed.home.site.root);
    let mut loose = BTreeMap::new();
    for found in FOLDERS.iter().flat_map(|folder| view::walk(&root.at(folder), |_| true)) {
        let (file, kind) = found?;
        if kind == FileKind::Link && FOLDERS.iter().any(|folder| file == root.at(folder)) {
            return Err(view::Unreadable::outside(&file, "it is a link"));
        }
        loose.insert(file.clone(), Item { files: vec![file.clone()], ..Item::named_for(&file) });
    }
    let by_name: BTreeMap<String, Place> =
        loose.keys().map(|file| (file.name().into(), file.clone())).collect();
    for copy in stagings.iter().flat_map(|staging| &staging.files) {
        let name = copy.name();
        let Some(name) = name.strip_prefix("input-") else { continue };
        // The upload itself may have expired.
        if let Some(upload) = by_name.get(name).cloned().or_else(|| root.at(FOLDERS[0]).child(name)) {
            loose.entry(upload).or_insert_with_key(Item::named_for).staged.push(copy.clone());
        }
    }
    let mut items = Vec::new();
    let mut add_reply = |id: String,
                         key: Option<String>,
                         original: Option<String>,
                         alt: Option<String>,
                         record| {
        let original = original.and_then(|path| root.at(FOLDERS[2]).child(path.rsplit(['/', '\\']).next()?));
        // `alt` is free text, unless it has the uuid that the host gives the second copy.
        let copy = alt.filter(|alt| uuid_in(alt).is_some()).and_then(|alt| root.at(FOLDERS[1]).child(alt));
        let owner = key.map(|key| home.key(&key));
        let mut item =
            Item { record, owner, links: vec![format!("/{id}/full")], names: vec![id], ..Item::default() };
        for mut part in original.into_iter().chain(copy).filter_map(|file| loose.remove(&file)) {
            item.files.append(&mut part.files);
            item.staged.append(&mut part.staged);
            item.links.append(&mut part.links);
            item.names.append(&mut part.names);
        }
        items.push(item);
    };
    let records = root.at("media/outgoing/records");
    for record in view::list(&records)?
        .into_iter()
        .filter(|entry| entry.kind == FileKind::File)
        .map(|entry| records.listed(entry.name))
    {
        let Some((bytes, _)) = view::read(&record, MAX_RECORD_BYTES)? else { continue };
        let fields = Container::head(&bytes);
        let id =
            fields.text("attachmentId").unwrap_or_else(|| record.name().trim_end_matches(".json").into());
        add_reply(
            id,
            fields.text("sessionKey"),
            fields.nested("original").text("path"),
            fields.text("alt"),
            Some(record),
        );
    }
    if let Some(state) = Database::open(&home.in_root(STATE))? {
        state.rows(
            "managed_outgoing_image_records",
            &["attachment_id", "session_key", "original_media_id", "alt"],
            |row| {
                add_reply(row.text(0).unwrap_or_default(), row.text(1), row.text(2), row.text(3), None);
            },
        )?;
    }
    Ok(items.into_iter().chain(loose.into_values()).collect())
}

impl Item {
    fn places(&self) -> impl Iterator<Item = &Place> {
        self.files.iter().chain(&self.staged).chain(&self.record)
    }

    /// An item, as yet without files, that is mentioned as `file` is.
    fn named_for(file: &Place) -> Self {
        let name = file.name().into_owned();
        let folder = file.split().map(|(folder, _)| folder.name().into_owned()).unwrap_or_default();
        let in_url = utf8_percent_encode(&name, IN_URL).to_string();
        let links =
            vec![format!("{folder}/{name}"), format!("{folder}/{in_url}"), format!(r"{folder}\\{name}")];
        let names = uuid_in(&name).map_or_else(|| vec![name.clone(), in_url], |uuid| vec![uuid.into()]);
        Self { is_foreign: uuid_in(&name).is_none(), links, names, ..Self::default() }
    }
}

fn uuid_in(name: &str) -> Option<&str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    [stem, name]
        .into_iter()
        .filter_map(|text| text.get(text.len().checked_sub(36)?..))
        .find(|tail| is_uuid(tail))
}

/// 2026.4 names a small upload nowhere, and only inlines it. The same bytes are no proof of whose file it is.
fn keep_lookalikes<'a>(
    plan: &mut Plan,
    doomed: &Doomed,
    removed: &[Removed],
    files: impl Iterator<Item = &'a Place>,
) -> view::Result<()> {
    const SAMPLE: usize = 48;
    let sample = |file: &Place| {
        let head = view::head(file, 6 << 10).ok()?;
        // Base64 writes three bytes at a time, and images differ only after their headers.
        let end = head.len() - head.len() % 3;
        Some(base64::prelude::BASE64_STANDARD.encode(&head[end.checked_sub(SAMPLE)?..end]))
    };
    let samples = Needles::within_words(files.filter_map(|file| Some((sample(file)?, file))));
    for (file, jobs) in in_doomed_messages(doomed, removed, &samples)?.0 {
        plan.keep(&jobs.into_iter().collect::<Vec<_>>(), Kept::at(file, Why::Unproven));
    }
    Ok(())
}
