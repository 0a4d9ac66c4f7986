//! Attachments, which are stored once under the hash of their content and have no owner.

use std::collections::BTreeMap;

use super::layout::{Layout, Part};
use crate::formats::json::{Container, Match, Selector};
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Action, Guard, JobId, Plan, Stage, Test};
use crate::sys::Touch;
use crate::view::{self, At, FileKind, Unreadable};
use crate::wire::{Kept, What, Why};

pub(super) const UPLOADS: &str = "llm-deepseek/files-v3.json";
const NAMED_FILES: &str = "attachments/v1/files";
const IMAGES: &str = "attachments/v1/objects";
const OBJECTS: [&str; 2] = ["attachments/v1/file-objects", IMAGES];
const VARIANTS: [&str; 2] = ["cache/attachments/request-images", "attachments/v1/request-images"];

#[derive(Default)]
pub(super) struct Attachment {
    /// The object, its named links, and its scaled copies.
    pub places: Vec<Place>,
    /// How each object was before we read the logs. DSH sets its mode again whenever it reuses it.
    objects: BTreeMap<Place, Touch>,
    is_uploaded: bool,
}

pub(super) struct Attachments {
    /// By id, `sha256:<hex>`.
    pub by_id: BTreeMap<String, Attachment>,
    /// The records of what was uploaded to the model's provider.
    uploads: Place,
    /// Scaled copies whose upload record has expired, so that nothing says what they show.
    unmapped_variants: Vec<Place>,
    /// Their folders that cannot be read or are links, to a larger disk say.
    pub unread: Vec<Unreadable>,
}

impl Attachments {
    pub(super) fn read(root: &Place, layout: &Layout) -> Self {
        let uploads = root.at(UPLOADS);
        let mut by_id = BTreeMap::<String, Attachment>::new();
        let mut unread = Vec::new();
        // Objects first: removing one of its names touches an object.
        for (id, place) in hashed(layout, &OBJECTS, &mut unread) {
            let attachment = by_id.entry(id).or_default();
            let touch = noting(view::touch(&place), &mut unread);
            attachment.objects.extend(touch.map(|touch| (place.clone(), touch)));
            attachment.places.push(place);
        }
        for (id, place) in hashed(layout, &[NAMED_FILES], &mut unread) {
            by_id.entry(id).or_default().places.push(place);
        }
        let mut variants = hashed(layout, &VARIANTS, &mut unread);
        let bytes = noting(view::read(&uploads, MAX_STORE_BYTES), &mut unread);
        let records =
            bytes.as_ref().map(|(bytes, _)| noting(Container::document(bytes).at(&uploads), &mut unread));
        for (_, record) in records.unwrap_or_default().nested("records").containers() {
            let Some(id) = record.text("attachmentId") else { continue };
            let (attachment, variant) = (by_id.entry(id).or_default(), record.text("variantId"));
            attachment.is_uploaded = true;
            attachment.places.extend(
                variants.extract_if(.., |(id, _)| Some(&*id) == variant.as_ref()).map(|(_, place)| place),
            );
        }
        let unmapped_variants = variants.into_iter().map(|(_, place)| place).collect();
        Self { by_id, uploads, unmapped_variants, unread }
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
            let action = match attachment.objects.get(place) {
                Some(&touch) => {
                    jobs.iter().for_each(|&job| plan.assume(job, place, Test::Untouched(touch)));
                    Action::RemoveFile
                }
                None => Action::RemoveTree { last: Vec::new() },
            };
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
    pub(super) fn clear_lock(&self, plan: &mut Plan) {
        // What hides the lock hides the records too, and is in `unread`.
        if matches!(view::exists(&self.uploads.with_suffix(".lock")), Ok(true)) {
            plan.guards.push(Guard::PidFile { store: self.uploads.clone() });
        }
    }
}

/// Whether it lies at `<folder>/<hh>/<hash>`.
fn is_in(place: &Place, folder: &str) -> bool {
    place.below().ancestors().nth(2).is_some_and(|above| above.ends_with(folder))
}

/// A survivor may know a file by its path, which has the hash but not the whole id.
pub(super) fn hash_of(id: &str) -> &str {
    id.strip_prefix("sha256:").unwrap_or(id)
}

/// What cannot be read counts as nothing, and joins `unread`.
fn noting<T: Default>(read: view::Result<T>, unread: &mut Vec<Unreadable>) -> T {
    read.unwrap_or_else(|error| {
        if unread.iter().all(|known| known.place != error.place) {
            unread.push(error);
        }
        T::default()
    })
}

/// All that lies at `<folder>/<hh>/<hash>`.
fn hashed(layout: &Layout, folders: &[&'static str], unread: &mut Vec<Unreadable>) -> Vec<(String, Place)> {
    let mut found = Vec::new();
    for folder in
        layout.places(Part::Attachments).flat_map(|home| folders.iter().map(|folder| home.at(folder)))
    {
        let is_shard = |entry: &view::Entry| matches!(entry.kind, FileKind::Folder | FileKind::Link);
        for shard in noting(view::places_in(&folder, is_shard), unread) {
            for place in noting(view::places_in(&shard, |_| true), unread) {
                found.push((format!("sha256:{}", place.name()), place));
            }
        }
    }
    found
}
