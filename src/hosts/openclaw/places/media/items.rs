//! Reads the media folders, and groups their files into what stays or goes together.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::staged::Staging;
use crate::formats::is_uuid;
use crate::formats::json::Container;
use crate::hosts::openclaw::databases::STATE;
use crate::hosts::openclaw::home::Home;
use crate::hosts::openclaw::key::Key;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::view::{self, Database, FileKind, Unreadable};

const INBOUND: &str = "media/inbound";
const OUTBOUND: &str = "media/outbound";
const ORIGINALS: &str = "media/outgoing/originals";
/// What JavaScript's `encodeURIComponent` escapes, near enough for a file name.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Files that stay or go together: an upload, or a reply image with its record and its second copy.
#[derive(Default)]
pub(super) struct Item {
    pub files: Vec<Place>,
    /// Their copies in workspaces.
    pub staged: Vec<Place>,
    pub record: Option<Place>,
    /// The conversation that its record names.
    pub owner: Option<Key>,
    /// The host puts a uuid in each name. This one has none, so the user or the agent put it there.
    pub is_foreign: bool,
    pub is_upload: bool,
    /// Mentions that show that a message carried it.
    pub links: Vec<String>,
    /// Any of these in a survivor is enough to keep it.
    pub names: Vec<String>,
}

/// The host's record of an image in a reply.
struct ReplyImage {
    id: String,
    key: Option<String>,
    original: Option<String>,
    alt: Option<String>,
    /// `None` if the record is a row.
    record: Option<Place>,
}

pub(super) fn read(home: &Home, stagings: &[Staging]) -> view::Result<Vec<Item>> {
    let mut loose = read_files(&home.site.root, stagings)?;
    let mut items: Vec<Item> =
        read_reply_images(home)?.into_iter().map(|image| image.gather(home, &mut loose)).collect();
    items.extend(loose.into_values());
    Ok(items)
}

/// An item for each file, with its staged copies.
fn read_files(root: &Place, stagings: &[Staging]) -> view::Result<BTreeMap<Place, Item>> {
    let mut items = BTreeMap::new();
    for folder in [INBOUND, OUTBOUND, ORIGINALS].map(|folder| root.at(folder)) {
        for found in view::walk(&folder, |_| true) {
            let (file, kind) = found?;
            if kind == FileKind::Link && file == folder {
                return Err(Unreadable::outside(&file, "it is a link"));
            }
            items.insert(file.clone(), Item { files: vec![file.clone()], ..Item::named_for(&file) });
        }
    }
    let by_name: BTreeMap<String, Place> =
        items.keys().map(|file| (file.name().into(), file.clone())).collect();
    for copy in stagings.iter().flat_map(|staging| &staging.files) {
        let name = copy.name();
        let Some(name) = name.strip_prefix("input-") else { continue };
        // The upload itself may have expired.
        if let Some(upload) = by_name.get(name).cloned().or_else(|| root.at(INBOUND).child(name)) {
            items.entry(upload).or_insert_with_key(Item::named_for).staged.push(copy.clone());
        }
    }
    Ok(items)
}

fn read_reply_images(home: &Home) -> view::Result<Vec<ReplyImage>> {
    let mut images = Vec::new();
    let records = home.site.root.at("media/outgoing/records");
    for record in view::places_in(&records, |entry| entry.kind == FileKind::File)? {
        let Some((bytes, _)) = view::read(&record, MAX_RECORD_BYTES)? else { continue };
        let fields = Container::head(&bytes);
        images.push(ReplyImage {
            id: fields.text("attachmentId").unwrap_or_else(|| record.name().trim_end_matches(".json").into()),
            key: fields.text("sessionKey"),
            original: fields.nested("original").text("path"),
            alt: fields.text("alt"),
            record: Some(record),
        });
    }
    if let Some(state) = Database::open(&home.in_root(STATE))? {
        let columns = ["attachment_id", "session_key", "original_media_id?", "alt?"];
        state.rows("managed_outgoing_image_records", &columns, |row| {
            let [id, key, original, alt] = [0, 1, 2, 3].map(|column| row.text(column));
            images.push(ReplyImage { id: id.unwrap_or_default(), key, original, alt, record: None });
        })?;
    }
    Ok(images)
}

impl ReplyImage {
    /// Takes its files out of `loose`.
    fn gather(self, home: &Home, loose: &mut BTreeMap<Place, Item>) -> Item {
        let root = &home.site.root;
        let original =
            self.original.and_then(|path| root.at(ORIGINALS).child(path.rsplit(['/', '\\']).next()?));
        // `alt` is free text, unless it has the uuid that the host gives the second copy.
        let copy = self.alt.filter(|alt| uuid_in(alt).is_some()).and_then(|alt| root.at(OUTBOUND).child(alt));
        let mut item = Item {
            record: self.record,
            owner: self.key.map(|key| home.key(&key)),
            links: vec![format!("/{}/full", self.id)],
            names: vec![self.id],
            ..Item::default()
        };
        for mut part in original.into_iter().chain(copy).filter_map(|file| loose.remove(&file)) {
            item.files.append(&mut part.files);
            item.staged.append(&mut part.staged);
            item.links.append(&mut part.links);
            item.names.append(&mut part.names);
        }
        item
    }
}

impl Item {
    pub(super) fn places(&self) -> impl Iterator<Item = &Place> {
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
        Self {
            is_foreign: uuid_in(&name).is_none(),
            is_upload: file.below().starts_with(INBOUND),
            links,
            names,
            ..Self::default()
        }
    }
}

fn uuid_in(name: &str) -> Option<&str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    [stem, name]
        .into_iter()
        .filter_map(|text| text.get(text.len().checked_sub(36)?..))
        .find(|tail| is_uuid(tail))
}
