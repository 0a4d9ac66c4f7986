//! Reads what was said in conversations, from files and rows alike.

use std::collections::HashMap;
use std::io::Read;

use crate::formats::lines;
use crate::inventory::{Home, Ledger, Log, Mark, Name, Speaker};
use crate::parallel;
use crate::view::{self, At, Database, Unreadable};

/// Of a longer event, such as one with an image in it, only the start is read.
const EVENT_HEAD: u64 = 64 << 10;

/// How much of each log, or of each transcript's rows, to read.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    pub bytes: u64,
    pub rows: usize,
}

/// What a reader makes of one log, or of one transcript's rows.
pub(super) struct Reading<T> {
    pub session: Name,
    /// The host appends to it. An archive is not.
    pub is_current: bool,
    pub made: T,
    pub error: Option<Unreadable>,
}

/// Gives each event of the conversations that are `wanted` to `read`, until it says that it has had enough.
pub(super) fn read<T: Default + Send>(
    home: &dyn Home,
    wanted: impl Fn(&Name) -> bool,
    depth: Depth,
    read: impl Fn(&mut T, &[u8]) -> bool + Sync,
) -> view::Result<Vec<Reading<T>>> {
    let (inventory, ledger): (_, &dyn Ledger) = (home.inventory(), home);
    let owner = |mark: &Mark| ledger.owners(mark).into_iter().find(&wanted);
    let in_text = |made: &mut T, text: &mut dyn Read| {
        let mut wants_more = true;
        lines::for_each_head(text.take(depth.bytes), EVENT_HEAD, |event| {
            wants_more = wants_more && read(made, event)
        })
    };
    let logs: Vec<(&Log, Name)> =
        inventory.logs.iter().filter_map(|log| Some((log, owner(&log.mark)?))).collect();
    let mut readings = parallel::map_with(&logs, |folders: &mut view::OpenFolders, (log, session)| {
        let mut made = T::default();
        let opened = folders.open(&log.place).transpose();
        let done =
            opened.map(|file| file?.text().and_then(|mut text| in_text(&mut made, &mut text)).at(&log.place));
        Reading {
            session: session.clone(),
            is_current: log.is_current,
            made,
            error: done.and_then(Result::err),
        }
    });
    for tables in inventory.databases.iter().filter(|tables| !tables.is_derived) {
        let Some(database) = Database::open(&tables.place)? else { continue };
        for table in tables.of_messages() {
            for value in database.distinct(table.name, table.column)? {
                let Some(session) = owner(&ledger.mark_of_row(tables, table, &value)) else { continue };
                let (mut made, mut error) = (T::default(), None);
                database.first_rows(table.name, (table.column, &value), depth.rows, |row| {
                    for mut cell in row.cells() {
                        let done = match view::decoded_cell(cell) {
                            Some(text) => text.and_then(|mut text| in_text(&mut made, &mut text)),
                            None if cell.starts_with(b"{") => in_text(&mut made, &mut cell),
                            None => Ok(()),
                        };
                        error = error.take().or(done.at(&tables.place).err());
                    }
                })?;
                let is_current =
                    inventory.sessions.get(&session).is_some_and(|it| it.id.as_ref() == Some(&value));
                readings.push(Reading { session, is_current, made, error });
            }
        }
    }
    Ok(readings)
}

/// What the user typed first, which stands in for a missing title.
pub(super) fn first_prompts(
    home: &dyn Home,
    wanted: impl Fn(&Name) -> bool,
) -> view::Result<HashMap<Name, String>> {
    let first = |prompt: &mut Option<String>, event: &[u8]| {
        let is_users = prompt.is_none() && home.speaker(event) == Some(Speaker::User);
        *prompt = prompt.take().or_else(|| is_users.then(|| home.words(event)).flatten());
        prompt.is_none()
    };
    let readings = read(home, wanted, Depth { bytes: 32 << 10, rows: 16 }, first)?;
    Ok(readings.into_iter().filter_map(|it| Some((it.session, it.made.filter(|_| it.is_current)?))).collect())
}
