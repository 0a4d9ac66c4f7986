//! Uploads, reply images and what tools saved, with the copies that the host stages in a workspace for the agent.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::keyed_files;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::Key;
use crate::hosts::openclaw::layout::schema::REPLY_IMAGES;
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

const INBOUND: &str = "media/inbound";
const OUTBOUND: &str = "media/outbound";
const ORIGINALS: &str = "media/outgoing/originals";
const RECORDS: &str = "media/outgoing/records";
/// Uploads that were fetched from another machine, in a folder for each conversation and under their own names.
const REMOTE: &str = "media/remote-cache";
/// What JavaScript's `encodeURIComponent` escapes, near enough for a file name.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The host's record of an image in a reply.
struct ReplyImage {
    id: String,
    key: Option<String>,
    original: Option<String>,
    alt: Option<String>,
    /// `None` if the record is a row.
    record: Option<Place>,
}

pub(crate) fn describe(home: &OpenClawHome, going: &Going, plan: &mut Plan) -> view::Result<Attachments> {
    let (jobs, mut folders) = (plan.open_jobs(), Vec::new());
    for workspace in &home.workspaces.inside {
        // Only the transcript leads here, and a rerun would not have that. So if the disk failed, the engine refuses.
        let error = read_stagings(&workspace.place, &mut folders).err().filter(|error| !error.may_pass);
        error.inspect(|error| plan.keep_unread(&jobs, error));
    }
    let read = read_files(&home.roots.root, &folders).and_then(|files| Ok((files, read_reply_images(home)?)));
    let (mut loose, images) = match read {
        Err(link) if link.reason == Reason::OutOfScope => {
            plan.keep_unread(&jobs, &link);
            return Ok(Attachments::default());
        }
        read => read?,
    };
    let mut items: Vec<_> = images.into_iter().map(|image| image.gather(home, going, &mut loose)).collect();
    items.extend(loose.into_values());
    let is_unread = |folder: &Place| {
        ![INBOUND, OUTBOUND, ORIGINALS, RECORDS].iter().any(|it| folder.below() == Path::new(it))
    };
    for found in view::walk(&home.roots.root.at("media"), is_unread) {
        match found {
            Ok((file, _)) => items.push(Attachment { files: vec![file.clone()], ..named_for(&file) }),
            Err(error) => plan.keep_unread(&jobs, &error),
        }
    }
    own_by_ledger(home, going, &mut items);
    // 2026.4 names a small upload nowhere, and only inlines it.
    Ok(Attachments { items, folders, neighbours: Vec::new(), inline_sign: Some(r#""mimeType":"image/"#) })
}

/// Of two who sent the same file, one that stays owns it. What a damaged ledger may name stays too.
fn own_by_ledger(home: &OpenClawHome, going: &Going, items: &mut [Attachment]) {
    let ledgers = keyed_files::ledgers(home);
    if ledgers.as_ref().is_ok_and(Vec::is_empty) {
        return;
    }
    let links = Needles::new(
        items.iter().zip(0..).flat_map(|(item, at)| item.links.iter().map(move |it| (it.clone(), at))),
    );
    // `keyed_files::plan` lists one that cannot be read.
    let (mut sent, mut doubted, mut is_unseen) = (Vec::new(), BTreeSet::new(), ledgers.is_err());
    for ledger in ledgers.unwrap_or_default() {
        if keyed_files::sent_files(home, &ledger).map(|files| sent.extend(files)).is_err() {
            let (named, read) = view::scan(&ledger, &links);
            doubted.extend(named);
            is_unseen |= read.is_err();
        }
    }
    for (_, item) in items.iter_mut().enumerate().filter(|(at, _)| is_unseen || doubted.contains(at)) {
        item.used_elsewhere = Some(None);
    }
    sent.retain(|(key, _)| going.survives(key) || going.job_of(key).is_some());
    sent.sort_by_key(|(key, _)| !going.survives(key));
    for (key, uri) in sent {
        for at in links.in_bytes(uri.replace('\\', "/")) {
            let item: &mut Attachment = &mut items[at];
            item.owner.get_or_insert_with(|| key.0.clone());
        }
    }
}

/// 2026.9 keeps what a sub-agent was given under the hash of its key.
pub(super) fn plan_handed_over(plan: &mut Plan, doomed: &Doomed) {
    let hashes = doomed.keys.iter().map(|(key, job)| (sha256_hex(key.as_bytes())[..32].to_owned(), *job));
    let jobs: HashMap<String, JobId> = hashes.collect();
    let agents =
        view::places_in(&doomed.home.in_root("attachments/subagents"), |it| it.kind != FileKind::File);
    let folders = agents.map(|agents| agents.iter().map(|agent| view::places_in(agent, |_| true)).collect());
    for folders in folders.unwrap_or_else(|error| vec![Err(error)]) {
        for folder in
            folders.inspect_err(|error| plan.keep_unread(&plan.open_jobs(), error)).unwrap_or_default()
        {
            if let Some(&job) = jobs.get(&*folder.name()) {
                plan.remove_tree(&[job], Stage::Attachment, &folder, What::Attachment);
            }
        }
    }
}

/// Each message's folder, with all in it but its `.gitignore`.
fn read_stagings(workspace: &Place, folders: &mut Vec<AttachmentFolder>) -> view::Result<()> {
    let is_staging =
        |entry: &DirEntry| entry.kind == FileKind::Folder && entry.text().starts_with("openclaw-staged-");
    let read = view::places_in(&workspace.at(INBOUND), is_staging)?.into_iter().map(|place| {
        let files = view::places_in(&place, |entry| entry.name != ".gitignore")?;
        folders.push(AttachmentFolder { place, what: What::Attachment, files, owner: None });
        Ok(())
    });
    // One that cannot be read hides none of the others.
    read.collect::<Vec<_>>().into_iter().collect()
}

/// An item for each file, with its staged copies: `<name>`, or in 2026.9 `input-<name>`.
fn read_files(root: &Place, stagings: &[AttachmentFolder]) -> view::Result<BTreeMap<Place, Attachment>> {
    let mut items = BTreeMap::new();
    for folder in [INBOUND, OUTBOUND, ORIGINALS].map(|folder| root.at(folder)) {
        for found in view::walk(&folder, |_| true) {
            let (file, kind) = found?;
            if kind == FileKind::Link && file == folder {
                return Err(Unreadable::outside(&file, "it is a link"));
            }
            items.insert(file.clone(), Attachment { files: vec![file.clone()], ..named_for(&file) });
        }
    }
    let by_name: BTreeMap<String, Place> =
        items.keys().map(|file| (file.name().into(), file.clone())).collect();
    for copy in stagings.iter().flat_map(|staging| &staging.files) {
        let name = copy.name();
        let name = match name.strip_prefix("input-") {
            Some(original) if !by_name.contains_key(&*name) => original,
            _ if uuid_in(&name).is_some() => &name,
            // Its original is not the host's, and the agent can write here too.
            _ => {
                let links = links_to(copy, 2);
                let item = Attachment::new(What::Attachment, GoesIf::SentByUser);
                items.insert(
                    copy.clone(),
                    Attachment { files: vec![copy.clone()], names: links.clone(), links, ..item },
                );
                continue;
            }
        };
        // The upload itself may have expired.
        if let Some(upload) = by_name.get(name).cloned().or_else(|| root.at(INBOUND).child(name)) {
            let item = items.entry(upload).or_insert_with_key(named_for);
            item.files.insert(0, copy.clone());
            item.links.extend(links_to(copy, 2));
        }
    }
    Ok(items)
}

fn read_reply_images(home: &OpenClawHome) -> view::Result<Vec<ReplyImage>> {
    let mut images = Vec::new();
    let records = home.roots.root.at(RECORDS);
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
    if let Some(state) = home.open_state()? {
        let columns = ["attachment_id", "session_key", "original_media_id?", "alt?"];
        state.rows(REPLY_IMAGES, &columns, |row| {
            let [id, key, original, alt] = [0, 1, 2, 3].map(|column| row.text(column));
            images.push(ReplyImage { id: id.unwrap_or_default(), key, original, alt, record: None });
        })?;
    }
    Ok(images)
}

impl ReplyImage {
    /// Takes its files out of `loose`.
    fn gather(
        self,
        home: &OpenClawHome,
        going: &Going,
        loose: &mut BTreeMap<Place, Attachment>,
    ) -> Attachment {
        let root = &home.roots.root;
        let original =
            self.original.and_then(|path| root.at(ORIGINALS).child(path.rsplit(['/', '\\']).next()?));
        // `alt` is free text, unless it has the uuid that the host gives the second copy.
        let copy = self.alt.filter(|alt| uuid_in(alt).is_some()).and_then(|alt| root.at(OUTBOUND).child(alt));
        // This record may be all that names a run, which then stays or goes with its job.
        let cascades = home.asked.request().is_some_and(|request| request.cascade);
        let decides = |job: &Key| going.survives(job) || (cascades && going.job_of(job).is_some());
        let owner = self.key.map(|key| home.key(&key)).map(|key| {
            key.job_of_run().filter(|job| going.job_of(&key).is_none() && decides(job)).unwrap_or(key)
        });
        let mut item = Attachment {
            record: self.record,
            owner: owner.map(|key| key.0),
            links: vec![format!("/{}/full", self.id)],
            names: vec![self.id],
            ..Attachment::new(What::Attachment, GoesIf::Carried)
        };
        for mut part in original.into_iter().chain(copy).filter_map(|file| loose.remove(&file)) {
            item.files.append(&mut part.files);
            item.links.append(&mut part.links);
            item.names.append(&mut part.names);
        }
        item
    }
}

/// An item, as yet without files, that is mentioned as `file` is.
fn named_for(file: &Place) -> Attachment {
    let (name, mut links) = (file.name(), links_to(file, 2));
    let (names, goes_if) = match uuid_in(&name) {
        Some(uuid) if file.below().starts_with(INBOUND) => (spellings(uuid), GoesIf::SentByUser),
        Some(uuid) => (spellings(uuid), GoesIf::Carried),
        None if let Ok(inside) = file.below().strip_prefix(REMOTE)
            && inside.iter().count() > 1 =>
        {
            (std::mem::replace(&mut links, links_to(file, inside.iter().count())), GoesIf::Carried)
        }
        // The host puts a uuid in every other name, so the user or the agent put this one there.
        None => (spellings(&name), GoesIf::Never(Why::Unproven)),
    };
    Attachment { links, names, ..Attachment::new(What::Attachment, goes_if) }
}

/// The last parts of its path, as a message can have them.
fn links_to(file: &Place, parts: usize) -> Vec<String> {
    let all = Vec::from_iter(file.below().iter().map(|part| part.to_string_lossy()));
    let folders = &all[all.len().saturating_sub(parts)..all.len().saturating_sub(1)];
    let link = |name: String| ["/", r"\\"].map(|slash| format!("{}{slash}{name}", folders.join(slash)));
    spellings(&file.name()).into_iter().flat_map(link).collect()
}

fn spellings(name: &str) -> Vec<String> {
    let all = BTreeSet::from([name.into(), utf8_percent_encode(name, IN_URL).to_string(), masked(name)]);
    all.into_iter().collect()
}

/// Before 2026.9 the host takes the end of one uuid in 256 for a secret, and writes stars in its place.
fn masked(name: &str) -> String {
    let secret = uuid_in(name).and_then(|uuid| uuid.get(21..)).filter(|end| end.starts_with("fc-"));
    secret.map_or(name.into(), |secret| name.replace(secret, "***"))
}

fn uuid_in(name: &str) -> Option<&str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    [stem, name]
        .into_iter()
        .filter_map(|text| text.get(text.len().checked_sub(36)?..))
        .find(|tail| is_uuid(tail))
}
