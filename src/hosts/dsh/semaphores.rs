//! On Windows a session's write lock is a semaphore, named for the path at which its lock file would be.

use super::root;
use crate::hosts::kit::*;

/// DSH hashes the path as it was told it, which may be through a junction or a short name. So there is one name
/// for each spelling that we know: the request's, the real one, and that of DSH's own default.
pub(super) fn of(lock_file: &Place) -> Vec<String> {
    if !cfg!(windows) {
        return Vec::new();
    }
    let base = lock_file.top();
    let default = root::default().filter(|default| view::is_same_folder(&base, default));
    let spellings = [Some(base.path()), view::real_path(&base), default].into_iter().flatten();
    let names = spellings.map(|base| {
        let path = usual_spelling(&base).join(lock_file.below()).to_string_lossy().to_lowercase();
        // The real path of a share is verbatim.
        let path = path.replace(r"\\?\unc\", r"\\");
        format!(r"Local\dsh-session-lock-{}", sha256_hex(path))
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}
