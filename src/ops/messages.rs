//! Reads what was said in conversations, from files and rows alike.

use std::collections::HashMap;
use std::io::Read;

use crate::formats::lines;
use crate::inventory::{Home, Ledger, Log, Mark, Name, Speaker, Tables};
use crate::parallel;
use crate::path::Place;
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
/// Also gives the databases that could not be read. `reach` says whether the request hears of a failed read.
pub(super) fn read<T: Default + Send>(
    home: &dyn Home,
    wanted: impl Fn(&Name) -> bool,
    (depth, reach): (Depth, fn(&Place) -> Place),
    read: impl Fn(&mut T, &[u8]) -> bool + Sync,
) -> (Vec<Reading<T>>, Vec<Unreadable>) {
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
        let place = reach(&log.place);
        let opened = folders.open(&place).transpose();
        let done =
            opened.map(|file| file?.text().and_then(|mut text| in_text(&mut made, &mut text)).at(&place));
        Reading {
            session: session.clone(),
            is_current: log.is_current,
            made,
            error: done.and_then(Result::err),
        }
    });
    let mut in_database = |tables: &Tables| {
        let Some(database) = Database::open(&reach(&tables.place))? else { return Ok(()) };
        for table in tables.of_messages() {
            let with_owner =
                |value: String| Some((owner(&ledger.mark_of_row(tables, table, &value))?, value));
            let (sessions, values): (Vec<_>, Vec<_>) =
                database.distinct(table.name, table.column)?.into_iter().filter_map(with_owner).unzip();
            let first = readings.len();
            readings.extend(sessions.into_iter().zip(&values).map(|(session, value)| Reading {
                is_current: inventory.sessions.get(&session).is_some_and(|it| it.id.as_ref() == Some(value)),
                session,
                made: T::default(),
                error: None,
            }));
            database.first_rows((table.name, table.column), &values, depth.rows, |at, row| {
                let Reading { made, error, .. } = &mut readings[first + at];
                for mut cell in row.cells() {
                    let done = match view::decoded_cell(cell) {
                        Some(text) => text.and_then(|mut text| in_text(made, &mut text)),
                        None if cell.starts_with(b"{") => in_text(made, &mut cell),
                        None => Ok(()),
                    };
                    *error = error.take().or(done.at(&database.place).err());
                }
            })?;
        }
        Ok(())
    };
    let databases = inventory.databases.iter().filter(|tables| !tables.is_derived);
    let unread = databases.filter_map(|tables| in_database(tables).err()).collect();
    (readings, unread)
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
    let (readings, unread) = read(home, wanted, (Depth { bytes: 32 << 10, rows: 16 }, Place::clone), first);
    unread.into_iter().try_for_each(Err)?;
    Ok(readings.into_iter().filter_map(|it| Some((it.session, it.made.filter(|_| it.is_current)?))).collect())
}
