//! The databases that an upgrade or a repair has set aside. Nothing in them is alive, and none refuses a delete.

use super::evidence;
use super::home::OpenClawHome;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::{self, EARLY_PLUGIN_STATE, NODES, Purpose, WINDOWS};
use crate::hosts::openclaw::layout::{names, runs};

impl OpenClawHome<'_> {
    /// Each original comes with its agent, and need not exist.
    pub(super) fn read_copies(&mut self, originals: Vec<(Place, Purpose, Option<String>)>) {
        let plugins = self.in_root(EARLY_PLUGIN_STATE);
        let mut seen = HashSet::new();
        for (original, purpose, agent) in
            originals.into_iter().chain([(plugins.clone(), Purpose::State, None)])
        {
            // A folder that cannot be listed is among the gaps, for the original's sake.
            let copies = |file: &Place| names::with_copies(file).unwrap_or_default().into_iter();
            // SQLite does not pair `<name>-wal.migrated` with `<name>.migrated`, so we cannot clean it under that name.
            let wal = original.with_suffix("-wal");
            let wals = Vec::from_iter(copies(&wal).filter(|copy| *copy != wal && view::size(copy) > 0));
            self.uncleaned.extend(wals.iter().map(|wal| (wal.clone(), Why::Unreadable)));
            for copy in copies(&original)
                .filter(|copy| (*copy != original || *copy == plugins) && seen.insert(copy.clone()))
            {
                // Without its WAL it would lose others' rows for good.
                let its_wal = wal.with_suffix(&copy.name()[original.name().len()..]);
                let is_split = wals.contains(&its_wal);
                self.split.extend(is_split.then(|| (copy.clone(), its_wal)));
                let why = match is_split {
                    true => Some(Why::Unreadable),
                    false => self
                        .read_copy(&copy, purpose, agent.clone())
                        .unwrap_or_else(|error| Some(error.why())),
                };
                self.uncleaned.extend(
                    why.into_iter().flat_map(|why| [(copy.with_suffix("-wal"), why), (copy.clone(), why)]),
                );
            }
        }
    }

    /// Says why, if it is not to be cleaned.
    fn read_copy(
        &mut self,
        place: &Place,
        purpose: Purpose,
        agent: Option<String>,
    ) -> view::Result<Option<Why>> {
        let Some(database) = schema::open_checked(place, purpose)? else { return Ok(None) };
        if place.name().contains(".corrupt-") && !database.is_sound() {
            return Ok(Some(Why::Unreadable));
        }
        // It may be all that is left of a conversation that nobody deleted, which a sweep would take for an orphan.
        if database.has(NODES) && matches!(self.asked, Asked::Sweep(_)) {
            return Ok(Some(Why::Unproven));
        }
        let dialect = self.dialect(agent.as_deref());
        let mut runs = runs::in_database(&database, &dialect)?;
        evidence::from_database(self, &database, &dialect)?;
        database.rows(WINDOWS, &["session_key", "session_id", "updated_at?"], |row| {
            if let Some((key, id)) = row.text(0).zip(row.text(1)) {
                evidence::pair(self, dialect.key(&key), &id, Witness::Record, row.number(2));
            }
        })?;
        self.runs.append(&mut runs);
        self.inventory.databases.push(schema::describe_copy(&database, agent));
        Ok(None)
    }
}
