//! Leaves a running host its turns at a write lock that we take again and again.

use std::time::{Duration, Instant};

/// A writer that waits tries again every 100 ms, so it could miss a shorter pause.
const PAUSE: Duration = Duration::from_millis(110);

pub(super) struct Pace {
    host_running: bool,
    /// Since the last pause.
    held: Duration,
}

impl Pace {
    pub(super) fn new(host_running: bool) -> Self {
        Self { host_running, held: Duration::ZERO }
    }

    /// Call it with no lock held. It pauses if a writer may have been waiting for long.
    pub(super) fn give_way(&mut self) {
        if self.host_running && self.held >= PAUSE {
            std::thread::sleep(PAUSE);
            self.held = Duration::ZERO;
        }
    }

    pub(super) fn count(&mut self, held: Duration) {
        self.held += held;
    }

    /// Runs `work`, which takes a lock and lets it go.
    pub(super) fn turn<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.give_way();
        let started = Instant::now();
        let done = work();
        self.count(started.elapsed());
        done
    }
}
