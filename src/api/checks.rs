//! Checks a request's values, and finds the host and the folders that it means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::hosts::{self, Host};
use crate::limits::{MAX_BATCH, MAX_DEPTH, MAX_TEXT_BYTES};
use crate::path::{Place, Roots};
use crate::sys;
use crate::view::{self, FileKind};
use crate::wire::{DeleteRequest, HostStore, ListRequest, Location, Reason, Refusal, SweepRequest, invalid};

pub(super) fn check_delete(request: &DeleteRequest) -> Result<(), Refusal> {
    require(request.sessions.len() <= MAX_BATCH, format!("`sessions` has more than {MAX_BATCH} items"))?;
    let fits = request.sessions.iter().all(|session| session.len() <= MAX_TEXT_BYTES);
    require(fits, format!("one of `sessions` is longer than {MAX_TEXT_BYTES} bytes"))?;
    check_backends(&request.backend_roots)?;
    check_stores(&request.stores)?;
    require(request.dry_run || !request.count_tokens, "`countTokens` is only for a dry run")?;
    require(request.dry_run || !request.assume_idle, "`assumeIdle` is only for a dry run")
}

pub(super) fn check_sweep(request: &SweepRequest) -> Result<(), Refusal> {
    check_backends(&request.backend_roots)?;
    check_stores(&request.stores)
}

fn check_stores(stores: &[HostStore]) -> Result<(), Refusal> {
    require(
        stores.iter().flat_map(|store| &store.path).all(|it| is_usable(it)),
        "`stores` needs absolute paths",
    )
}

fn check_backends(roots: &BTreeMap<String, PathBuf>) -> Result<(), Refusal> {
    let names = hosts::names();
    roots.iter().try_for_each(|(host, root)| {
        require(
            names.contains(host),
            format!("`backendRoots` has {host:?}, and takes {}", names.join(" or ")),
        )?;
        require(is_usable(root), "`backendRoots` needs absolute paths")
    })
}

pub(super) fn check_list(request: &ListRequest) -> Result<(), Refusal> {
    for (field, value) in [("channel", &request.channel), ("peer", &request.peer)] {
        require(value.as_ref().is_none_or(|it| !it.trim().is_empty()), format!("`{field}` is empty"))?;
    }
    require(request.project.as_deref().is_none_or(is_usable), "`project` needs an absolute path")
}

pub(super) fn locate(location: &Location) -> Result<(&'static dyn Host, Roots), Refusal> {
    let host = host_named(&location.host)?;
    check_paths(&location.root, &location.temp_dir, &location.extra_roots)?;
    let default_root = host.default_root();
    let no_home = || Refusal::new(Reason::UnreadableStore, "There is no home directory. Name the root.");
    let root = location.root.as_ref().or(default_root.as_ref()).ok_or_else(no_home)?;
    if !root.is_dir() {
        let message =
            format!("There is no folder at {}. Name the host's state directory as the root.", root.display());
        return Err(Refusal::new(Reason::UnreadableStore, message));
    }
    let mut temp_dirs = location.temp_dir.clone().map_or_else(|| host.default_temp_dirs(), |dir| vec![dir]);
    temp_dirs.dedup();
    let spelled = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| sys::usual_spelling(path)));
    let mut roots =
        Roots::grant(&sys::usual_spelling(root), &spelled(&temp_dirs), &spelled(&location.extra_roots));
    roots.is_default_root =
        default_root.as_ref().is_some_and(|default| view::is_same_folder(&roots.root, default));
    host.folders_beside(&roots).iter().filter(|it| it.is_dir()).for_each(|it| grant(&mut roots, it));
    check_host(host, &roots)?;
    Ok((host, roots))
}

fn grant(roots: &mut Roots, folder: &Path) {
    if !roots.extra_roots.iter().any(|granted| view::is_same_folder(granted, folder)) {
        roots.extra_roots.push(roots.root.respelled(&sys::usual_spelling(folder)));
    }
}

/// Refuses a root that has files and no sign of this host. The host's own default may be a home that was never used.
fn check_host(host: &dyn Host, roots: &Roots) -> Result<(), Refusal> {
    let root = &roots.root;
    // What cannot be read is the host's to report.
    if host.recognises(root).unwrap_or(true) {
        return Ok(());
    }
    let owner = match hosts::ALL.iter().copied().find(|other| other.recognises(root).unwrap_or(false)) {
        Some(other) => other.name(),
        None if !roots.is_default_root && has_files(root, 0) => "another program",
        None => return Ok(()),
    };
    let message = format!(
        "{root} is a folder of {owner}, and no home of {}. Check the host and the root.",
        host.name()
    );
    Err(Refusal::new(Reason::WrongHost, message))
}

/// Hidden ones aside, such as our own or a file manager's.
fn has_files(folder: &Place, depth: usize) -> bool {
    let mut visible =
        view::list(folder).unwrap_or_default().into_iter().filter(|entry| !entry.text().starts_with('.'));
    visible.any(|entry| match entry.kind {
        FileKind::Folder => depth < MAX_DEPTH && has_files(&folder.listed(&entry.name), depth + 1),
        _ => true,
    })
}

pub(super) fn host_named(name: &str) -> Result<&'static dyn Host, Refusal> {
    let names = hosts::names().join(" or ");
    let host = hosts::ALL.iter().copied().find(|host| host.name() == name);
    host.ok_or_else(|| invalid(format!("`host` is {name:?}, and has to be {names}")))
}

pub(super) fn check_paths(
    root: &Option<PathBuf>,
    temp_dir: &Option<PathBuf>,
    extra_roots: &[PathBuf],
) -> Result<(), Refusal> {
    let fields = [("root", root.as_slice()), ("tempDir", temp_dir.as_slice()), ("extraRoots", extra_roots)];
    for (field, paths) in fields {
        require(paths.iter().all(|path| is_usable(path)), format!("`{field}` needs an absolute path"))?;
    }
    Ok(())
}

fn is_usable(path: &Path) -> bool {
    path.is_absolute() && !path.as_os_str().as_encoded_bytes().contains(&0)
}

pub(super) fn require(holds: bool, cause: impl std::fmt::Display) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(invalid(cause)) }
}
