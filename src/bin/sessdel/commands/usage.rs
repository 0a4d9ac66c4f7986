//! `sessdel usage`: where the space is, and which command would free it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;
use session_delete::{Failed, SweepRequest, UsagePart, UsageRequest, What, Why};

use crate::args::{HomeFlags, Output};
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::{HostRoot, Tagged};
use crate::lookup;
use crate::ui::bars::{Bar, kind_of_place};
use crate::ui::{Ui, count, size};

/// Agents or projects. The rest share a bar.
const MOST_OWNERS: usize = 8;

#[derive(Args)]
#[command(mut_arg("verbose", |it| it.help("Show every agent and project")))]
#[command(mut_arg("quiet", |it| it.hide(true)))]
pub struct UsageArgs {
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Serialize)]
struct Usage<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    bytes: u64,
    parts: Vec<Tagged<'a, &'a Part>>,
    owners: Vec<Tagged<'a, &'a Owner>>,
    unreadable: Vec<Tagged<'a, &'a Failed>>,
}

struct Measured<'a> {
    home: &'a HostRoot,
    bytes: u64,
    parts: Vec<Part>,
    owners: Vec<Owner>,
    unreadable: Vec<Failed>,
}

#[derive(Serialize)]
struct Part {
    #[serde(flatten)]
    measured: UsagePart,
    /// What `sweep` would free of it, and what `--orphans` would add.
    swept: u64,
    orphans: u64,
}

#[derive(Serialize)]
struct Owner {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    bytes: u64,
    sessions: usize,
}

pub fn run(ui: &Ui, args: &UsageArgs) -> Result<Exit, Failure> {
    let homes = lookup::all_homes(ui, &args.home)?;
    let (mut all, mut failures) = (Vec::new(), Vec::new());
    for home in &homes {
        match Measured::read(ui, home) {
            Ok(measured) => all.push(measured),
            Err(failure) => ui.error(failures.push_mut(failure)),
        }
    }
    all.sort_by_key(|one| Reverse(one.bytes));
    if all.len() > 1 {
        ui.bars(["HOST", ""], &Vec::from_iter(all.iter().map(|one| Bar::new(&one.home.host, one.bytes, []))));
    }
    all.iter().for_each(|one| one.show(ui, args));
    let bytes = all.iter().map(|one| one.bytes).sum();
    let listed = all.iter().flat_map(|one| &one.parts).map(|part| part.measured.listed).sum();
    ui.say(&format!("{} on disk, of which {} is the conversations' own.", size(bytes), size(listed)));

    let unreadable = Vec::from_iter(all.iter().flat_map(|one| one.home.tag(&one.unreadable)));
    ui.unreadable(unreadable.iter().map(|it| it.item));
    failures.extend(lookup::unread(unreadable.len()));
    let usage = Usage {
        verdict: Failure::worst(&failures).into(),
        bytes,
        parts: all.iter().flat_map(|one| one.home.tag(&one.parts)).collect(),
        owners: all.iter().flat_map(|one| one.home.tag(&one.owners)).collect(),
        unreadable,
    };
    ui.json(&usage);
    Ok(usage.verdict.exit())
}

impl<'a> Measured<'a> {
    fn read(ui: &Ui, home: &'a HostRoot) -> Result<Self, Failure> {
        let (request, waiting) =
            (UsageRequest::new(home.location.clone()), format!("Measuring {}", home.host));
        let reply = ui.waiting(&waiting, || session_delete::usage(&request));
        Failure::of(&reply.status).map_or(Ok(()), Err)?;
        let (swept, has_orphans) = ui.waiting(&waiting, || sweepable(home, false));
        let orphans =
            if has_orphans { ui.waiting(&waiting, || sweepable(home, true).0) } else { BTreeMap::new() };
        let part = |measured: UsagePart| {
            let of = |freed: &BTreeMap<What, u64>| {
                freed.get(&measured.what).map_or(0, |&it| it.min(measured.bytes))
            };
            Part { swept: of(&swept), orphans: of(&orphans).saturating_sub(of(&swept)), measured }
        };
        let parts = reply.parts.into_iter().map(part).collect();
        Ok(Self { home, bytes: reply.bytes, parts, owners: owners(ui, home), unreadable: reply.unreadable })
    }

    fn show(&self, ui: &Ui, args: &UsageArgs) {
        ui.heading(self.home);
        let bar =
            |part: &Part| Bar::new(kind_of_place(part.measured.what), part.measured.bytes, self.notes(part));
        let parts = self.parts.iter().filter(|part| part.measured.bytes > 0);
        ui.bars(["PLACE", "FREED BY"], &Vec::from_iter(parts.map(bar)));
        self.show_owners(ui, if args.output.verbose { usize::MAX } else { MOST_OWNERS });

        let flags = home_flags(self.home, &args.home);
        let mut commands = Vec::new();
        for (at, command) in COMMANDS.iter().enumerate() {
            let bytes: u64 = self.parts.iter().map(|part| part.freed()[at]).sum();
            commands.extend((bytes > 0).then(|| format!("{:>8}  sessdel {command} {flags}", size(bytes))));
        }
        if !commands.is_empty() {
            ui.say("To free it (each shows what would go, and asks):");
            commands.iter().for_each(|command| ui.path(command));
            ui.blank();
        }
    }

    /// The commands that would free it or, for what none would, where it lies.
    fn notes(&self, part: &Part) -> Vec<String> {
        let (UsagePart { what, bytes, largest, .. }, freed) = (&part.measured, part.freed());
        let named = COMMANDS.iter().zip(freed).filter(|&(_, freed)| freed > 0);
        let share = |freed: u64| if freed == *bytes { String::new() } else { format!(" ({})", size(freed)) };
        let mut notes = Vec::from_iter(named.map(|(command, freed)| format!("{command}{}", share(freed))));
        match what {
            _ if freed.iter().sum::<u64>() >= *bytes => {}
            What::Attachment if self.home.host == "dsh" => notes.push("delete --unshared-attachments".into()),
            What::Attachment | What::History | What::Index => {
                notes.push("delete, as conversations go".into())
            }
            What::Other => {
                notes.push("none: the host's or your own".into());
                notes.extend(
                    largest
                        .iter()
                        .map(|it| format!("  {}  {}", size(it.bytes), self.home.relative(&it.path))),
                );
            }
            _ => {
                notes.push(format!("{}: the host's own", if notes.is_empty() { "none" } else { "the rest" }))
            }
        }
        notes
    }

    fn show_owners(&self, ui: &Ui, most: usize) {
        let name = |owner: &Owner| owner.agent.clone().or(owner.project.clone());
        if self.owners.iter().all(|owner| name(owner).is_none()) {
            return;
        }
        let bar = |name: String, owners: &[Owner]| {
            let sessions = owners.iter().map(|it| it.sessions).sum();
            Bar::new(name, owners.iter().map(|it| it.bytes).sum(), [count(sessions, "conversation")])
        };
        let (shown, rest) = self.owners.split_at(most.min(self.owners.len()));
        let mut bars =
            Vec::from_iter(shown.chunks(1).map(|one| bar(name(&one[0]).unwrap_or("(none)".into()), one)));
        bars.extend((!rest.is_empty()).then(|| bar(format!("({} more)", rest.len()), rest)));
        ui.bars(
            [if self.owners.iter().any(|it| it.agent.is_some()) { "AGENT" } else { "PROJECT" }, ""],
            &bars,
        );
    }
}

/// In the order of [`Part::freed`].
const COMMANDS: [&str; 3] = ["delete", "sweep", "sweep --orphans"];

impl Part {
    fn freed(&self) -> [u64; 3] {
        [self.measured.listed, self.swept, self.orphans]
    }
}

/// By a dry run, which also says whether something has no known owner.
fn sweepable(home: &HostRoot, orphans: bool) -> (BTreeMap<What, u64>, bool) {
    let mut request = SweepRequest::new(home.location.clone());
    (request.dry_run, request.orphans) = (true, orphans);
    let changes = session_delete::sweep(&request).changes;
    let rows = changes.bytes.saturating_sub(changes.removed.iter().map(|it| it.bytes).sum());
    let mut freed = BTreeMap::from([(What::Database, rows)]);
    changes.removed.iter().for_each(|it| *freed.entry(it.what).or_default() += it.bytes);
    (freed, changes.kept.iter().any(|kept| kept.why == Why::Unproven))
}

/// The largest first.
fn owners(ui: &Ui, home: &HostRoot) -> Vec<Owner> {
    let mut totals = BTreeMap::<_, (u64, usize)>::new();
    for session in lookup::list(ui, home, |_| ()).sessions {
        let total = totals.entry((session.agent, session.project)).or_default();
        *total = (total.0 + session.bytes, total.1 + 1);
    }
    let owner = |((agent, project), (bytes, sessions))| Owner { agent, project, bytes, sessions };
    let mut owners = Vec::from_iter(totals.into_iter().map(owner));
    owners.sort_by_key(|owner| Reverse(owner.bytes));
    owners
}

/// Those that lead a command to this very home. Without `--root`, it would reach the user's own.
fn home_flags(home: &HostRoot, given: &HomeFlags) -> String {
    let paths = [
        ("root", given.root.as_slice()),
        ("temp-dir", given.temp_dir.as_slice()),
        ("extra-root", &given.extra_roots),
    ];
    let paths = paths
        .into_iter()
        .flat_map(|(flag, paths)| paths.iter().map(move |it| (flag, it.display().to_string())));
    let flags =
        [("host", home.host.clone())].into_iter().chain(given.profile.clone().map(|it| ("profile", it)));
    Vec::from_iter(flags.chain(paths).map(|(flag, value)| format!("--{flag} {}", quoted(&value)))).join(" ")
}

fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
