//! Our own lock on a root.

use crate::limits::TURN_WAIT;
use crate::path::Place;
use crate::sys::{self, Turn};
use crate::view::At;
use crate::wire::{Reason, Refusal};

/// While it is held, no other thread or process of ours changes this root.
pub(super) struct RootLock {
    _processes: sys::Lock,
    _threads: Turn,
}

impl RootLock {
    pub(super) fn take(root: &Place) -> Result<Self, Refusal> {
        let path = dunce::canonicalize(root.base()).at(root)?;
        let busy = || {
            Refusal::new(Reason::Busy, format!("Another delete is still at work in {root}. Try again later."))
        };
        let turn = Turn::take(&path, TURN_WAIT).ok_or_else(busy)?;
        let lock = sys::poll(TURN_WAIT, || sys::Lock::on_root(&path)).at(root)?.ok_or_else(busy)?;
        Ok(Self { _processes: lock, _threads: turn })
    }
}
