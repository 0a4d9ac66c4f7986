//! `sessdel demo`: the real deletion, on homes made for the purpose.

mod dsh;
mod files;
mod openclaw;

use std::io;
use std::path::Path;

use session_delete::FindRequest;

use self::files::SECRET;
use crate::args::{Consent, DemoArgs, HomeFlags, Reach};
use crate::deletion::Deletion;
use crate::failure::{Cause, Exit, Failure};
use crate::homes::HostRoot;
use crate::lookup;
use crate::ui::{Ui, count};

/// Each host, its folder and the conversation to delete from it.
const HOMES: [(&str, &str, &str); 2] =
    [("openclaw", ".openclaw", openclaw::TRIP), ("dsh", ".dsh", dsh::ALARM)];

pub fn run(ui: &Ui, args: &DemoArgs) -> Result<Exit, Failure> {
    if let Some(folder) = &args.build {
        files::create_new_folder(folder)
            .and_then(|()| build(folder))
            .map_err(|error| failed(folder, error))?;
        ui.say("Built a home of each host. Try:");
        for (_, name, _) in HOMES {
            ui.raw(&format!("  sessdel list --root \"{}\"", folder.join(name).display()));
        }
        return Ok(Exit::Done);
    }
    let scratch = tempfile::TempDir::with_prefix("sessdel-demo-");
    let scratch = scratch.map_err(|error| failed(&std::env::temp_dir(), error))?;
    let folder = scratch.path();
    build(folder).map_err(|error| failed(folder, error))?;

    let mut exit = Exit::Done;
    for (host, name, session) in HOMES {
        let flags = HomeFlags {
            host: Some(host.into()),
            root: Some(folder.join(name)),
            temp_dir: Some(folder.join("tmp")),
            ..HomeFlags::default()
        };
        exit = exit.max(show_deletion(ui, &lookup::homes(ui, &flags)?[0], session)?);
    }
    ui.say("Those were throwaway files. To see your own conversations, run `sessdel list`.");
    Ok(exit)
}

fn build(folder: &Path) -> io::Result<()> {
    let [(_, openclaw_folder, _), (_, dsh_folder, _)] = HOMES;
    files::create_new_folder(&folder.join("tmp"))?;
    openclaw::build(&folder.join(openclaw_folder))?;
    dsh::build(&folder.join(dsh_folder))
}

fn show_deletion(ui: &Ui, home: &HostRoot, session: &str) -> Result<Exit, Failure> {
    let root = Path::new(&home.root);
    let before = files::read_all(root).map_err(|error| failed(root, error))?;
    ui.step(&format!("The files of a small {} home", home.host));
    before.iter().for_each(|(path, bytes)| ui.file(path, Some(bytes.len()), ""));
    show_search(ui, home)?;

    ui.step(&format!("sessdel delete {session} --yes"));
    let deletion =
        Deletion::new(std::slice::from_ref(home), Consent { dry_run: false, yes: true }, Reach::default())?;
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
