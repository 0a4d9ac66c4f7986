//! Uploads and reply images. Mostly, only a message names them, and a fork's message may name the same one.

mod items;
mod messages;
mod staged;

use std::collections::BTreeMap;

use base64::Engine;
use items::Item;
use messages::{in_doomed_messages, in_surviving_messages};
use staged::Staging;

use super::transcripts::Removed;
use super::workspaces::Workspaces;
use crate::formats::needles::Needles;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::key::Key;
use crate::path::Place;
use crate::plan::{JobId, Plan, Stage};
use crate::view;
use crate::wire::{Kept, Reason, What, Why};

/// Items by their position, each with the jobs whose conversations have it.
type Claimed = BTreeMap<usize, Vec<JobId>>;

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
    let jobs = plan.busy_jobs().into_iter().chain(doomed.keys.values().copied()).collect::<Vec<_>>();
    let stagings = staged::read(workspaces).into_iter();
    let stagings: Vec<_> =
        stagings.filter_map(|read| read.inspect_err(|error| plan.keep_unread(&jobs, error)).ok()).collect();
    let items = match items::read(doomed.home, &stagings) {
        Err(link) if link.reason == Reason::OutOfScope => {
            for agent in &doomed.home.agents {
                plan.keep(&doomed.jobs_in(agent), Kept::at(&link.place, Why::Outside));
            }
            return Ok(());
        }
        items => items?,
    };
    if items.is_empty() {
        return Ok(());
    }
    let (claimed, has_inline_images) = claim(plan, doomed, removed, &items)?;
    if !claimed.is_empty() {
        let going = keep_shared(plan, doomed, removed, &items, &claimed)?;
        remove(plan, &stagings, &going);
    }
    if has_inline_images {
        let unclaimed =
            items.iter().enumerate().filter(|(at, item)| !claimed.contains_key(at) && item.owner.is_none());
        keep_lookalikes(plan, doomed, removed, unclaimed.flat_map(|(_, item)| &item.files))?;
    }
    Ok(())
}

/// What the conversations that go own or carry, and whether one of their messages has an image inlined.
fn claim(
    plan: &mut Plan,
    doomed: &Doomed,
    removed: &[Removed],
    items: &[Item],
) -> view::Result<(Claimed, bool)> {
    let mut links = vec![(r#""mimeType":"image/"#.to_owned(), Mention::InlineImage)];
    for (at, item) in items.iter().enumerate() {
        links.extend(item.links.iter().map(|link| (link.clone(), Mention::Item(at))));
    }
    let links = Needles::new(links);
    let (mut mentions, unread) = in_doomed_messages(doomed, removed, &links, false)?;
    // A tool's output or a reply can list any upload. Only the user's message carries one.
    let is_upload = |mention: &Mention| matches!(mention, Mention::Item(at) if items[*at].is_upload);
    let carried = if mentions.keys().any(is_upload) {
        in_doomed_messages(doomed, removed, &links, true)?.0
    } else {
        BTreeMap::new()
    };
    plan.keep(&unread, Kept::at(doomed.home.site.root.at("media"), Why::Unproven));
    let mut claimed = Claimed::new();
    for (at, item) in items.iter().enumerate() {
        let mut jobs = mentions.remove(&Mention::Item(at)).unwrap_or_default();
        if item.is_upload && !carried.contains_key(&Mention::Item(at)) {
            item.places().for_each(|file| plan.keep(&jobs, Kept::at(file, Why::Unproven)));
            continue;
        }
        jobs.extend(item.owner.as_ref().and_then(|owner| doomed.job_of(owner)));
        if !jobs.is_empty() {
            claimed.insert(at, jobs.into_iter().collect());
        }
    }
    Ok((claimed, mentions.contains_key(&Mention::InlineImage)))
}

/// Lists as kept what a survivor uses or the host did not write, and gives the rest.
fn keep_shared<'a>(
    plan: &mut Plan,
    doomed: &Doomed,
    removed: &[Removed],
    items: &'a [Item],
    claimed: &'a Claimed,
) -> view::Result<Vec<(&'a Item, &'a [JobId])>> {
    let names = claimed.keys().flat_map(|&at| items[at].names.iter().map(move |name| (name.clone(), at)));
    let users = in_surviving_messages(doomed, removed, &Needles::new(names))?;
    let mut going = Vec::new();
    for (&at, jobs) in claimed {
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
            going.push((item, &jobs[..]));
        }
    }
    Ok(going)
}

fn remove(plan: &mut Plan, stagings: &[Staging], going: &[(&Item, &[JobId])]) {
    let Some((_, any_jobs)) = going.first() else { return };
    let copies = going.iter().flat_map(|&(item, jobs)| item.staged.iter().map(move |copy| (copy, jobs)));
    staged::plan(plan, stagings, &copies.collect(), any_jobs);
    for (item, jobs) in going {
        for file in &item.files {
            plan.remove_file(jobs, Stage::Attachments, file, What::Attachment);
        }
        if let Some(record) = &item.record {
            plan.remove_file(jobs, Stage::Text, record, What::Attachment);
        }
    }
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
    for (file, jobs) in in_doomed_messages(doomed, removed, &samples, false)?.0 {
        plan.keep(&jobs, Kept::at(file, Why::Unproven));
    }
    Ok(())
}
