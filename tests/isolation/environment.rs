//! Points the variables of `variables.json` at throwaway folders.

// Which parts are used depends on the suite.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::ffi::{OsString, c_int};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

/// Paths are relative to a user's home.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variables {
    user: BTreeMap<String, String>,
    temp: Vec<String>,
    hosts: BTreeMap<String, String>,
    cleared_prefixes: Vec<String>,
}

type Settings = Vec<(&'static str, PathBuf)>;

static VARIABLES: LazyLock<Variables> =
    LazyLock::new(|| serde_json::from_str(include_str!("variables.json")).unwrap());
static THROWAWAY: OnceLock<PathBuf> = OnceLock::new();

fn under(home: &Path, paths: &'static BTreeMap<String, String>) -> Settings {
    let join =
        |path: &str| path.split_terminator('/').fold(home.to_owned(), |folder, name| folder.join(name));
    paths.iter().map(|(name, path)| (name.as_str(), join(path))).collect()
}

/// What the system sets for a user with this home, whose temp folder is `tmp` in it.
pub fn of_user(home: &Path) -> Settings {
    let temp = VARIABLES.temp.iter().map(|name| (name.as_str(), home.join("tmp")));
    under(home, &VARIABLES.user).into_iter().chain(temp).collect()
}

/// [`of_user`], and each host's variables at their usual places.
pub fn of_user_and_hosts(home: &Path) -> Settings {
    [of_user(home), under(home, &VARIABLES.hosts)].concat()
}

/// The variables of this process that belong to a host, listed by name or not.
pub fn host_variables() -> Vec<OsString> {
    let is_of_a_host = |name: &OsString| {
        let name = name.to_string_lossy().to_uppercase();
        VARIABLES.cleared_prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    env::vars_os().map(|(name, _)| name).filter(is_of_a_host).collect()
}

/// Gives this process a throwaway home, which goes when it exits.
///
/// # Safety
///
/// No other thread may be running.
#[allow(unsafe_code)]
pub unsafe fn enter_throwaway_home() {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> c_int;
    }
    extern "C" fn remove() {
        _ = fs::remove_dir_all(throwaway_home());
    }

    // A short name, because the path of a socket has little room.
    let home = THROWAWAY.get_or_init(|| tempfile::TempDir::with_prefix("sd").unwrap().keep());
    atexit(remove);
    fs::create_dir(home.join("tmp")).unwrap();
    // SAFETY: this is the only thread.
    unsafe {
        host_variables().into_iter().for_each(|name| env::remove_var(name));
        of_user_and_hosts(home).into_iter().for_each(|(name, path)| env::set_var(name, path));
    }
}

pub fn throwaway_home() -> &'static Path {
    THROWAWAY.get().expect("the suite did not enter a throwaway home")
}

#[track_caller]
pub fn assert_isolated() {
    let home = throwaway_home();
    assert_eq!(env::home_dir().unwrap(), home);
    assert_eq!(env::temp_dir(), home.join("tmp"));
    let listed = of_user_and_hosts(home).into_iter().map(|(name, _)| name.into());
    for name in listed.chain(host_variables()) {
        let value = env::var_os(&name).unwrap_or_default();
        assert!(Path::new(&value).starts_with(home), "{name:?} leads out of the throwaway home");
    }
}
