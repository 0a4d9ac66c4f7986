//! Finds the conversation that a user means: by its name, a transcript's id, a unique prefix or a title.

mod catalogue;
mod locate;
mod slips;

use session_delete::Reason;

use self::catalogue::{Catalogue, Meaning};
pub use self::locate::to_delete;
use crate::failure::{Cause, Failure, Likely};
use crate::homes::{self, Conversation, HostRoot};
use crate::ui::Ui;

/// A longer list is no help.
const MOST_LIKELY: usize = 5;
/// How the names of only one host begin: that host, and its name for people.
const OWN_NAMES: [(&str, &str, &str); 3] = [
    ("agent:", "openclaw", "an OpenClaw"),
    ("ses_", "opencode", "an opencode"),
    ("session-", "dsh", "a DSH"),
];

/// For a command that only reads. A note says which one it took, unless `text` is its name.
pub fn one<'a>(ui: &Ui, homes: &'a [HostRoot], text: &str) -> Result<Conversation<'a>, Failure> {
    Ok(each(ui, homes, &[text.into()])?.remove(0))
}

/// The same for several. It fails unless each means one.
pub fn each<'a>(ui: &Ui, homes: &'a [HostRoot], texts: &[String]) -> Result<Vec<Conversation<'a>>, Failure> {
    let catalogue = Catalogue::read(ui, homes);
    let find = |text: &String| match (catalogue.meaning(text), &catalogue.unread) {
        (Meaning::One(one), _) => Ok(take(ui, text, one)),
        (Meaning::Unknown(_), Some(failure)) => Err(failure.clone()),
        (meaning, _) => Err(refusal(text, &meaning, homes, Reason::Unknown)),
    };
    texts.iter().map(find).collect()
}

fn take<'a>(ui: &Ui, text: &str, one: &Conversation<'a>) -> Conversation<'a> {
    if one.session != text {
        ui.note(&format!("{text:?} is taken to mean {}.", one.session));
    }
    one.clone()
}

/// Why `text` does not lead to a conversation. If it means one, that is because of `--yes`.
fn refusal(text: &str, meaning: &Meaning, homes: &[HostRoot], reason: Reason) -> Failure {
    let (mut reason, not_found) =
        (Cause::Library(reason), format!("{text} was not found in {}.", homes::or_list(homes)));
    let (message, likely) = match meaning {
        Meaning::One(one) => {
            let why = "With --yes, only a whole name, as `sessdel list` gives it, is deleted.";
            (format!("{text} is not a conversation's name. {why} Did you mean:"), std::slice::from_ref(one))
        }
        Meaning::Several(all) => {
            reason = Cause::Ambiguous;
            let is_same_name = all.iter().all(|one| one.session == all[0].session);
            let way = if is_same_name { "Choose one with --host" } else { "Give one's whole name" };
            let shown = if all.len() > MOST_LIKELY { ". The newest are" } else { "" };
            (format!("{text} could mean {} conversations. {way}{shown}:", all.len()), &all[..])
        }
        Meaning::Unknown(_) if let Some(hint) = of_another_host(text, homes) => {
            (format!("{not_found} {hint}"), &[][..])
        }
        Meaning::Unknown(near) if near.is_empty() => {
            (format!("{not_found} `sessdel list` shows the names."), &[][..])
        }
        Meaning::Unknown(near) => (format!("{not_found} Did you mean:"), &near[..]),
    };
    let describe = |one: &&Conversation| {
        Some(Likely { host: one.home.host.clone(), session: one.session.clone(), info: one.info.clone()? })
    };
    Failure { reason, message, likely: likely.iter().take(MOST_LIKELY).filter_map(describe).collect() }
}

fn of_another_host(text: &str, homes: &[HostRoot]) -> Option<String> {
    let (start, host, name) = OWN_NAMES.into_iter().find(|(start, ..)| text.starts_with(start))?;
    // The end of an OpenClaw key is often `session-<number>`, and DSH's ids have a whole UUID there.
    let is_its = host != "dsh" || text.len() == start.len() + 36;
    (is_its && homes.iter().all(|home| home.host != host))
        .then(|| format!("That is {name} name: use --host {host}."))
}
