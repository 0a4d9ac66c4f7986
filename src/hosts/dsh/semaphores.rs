//! On Windows a session's write lock is a semaphore, named for the path at which its lock file would be.

use std::collections::BTreeSet;

use super::Dsh;
use crate::formats::sha256_hex;
use crate::hosts::Host;
use crate::path::{Place, is_same_folder};
use crate::sys;

/// DSH hashes the path as it was told it, which may be through a junction or a short name. So there is one name
/// for each spelling that we know: the request's, the real one, and that of DSH's own default.
pub(super) fn of(lock_file: &Place) -> Vec<String> {
    if !cfg!(windows) {
        return Vec::new();
    }
    let base = lock_file.base();
    let default = Dsh.default_root().filter(|default| is_same_folder(default, base));
    let spellings = [Some(base.to_owned()), base.canonicalize().ok(), default].into_iter().flatten();
    let names = spellings.map(|base| {
        let path = sys::usual_spelling(&base).join(lock_file.below()).to_string_lossy().to_lowercase();
        // The real path of a share is verbatim.
        let path = path.replace(r"\\?\unc\", r"\\");
        format!(r"Local\dsh-session-lock-{}", sha256_hex(path))
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}
