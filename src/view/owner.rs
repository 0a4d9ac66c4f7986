//! Lock files that name the process that owns them.

use crate::formats::json::Container;
use crate::sys::process;

/// Clocks are adjusted, so a process has to be this much younger than its lock to be another one.
const CLOCK_SLACK_MS: u64 = 10_000;

#[derive(Debug)]
pub(crate) struct LockOwner {
    pub pid: u32,
    pub locked_at: Option<u64>,
    start_ticks: Option<u64>,
}

impl LockOwner {
    /// From `{pid, createdAt, starttime}`, or a bare pid.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let lock = Container::head(bytes);
        let pid = lock.number("pid").or_else(|| str::from_utf8(bytes).ok()?.trim().parse().ok())?;
        let written = || humantime::parse_rfc3339(&lock.text("createdAt")?).ok().map(crate::sys::epoch_ms);
        Some(Self {
            pid: pid.try_into().ok()?,
            locked_at: lock.number("createdAt").or_else(written),
            start_ticks: lock.number("starttime").or(lock.number("startTime")),
        })
    }

    /// False only if the process is gone, or its pid now belongs to a younger one.
    pub(crate) fn may_be_alive(&self) -> bool {
        if !process::exists(self.pid) {
            return false;
        }
        if let (Some(then), Some(now)) = (self.start_ticks, process::start_ticks(self.pid)) {
            return then == now;
        }
        let times = self.locked_at.zip(process::started_at_ms(self.pid));
        times.is_none_or(|(locked, started)| started <= locked.saturating_add(CLOCK_SLACK_MS))
    }
}
