//! Attachments, which are stored once under the hash of their content and have no owner.

use std::collections::BTreeMap;

use crate::formats::json::{Container, Match, Selector};
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Action, Guard, JobId, Plan, Stage};
use crate::view::{self, FileKind, Unreadable};
use crate::wire::{Kept, Reason, What, Why};

const NAMED_FILES: &str = "attachments/v1/files";
const IMAGES: &str = "attachments/v1/objects";
const OBJECTS: [&str; 3] = [NAMED_FILES, "attachments/v1/file-objects", IMAGES];
const VARIANTS: [&str; 2] = ["cache/attachments/request-images", "attachments/v1/request-images"];

#[derive(Default)]
pub(super) struct Attachment {
    /// The object, its named links, and its scaled copies.
    pub places: Vec<Place>,
    is_uploaded: bool,
}

pub(super) struct Attachments {
    /// By id, `sha256:<hex>`.
    pub by_id: BTreeMap<String, Attachment>,
    /// The records of what was uploaded to the model's provider.
    uploads: Place,
    /// Scaled copies whose upload record has expired, so that nothing says what they show.
    unmapped_variants: Vec<Place>,
    /// Their folders that are links, to a larger disk say.
    pub links: Vec<Unreadable>,
}

impl Attachments {
    pub(super) fn read(root: &Place) -> view::Result<Self> {
        let uploads = root.at("llm-deepseek/files-v3.json");
        let mut by_id = BTreeMap::<String, Attachment>::new();
        let mut links = Vec::new();
        for (id, place) in hashed(root, &OBJECTS, &mut links)? {
            by_id.entry(id).or_default().places.push(place);
        }
        let mut variants = hashed(root, &VARIANTS, &mut links)?;
        let bytes = unless_linked(view::read(&uploads, MAX_STORE_BYTES), &mut links)?
            .map(|(bytes, _)| bytes)
            .unwrap_or_default();
        // DSH rebuilds these records, so a damaged file only means that nothing is mapped.
        for (_, record) in Container::document(&bytes).unwrap_or_default().nested("records").containers() {
            let Some(id) = record.text("attachmentId") else { continue };
            let (attachment, variant) = (by_id.entry(id).or_default(), record.text("variantId"));
            attachment.is_uploaded = true;
            attachment.places.extend(
                variants.extract_if(.., |(id, _)| Some(&*id) == variant.as_ref()).map(|(_, place)| place),
            );
        }
        let unmapped_variants = variants.into_iter().map(|(_, place)| place).collect();
        Ok(Self { by_id, uploads, unmapped_variants, links })
    }

    pub(super) fn keep(&self, plan: &mut Plan, id: &str, jobs: &[JobId], user: Option<&str>) {
        for place in &self.by_id[id].places {
            plan.keep(jobs, Kept { session: user.map(str::to_owned), ..Kept::at(place, Why::Shared) });
        }
        self.keep_unmapped_variants(plan, id, jobs);
    }

    /// Without an upload record, any of them may show this image.
    fn keep_unmapped_variants(&self, plan: &mut Plan, id: &str, jobs: &[JobId]) {
        let attachment = &self.by_id[id];
        if !attachment.is_uploaded && attachment.places.iter().any(|place| is_in(place, IMAGES)) {
            self.unmapped_variants.iter().for_each(|place| plan.keep(jobs, Kept::at(place, Why::Unproven)));
        }
    }

    pub(super) fn remove(&self, plan: &mut Plan, id: &str, jobs: &[JobId]) {
        let attachment = &self.by_id[id];
        for place in &attachment.places {
            // The names in `files` are hard links to the object.
            let bytes = if is_in(place, NAMED_FILES) { 0 } else { view::size(place) };
            let action = Action::RemoveTree { last: Vec::new() };
            plan.add_sized(jobs, Stage::Attachments, place, What::Attachment, bytes, action);
        }
        if attachment.is_uploaded {
            plan.guards.push(Guard::PidFile { store: self.uploads.clone() });
            for &job in jobs {
                let record = Selector::new(&["records"], Match::Field("attachmentId"), id);
                plan.drop_json(job, &self.uploads, What::Cache, record);
                // Only the log names the attachment, so it has to outlive this edit.
                plan.jobs[job].can_unlist_early = false;
            }
        }
        self.keep_unmapped_variants(plan, id, jobs);
    }

    /// Taking a lock that a kill left behind is what clears it.
    pub(super) fn clear_lock(&self, plan: &mut Plan) -> view::Result<()> {
        if unless_linked(view::exists(&self.uploads.with_suffix(".lock")), &mut Vec::new())? {
            plan.guards.push(Guard::PidFile { store: self.uploads.clone() });
        }
        Ok(())
    }
}

fn is_in(place: &Place, folder: &str) -> bool {
    place.below().starts_with(folder)
}

/// A survivor may know a file by its path, which has the hash but not the whole id.
pub(super) fn hash_of(id: &str) -> &str {
    id.strip_prefix("sha256:").unwrap_or(id)
}

/// What is behind a link counts as nothing, and the link joins `links`.
fn unless_linked<T: Default>(read: view::Result<T>, links: &mut Vec<Unreadable>) -> view::Result<T> {
    match read {
        Err(link) if link.reason == Reason::OutOfScope => {
            if links.iter().all(|known| known.place != link.place) {
                links.push(link);
            }
            Ok(T::default())
        }
        read => read,
    }
}

/// All that lies at `<folder>/<hh>/<hash>`.
fn hashed(
    root: &Place,
    folders: &[&'static str],
    links: &mut Vec<Unreadable>,
) -> view::Result<Vec<(String, Place)>> {
    let mut found = Vec::new();
    for folder in folders.iter().map(|folder| root.at(folder)) {
        let shards = view::places_in(&folder, |entry| entry.kind == FileKind::Folder);
        for shard in unless_linked(shards, links)? {
            for place in view::places_in(&shard, |_| true)? {
                found.push((format!("sha256:{}", place.name()), place));
            }
        }
    }
    Ok(found)
}
