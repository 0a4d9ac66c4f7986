//! `sessdel demo`: the real deletion, on homes made for the purpose.

mod claude_code;
mod codex;
mod dsh;
mod files;
mod gemini_cli;
mod openclaw;
mod opencode;

use std::io;
use std::path::Path;

use session_delete::FindRequest;

use self::files::SECRET;
use crate::args::{Consent, DemoArgs, HomeFlags, Reach};
use crate::backends::Backends;
use crate::deletion::Deletion;
use crate::failure::{Cause, Exit, Failure};
use crate::homes::HostRoot;
use crate::lookup;
use crate::ui::{Ui, count};

type Build = fn(&Path) -> io::Result<()>;

/// Each host, its folder, what builds that, and the conversation to delete from it.
const HOMES: &[(&str, &str, Build, &str)] = &[
    ("openclaw", ".openclaw", openclaw::build, openclaw::TRIP),
    ("dsh", ".dsh", dsh::build, dsh::ALARM),
    ("codex", ".codex", codex::build, codex::KEYPAD),
    ("claude-code", ".claude", claude_code::build, claude_code::GUIDE),
    ("opencode", ".local/share/opencode", opencode::build, opencode::LOCKER),
    ("gemini-cli", ".gemini", gemini_cli::build, gemini_cli::LETTER),
];

pub fn run(ui: &Ui, args: &DemoArgs) -> Result<Exit, Failure> {
    if let Some(folder) = &args.build {
        files::create_new_folder(folder)
            .and_then(|()| build(folder))
            .map_err(|error| failed(folder, error))?;
        ui.say("Built a home of each host. Try:");
        for (_, name, ..) in HOMES {
            ui.raw(&format!("  sessdel list --root \"{}\"", folder.join(name).display()));
        }
        return Ok(Exit::Done);
    }
    let scratch = tempfile::TempDir::with_prefix("sessdel-demo-");
    let scratch = scratch.map_err(|error| failed(&std::env::temp_dir(), error))?;
    let folder = scratch.path();
    build(folder).map_err(|error| failed(folder, error))?;

    let mut exit = Exit::Done;
    for &(host, name, _, session) in HOMES {
        let flags = HomeFlags {
            host: vec![host.into()],
            root: Some(folder.join(name)),
            temp_dir: Some(folder.join("tmp")),
            ..HomeFlags::default()
        };
        exit = exit.max(show_deletion(ui, &lookup::homes(ui, &flags, true)?[0], session)?);
    }
    ui.say("Those were throwaway files. To see your own conversations, run `sessdel list`.");
    Ok(exit)
}

fn build(folder: &Path) -> io::Result<()> {
    files::create_new_folder(&folder.join("tmp"))?;
    HOMES.iter().try_for_each(|(_, name, build, _)| build(&folder.join(name)))
}

fn show_deletion(ui: &Ui, home: &HostRoot, session: &str) -> Result<Exit, Failure> {
    let root = Path::new(&home.root);
    let before = files::read_all(root).map_err(|error| failed(root, error))?;
    ui.step(&format!("The files of a small {} home", home.host));
    before.iter().for_each(|(path, bytes)| ui.file(path, Some(bytes.len()), ""));
    show_search(ui, home)?;

    ui.step(&format!("sessdel delete {session} --yes"));
    let consent = Consent { dry_run: false, yes: true };
    let deletion = Deletion::new(std::slice::from_ref(home), consent, Reach::default(), Backends::default())?;
    let summary = deletion.run(ui, &lookup::describe(ui, home, vec![session.into()]), Vec::new());
    ui.blank();

    let after = files::read_all(root).map_err(|error| failed(root, error))?;
    ui.step("The files afterwards");
    for (path, bytes) in &after {
        ui.file(path, Some(bytes.len()), if before.get(path) == Some(bytes) { "same" } else { "edited" });
    }
    before.keys().filter(|path| !after.contains_key(*path)).for_each(|path| ui.file(path, None, "gone"));
    show_search(ui, home)?;
    Ok(summary.verdict().exit())
}

fn show_search(ui: &Ui, home: &HostRoot) -> Result<(), Failure> {
    let reply = session_delete::find(&FindRequest::new(home.location.clone(), SECRET.into()));
    if let Some(failure) = Failure::of(&reply.status) {
        return Err(failure);
    }
    ui.say(&format!("\"{SECRET}\" is in {}.", count(reply.matches.len(), "place")));
    ui.blank();
    Ok(())
}

fn failed(folder: &Path, error: io::Error) -> Failure {
    Failure::new(Cause::Io, format!("Could not make the demo in {}: {error}.", folder.display()))
}
