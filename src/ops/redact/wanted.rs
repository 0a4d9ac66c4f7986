//! All that has to change with the texts: the words that were taken from them, and the hashes of files that have them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::Task;
use super::places::Places;
use crate::formats::sha256_hex;
use crate::inventory::{Contents, Holding, Tags};
use crate::limits::MAX_STORE_BYTES;
use crate::masking::{Format, Marks, Mask, Wanted, write_masked};
use crate::parallel;
use crate::path::Place;
use crate::search::{Content, Hits, Scanner};
use crate::sys::{Stamp, Touch};
use crate::view::{self, FileKind, OpenFolders};
use crate::wire::What;

/// A name with so many digits of a hash is made from it.
const DIGITS: [usize; 2] = [64, 16];

pub(super) struct Plan {
    pub mask: Mask,
    /// By the original's place.
    pub moves: HashMap<Place, Moved>,
    pub sizes: HashMap<String, u64>,
}

/// The original as it was read with what to cover in it, and the place of the copy.
pub(super) type Moved = ((Stamp, Touch, Marks), Place);

/// A file with a text in it, of which the host has a hash.
struct Rehashed {
    place: Place,
    read: (Stamp, Touch, Marks),
    hashes: [String; 2],
    size: u64,
}

pub(super) fn plan(task: &Task, contents: &Contents, places: &Places) -> Plan {
    let (sessions, root) = (&task.home.inventory().sessions, task.roots.root.to_string());
    let names =
        || sessions.iter().flat_map(|(name, it)| [Some(&**name), it.id.as_deref(), it.project.as_deref()]);
    let is_in_name = |text: &&String| root.contains(*text) || names().flatten().any(|it| it.contains(*text));
    let mut wanted = Wanted {
        texts: task.texts.into(),
        in_names: task.texts.iter().filter(is_in_name).cloned().collect(),
        tag_field: contents.tags.as_ref().map(|tags| tags.field),
        ..Wanted::default()
    };
    let files = |is_wanted: fn(Holding) -> bool| {
        Vec::from_iter(contents.holding(is_wanted).flat_map(|top| view::files_under(top, |_| true)))
    };
    let mut mask = Mask::new(&wanted);
    if let Some(tags) = &contents.tags {
        let notes = files(|it| matches!(it, Holding::Text(What::Memory) | Holding::Hashed(What::Memory)));
        wanted.tags = lost_tags(&notes, tags, &mask, task.texts);
        mask = if wanted.tags.is_empty() { mask } else { Mask::new(&wanted) };
    }
    let hashed = files(|it| matches!(it, Holding::Hashed(_)));
    let (mut moves, mut sizes) = (HashMap::new(), HashMap::new());
    for it in parallel::map_with(&hashed, |folders, file| rehashed(folders, file, &mask, places))
        .into_iter()
        .flatten()
    {
        let ([old, new], path) = (&it.hashes, it.place.below().to_string_lossy());
        let digits = DIGITS.into_iter().find(|&digits| path.contains(&old[..digits]));
        let (old, new) = (&old[..digits.unwrap_or(64)], &new[..digits.unwrap_or(64)]);
        wanted.hashes.insert(old.into(), new.into());
        sizes.insert(new.into(), it.size);
        moves.extend(digits.and_then(|_| renamed(&it.place, old, new)).map(|to| (it.place, (it.read, to))));
    }
    Plan { mask: if wanted.hashes.is_empty() { mask } else { Mask::new(&wanted) }, moves, sizes }
}

/// A place that cannot be read is left to the search of the whole home, which lists it.
fn read_text(folders: &mut OpenFolders, file: &Place) -> Option<view::OpenFile> {
    matches!(Content::of(folders, file, FileKind::File), Ok(Content::Text))
        .then(|| folders.open(file).ok()?)?
}

fn masked(bytes: &[u8], marks: &Marks) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    write_masked(|from| Ok(&bytes[from as usize..]), &marks.edits, &mut out).ok().map(|()| out)
}

fn rehashed(folders: &mut OpenFolders, file: &Place, mask: &Mask, places: &Places) -> Option<Rehashed> {
    // Taken first, since a host touches the file before it writes the record that names it.
    let (touch, mut hits) = (view::touch(file).ok()??, Hits::new());
    let opened = read_text(folders, file)?;
    Scanner::new(&mask.hints, None).file(&opened, &mut hits).ok().and(hits.first())?;
    let spot = places.of(file);
    let place = spot.granted.ok()?;
    let text = opened.seek_to(0).and_then(|()| opened.text()).ok()?;
    let (marks, read) = mask.marks(text, Format::of(&file.name(), spot.what));
    read.ok().and(marks.edits.first())?;
    let old = opened.seek_to(0).and_then(|()| opened.read_whole(MAX_STORE_BYTES)).ok()?;
    let new = masked(&old, &marks)?;
    Some(Rehashed {
        place,
        read: (opened.stamp, touch, marks),
        hashes: [&old, &new].map(sha256_hex),
        size: new.len() as u64,
    })
}

/// The folder above a hash may be named after its first two digits.
fn renamed(place: &Place, old: &str, new: &str) -> Option<Place> {
    let mut names = Vec::from_iter(place.below().iter().map(|name| name.to_string_lossy().into_owned()));
    let at = names.iter().position(|name| name.contains(old))?;
    names[at] = names[at].replace(old, new);
    if at > 0 && names[at - 1] == old[..2] {
        names[at - 1] = new[..2].into();
    }
    place.top().descend(names.iter().map(Path::new))
}

/// The tags in notes that came from a text, and that nothing in the notes has once that is covered.
fn lost_tags(
    notes: &[Place],
    Tags { in_notes: [before, after], .. }: &Tags,
    mask: &Mask,
    texts: &[String],
) -> Vec<[String; 3]> {
    let read =
        |folders: &mut OpenFolders, note: &Place| read_text(folders, note)?.read_whole(MAX_STORE_BYTES).ok();
    let as_tag = |text: &[u8]| String::from_utf8_lossy(text).to_lowercase().replace('_', "-");
    let (texts, mut folders) =
        (Vec::from_iter(texts.iter().map(|it| as_tag(it.as_bytes()))), OpenFolders::default());
    let mut tags = BTreeSet::new();
    for note in notes.iter().filter_map(|note| read(&mut folders, note)) {
        let note = String::from_utf8_lossy(&note);
        let all = note.split(before).skip(1).filter_map(|rest| Some(rest.split_once(after)?.0));
        let is_from_text = |tag: &&str| texts.iter().any(|text| text.contains(tag) || tag.contains(text));
        tags.extend(all.filter(is_from_text).map(String::from));
    }
    for note in notes {
        let Some(bytes) = (!tags.is_empty()).then(|| read(&mut folders, note)).flatten() else { continue };
        let (marks, _) = mask.marks(&bytes[..], Format::of(&note.name(), What::Memory));
        let rest = String::from_utf8_lossy(&masked(&bytes, &marks).unwrap_or(bytes)).into_owned();
        let rest = as_tag(
            String::from_iter(rest.split_inclusive('\n').filter(|it| !it.contains(before))).as_bytes(),
        );
        tags.retain(|tag| !rest.contains(tag));
    }
    tags.into_iter().map(|tag| [(*before).into(), tag, (*after).into()]).collect()
}
