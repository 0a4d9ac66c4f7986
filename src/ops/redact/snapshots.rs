//! Git's stores of the user's project files. Their objects are compressed in a way that no other search reads.

use std::collections::BTreeSet;
use std::io::{self, Read};

use crate::inventory::{Contents, Holding};
use crate::limits::MAX_SEARCHED_BYTES;
use crate::masking::Mask;
use crate::search::Hits;
use crate::view::{self, OpenFolders};
use crate::wire::{Kept, Why};

/// Each store that has a text in a loose object, as far as the limit reaches. Packs are not read.
pub(super) fn with_text(contents: &Contents, mask: &Mask) -> impl Iterator<Item = Kept> {
    let (mut stores, mut folders, mut left) = (BTreeSet::new(), OpenFolders::default(), MAX_SEARCHED_BYTES);
    let tops = contents.holding(|it| it == Holding::Snapshots);
    for file in tops.flat_map(|top| view::files_under(&top.unnoted(), |_| true)) {
        let objects =
            file.split().filter(|(shard, _)| shard.name().len() == 2).and_then(|(it, _)| Some(it.split()?.0));
        let store = objects.filter(|it| it.name() == "objects").and_then(|it| Some(it.split()?.0));
        let Some(store) = store.filter(|store| left > 0 && !stores.contains(store)) else { continue };
        let Ok(Some(object)) = folders.open(&file) else { continue };
        let (mut text, mut hits) = (flate2::read::ZlibDecoder::new(&object).take(left), Hits::new());
        let _as_far_as_it_goes: io::Result<()> = mask.exact.in_stream(&mut text, false, &mut hits);
        left = text.limit();
        stores.extend(hits.first().map(|_| store));
    }
    stores.into_iter().map(|store| Kept::at(store, Why::Snapshot))
}
