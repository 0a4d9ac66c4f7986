//! A home that has been read, and what shared code can ask of it beyond its inventory.

use super::address::Address;
use super::attachment::Attachments;
use super::contents::Contents;
use super::data::Name;
use super::going::Going;
use super::history::{HistoryLine, InMemory};
use super::ledger::Ledger;
use super::talk::{Sources, Talk};
use crate::path::Place;
use crate::plan::{Guard, Intent, JobId, Plan};
use crate::view::{self, OpenFolders};
use crate::wire::{DeleteRequest, HostCall, SweepRequest, What, Why};

/// What a home is read for. A host can leave out what the operation does not need.
#[derive(Clone, Copy)]
pub(crate) enum Asked<'a> {
    List,
    Find,
    Redact,
    Delete(&'a DeleteRequest),
    Sweep(&'a SweepRequest),
}

impl<'a> Asked<'a> {
    pub(crate) fn request(self) -> Option<&'a DeleteRequest> {
        if let Self::Delete(request) = self { Some(request) } else { None }
    }

    pub(crate) fn is_change(self) -> bool {
        matches!(self, Self::Delete(_) | Self::Sweep(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speaker {
    User,
    /// The model or a tool.
    Agent,
}

/// A survivor that has a copy of what a job deletes.
pub(crate) struct Holder {
    pub job: JobId,
    pub why: Why,
    pub session: Name,
}

/// Where the host may keep text, beside the root and the inventory's own places.
#[derive(Default)]
pub(crate) struct TextPlaces {
    pub tops: Vec<Place>,
    /// Programs, the user's own files, and stores that the caller edits. A top inside one of these still counts.
    pub skipped: Vec<Place>,
    /// Plugins and the like. A delete searches what is not code there, and `find` nothing.
    pub installed: Vec<Place>,
    /// Files that rules clean, and whose rest only repeats the survivors' own records.
    pub repeats: Vec<Place>,
    /// Settings and counters that have ids and no text. Only a conversation's words count there.
    pub ids_only: Vec<Place>,
    /// Logs and the like. What names a conversation there is listed for this reason.
    pub left_alone: Vec<(Place, Why)>,
}

/// Gives a row's text in a column.
pub(crate) type Cells<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The methods with a default are for what only some hosts have.
pub(crate) trait Home: Ledger {
    /// The conversation that a request means, or why that is no name of this host's.
    fn parse(&self, text: &str) -> Result<Name, String>;

    /// In ms since 1970, by the host's own records.
    fn used_at(&self, name: &str, folders: &mut OpenFolders) -> u64;

    /// Its title. Without one, its first prompt stands in.
    fn label(&self, name: &str, folders: &mut OpenFolders) -> Option<String>;

    fn address(&self, _name: &str) -> Address {
        Address::default()
    }

    /// The sizes of files that are no parts, and that `refine` would remove with each conversation.
    fn sizes_elsewhere(&self) -> Vec<(Name, u64)> {
        Vec::new()
    }

    /// Those with no conversation too.
    fn agents(&self) -> Vec<String> {
        Vec::new()
    }

    /// Who speaks in an event, of which this may be only the start.
    fn speaker(&self, event: &[u8]) -> Option<Speaker>;

    /// What the user typed or the model replied in an event, without the host's envelope. Nothing of a tool's
    /// output, or of a prompt that the host wrote. The event may be cut short.
    fn words(&self, event: &[u8]) -> Option<String>;

    /// What the user typed, where the host has that outside the conversation's logs, or not an event to a line.
    fn prompts_elsewhere(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Tells `talk` all that was said in it, whole, and the tokens that were spent.
    fn replay(&self, sources: &Sources, talk: &mut Talk);

    /// For `usage`: what the places in its roots are that are no conversation's part.
    fn shared_places(&self) -> &'static [(&'static str, What)];

    fn text_places(&self) -> TextPlaces;

    fn contents(&self) -> Contents;

    /// The locks that its writer holds. One that is held means `active`, and a delete takes them all.
    fn guards(&self, _name: &str) -> Vec<Guard> {
        Vec::new()
    }

    /// Any other sign that a turn of it is running.
    fn sign_of_turn(&self, _name: &str) -> Option<String> {
        None
    }

    /// What the user can do about such a sign, as an order.
    fn way_to_close(&self, _name: &str) -> String {
        "Stop or close it".into()
    }

    /// The sub-agents that its own records name. They count only where the child cannot tell.
    fn recorded_children(&self, _name: &str) -> Vec<Name> {
        Vec::new()
    }

    /// It lists in `plan` the folders that it cannot read.
    fn attachments(&self, _: &Going, _: &mut Plan) -> view::Result<Attachments> {
        Ok(Attachments::default())
    }

    /// Every line of its histories that has no mark. `typed_in` has at least the conversations that go.
    fn history(&self, _: &Going) -> view::Result<Vec<HistoryLine>> {
        Ok(Vec::new())
    }

    /// Adds a survivor to each line that one has typed too, where that costs too much to ask of every line.
    fn add_survivors(&self, _: &Going, _: &mut [HistoryLine]) -> view::Result<()> {
        Ok(())
    }

    fn in_memory(&self, _: &Going) -> InMemory {
        InMemory::default()
    }

    /// Plans what the inventory cannot say. These steps run before the inventory's stores are cleaned.
    fn refine(&self, _: &Going, _: &mut Plan) -> view::Result<()> {
        Ok(())
    }

    /// Adds warnings and guards that depend on all steps.
    fn conclude(&self, _: &Going, _: &mut Plan) {}

    /// Those that `parent` and `source` do not lead to.
    fn other_holders(&self, _: &Going, _: &mut Plan) -> Vec<Holder> {
        Vec::new()
    }

    /// The places outside the inventory that repeat these conversations, which are numbered as if they went.
    fn other_copies(&self, _holders: &Going) -> view::Result<Vec<(JobId, Place)>> {
        Ok(Vec::new())
    }

    /// For `find`: whose a file is that is no part. A shared one is theirs for whose piece `is_match` holds.
    fn guess_owners(&self, _file: &Place, _is_match: &dyn Fn(&str) -> bool) -> Vec<Name> {
        Vec::new()
    }

    /// The same for a row of a table that the inventory does not describe.
    fn guess_owner_of_row(&self, _agent: Option<&str>, _: Cells) -> Option<Name> {
        None
    }

    /// For `viaHost`: the calls that make the running host drop it.
    fn calls(&self, _name: &str) -> Vec<HostCall> {
        Vec::new()
    }

    /// Whether the user wrote to it while those calls were made. `None` leaves that to `ifIdleSince`.
    fn was_used_during_calls(&self, _name: &str, _saved: &Intent) -> Option<bool> {
        None
    }
}
