//! The homes in which the copies that back ends keep are deleted too: those that the user named or confirmed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use session_delete::{Kept, Why};

use crate::args::{BackendFlags, HomeFlags};
use crate::failure::Failure;
use crate::homes::HostRoot;
use crate::lookup;
use crate::ui::Ui;
use crate::ui::table::Row;

#[derive(Clone, Default)]
pub struct Backends {
    /// A request's `backendRoots`.
    pub roots: BTreeMap<String, PathBuf>,
    /// Whether the conversations' home came by `--root`, and so may be a copy.
    has_named_home: bool,
    temp_dir: Option<PathBuf>,
}

/// The copies that one host has in its own home here.
pub struct Offer {
    home: HostRoot,
    copies: Vec<session_delete::SessionInfo>,
}

impl Backends {
    pub fn new(flags: &BackendFlags, home: &HomeFlags) -> Result<Self, Failure> {
        if flags.backends && home.root.is_some() {
            return Err(Failure::usage(
                "A home that --root names may be a copy, so --backends does not lead from it to your own homes. \
                 Name each with --backend-root HOST=DIR.",
            ));
        }
        let mut roots = BTreeMap::new();
        for (host, root) in &flags.backend_roots {
            if roots.insert(host.clone(), root.clone()).is_some_and(|other| other != *root) {
                return Err(Failure::usage(format!(
                    "--backend-root names two homes of {host}. It takes one."
                )));
            }
        }
        if flags.backends {
            for own in lookup::own_homes(None, &home.temp_dir) {
                roots.entry(own.host).or_insert(own.root.into());
            }
        }
        Ok(Self { roots, has_named_home: home.root.is_some(), temp_dir: home.temp_dir.clone() })
    }

    /// The copies among `kept` that their host's own home has, unless a home of that host is named already.
    pub fn offers<'k>(&self, ui: &Ui, kept: impl IntoIterator<Item = &'k Kept>) -> Vec<Offer> {
        let mut ids = BTreeMap::<&String, BTreeSet<&String>>::new();
        for (host, id) in
            kept.into_iter().filter_map(copy).filter(|(host, _)| !self.roots.contains_key(*host))
        {
            ids.entry(host).or_default().insert(id);
        }
        let mut offers = Vec::new();
        for (host, ids) in ids {
            for home in lookup::own_homes(Some(host), &self.temp_dir) {
                let mut copies = lookup::list(ui, &home, |_| ()).sessions;
                copies.retain(|info| ids.contains(&info.session));
                offers.extend((!copies.is_empty()).then_some(Offer { home, copies }));
            }
        }
        offers
    }

    /// Asks about each, and adds the homes that the user confirms. False if that is none.
    pub fn ask(&mut self, ui: &Ui, offers: Vec<Offer>) -> Result<bool, Failure> {
        let named = self.roots.len();
        for Offer { home, copies } in offers {
            let (what, them) = match copies.len() {
                1 => ("this copy".into(), "it"),
                many => (format!("these {many} copies"), "them"),
            };
            ui.say(&format!(
                "{} ran turns, and keeps {what}. You may have used {them} there too.",
                home.host
            ));
            ui.heading(&home);
            ui.conversations(&Vec::from_iter(copies.iter().map(|info| Row::new(&info.session, Some(info)))));
            if self.has_named_home {
                ui.caution(&format!(
                    "That is your live home. If --root names a copy of a home, the original may still use {them}."
                ));
            }
            if ui.agrees(&format!("Delete {what} in {} too?", home.host))? {
                self.roots.insert(home.host, home.root.into());
            }
            ui.blank();
        }
        Ok(self.roots.len() > named)
    }
}

/// The host that keeps a back end's copy, and its id there.
pub fn copy(kept: &Kept) -> Option<(&String, &String)> {
    kept.host.as_ref().zip(kept.session.as_ref()).filter(|_| kept.why == Why::Backend)
}
