//! Attachments, which are stored once under the hash of their content and have no owner.

use super::caller::Caller;
use super::layout::{Content, Layout};
use crate::hosts::kit::*;

/// The records of what was uploaded to the model's provider.
pub(super) const UPLOADS: &str = "llm-deepseek/files-v3.json";
const NAMED_FILES: &str = "attachments/v1/files";
const FILES: &str = "attachments/v1/file-objects";
const IMAGES: &str = "attachments/v1/objects";
const VARIANTS: [&str; 2] = ["cache/attachments/request-images", "attachments/v1/request-images"];

/// Adds to `unread` their folders that cannot be read or are links, to a larger disk say.
pub(super) fn read(
    root: &Place,
    layout: &Layout,
    asked: Asked,
    unread: &mut Vec<Unreadable>,
) -> Vec<Attachment> {
    let (mut by_id, mut images) = (BTreeMap::new(), Vec::new());
    for folder in [FILES, IMAGES] {
        for (id, object) in hashed(layout, &[folder], unread) {
            let item = by_id.entry(id.clone()).or_insert_with_key(|id| named(id));
            // DSH sets an object's mode again whenever it reuses it.
            item.touches.extend(noting(view::touch(&object), unread).map(|touch| (object.clone(), touch)));
            item.files.push(object);
            images.extend((folder == IMAGES).then_some(id));
        }
    }
    for (id, link) in hashed(layout, &[NAMED_FILES], unread) {
        by_id.entry(id).or_insert_with_key(|id| named(id)).hard_links.push(link);
    }
    let (uploads, mut variants) = (root.at(UPLOADS), hashed(layout, &VARIANTS, unread));
    let bytes = noting(view::read(&uploads, MAX_STORE_BYTES), unread);
    let records = bytes.as_ref().map(|(bytes, _)| noting(Container::document(bytes).at(&uploads), unread));
    for (_, record) in records.unwrap_or_default().nested("records").containers() {
        let Some(id) = record.text("attachmentId") else { continue };
        let (selector, variant) =
            (Selector::new(&["records"], By::Field("attachmentId"), &id), record.text("variantId"));
        let item = by_id.entry(id).or_insert_with_key(|id| named(id));
        item.member = Some((uploads.clone(), selector, &LockFormat::OWN));
        item.files.extend(
            variants.extract_if(.., |(id, _)| Some(&*id) == variant.as_ref()).map(|(_, place)| place),
        );
    }
    for (session, id) in Caller::of(asked).unsent() {
        by_id.get_mut(id).into_iter().for_each(|item| item.named_by.push(session.into()));
    }
    // Once its upload record has expired, nothing says which image a scaled copy shows. A delete can only list it.
    if matches!(asked, Asked::Sweep(_)) {
        let copies = variants.into_iter().filter_map(|(_, place)| scaled_copy(place));
        return by_id.into_values().chain(copies).collect();
    }
    let unmapped: Arc<[Place]> = variants.into_iter().map(|(_, place)| place).collect();
    for id in images {
        by_id
            .get_mut(&id)
            .into_iter()
            .filter(|it| it.member.is_none())
            .for_each(|it| it.lookalikes = unmapped.clone());
    }
    by_id.into_values().collect()
}

/// An id is `sha256:<hex>`. A survivor may know the file by its path, which has only the hash.
fn named(id: &str) -> Attachment {
    let names = vec![id.strip_prefix("sha256:").unwrap_or(id).into()];
    let item = Attachment::new(What::Attachment, GoesIf::Asked);
    Attachment { id: Some(id.into()), links: vec![id.into()], names, ..item }
}

/// A name with a suffix is a copy that DSH may still be writing.
fn scaled_copy(file: Place) -> Option<Attachment> {
    let is_whole = file.name().bytes().all(|byte| byte.is_ascii_hexdigit());
    let item = Attachment::new(What::Attachment, GoesIf::Asked);
    is_whole.then(|| Attachment { files: vec![file], is_cache: true, ..item })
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
        layout.places(Content::Attachments).flat_map(|home| folders.iter().map(|folder| home.at(folder)))
    {
        let is_shard = |entry: &view::DirEntry| matches!(entry.kind, FileKind::Folder | FileKind::Link);
        for shard in noting(view::places_in(&folder, is_shard), unread) {
            for place in noting(view::places_in(&shard, |_| true), unread) {
                found.push((format!("sha256:{}", place.name()), place));
            }
        }
    }
    found
}
