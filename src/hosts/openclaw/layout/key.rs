//! Session keys: `agent:<agent>:<rest>`.

use std::fmt;

use crate::hosts::kit::*;

/// A key in the one spelling that the host reduces it to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub Name);

impl Key {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (prefix, rest) = text.trim().split_once(':')?;
        let (agent, rest) = rest.split_once(':')?;
        let is_key = prefix.eq_ignore_ascii_case("agent") && is_agent_id(agent) && !rest.is_empty();
        is_key.then(|| Self(format!("agent:{}:{}", agent.to_ascii_lowercase(), fold_case(rest)).into()))
    }

    /// A key as a record of `agent` has it, where the prefix may be missing.
    /// `global`, `unknown` and junk stay as they are: they own files, and no request can name them.
    pub(crate) fn stored(text: &str, agent: &str) -> Self {
        let is_bare = !matches!(text, "global" | "unknown") && !text.starts_with("agent:");
        let prefixed = || Self::parse(&format!("agent:{agent}:{text}")).filter(|_| is_bare);
        Self::parse(text).or_else(prefixed).unwrap_or_else(|| Self(text.into()))
    }

    /// A proof is kept under a key of its agent, so an id without one gets this.
    pub(crate) fn stand_in(agent: &str) -> Self {
        Self::stored("deleted:ownerless", agent)
    }

    pub(crate) fn is_addressable(&self) -> bool {
        is_agent_id(self.agent()) && !self.rest().is_empty()
    }

    pub(crate) fn agent(&self) -> &str {
        parts(self).0
    }

    pub(crate) fn rest(&self) -> &str {
        parts(self).1
    }

    /// The job's id, if this is a cron job's own key.
    pub(crate) fn cron_job(&self) -> Option<&str> {
        self.rest().strip_prefix("cron:").filter(|job| !job.contains(':'))
    }

    /// The job's key, if this is one run of it.
    pub(crate) fn job_of_run(&self) -> Option<Self> {
        Some(Self(self.0.split_once(":run:")?.0.into())).filter(|job| job.cron_job().is_some())
    }

    /// The conversation that a transcript recorded under this key belongs to: for a cron job, that run.
    pub(crate) fn for_transcript(self, id: &str) -> Self {
        let is_run = self.cron_job().is_some() && !id.is_empty();
        is_run.then(|| Self::parse(&format!("{self}:run:{id}"))).flatten().unwrap_or(self)
    }

    /// Whether it goes with the conversation that spawned it. Any other is a chat that the user can go on with.
    pub(crate) fn is_helper(&self) -> bool {
        self.is_subagent() || self.rest().starts_with("acp:")
    }

    pub(crate) fn is_subagent(&self) -> bool {
        self.rest().starts_with("subagent:")
    }
}

/// The agent and the rest. Both are empty for junk.
pub(crate) fn parts(key: &str) -> (&str, &str) {
    key.strip_prefix("agent:").and_then(|rest| rest.split_once(':')).unwrap_or_default()
}

impl std::ops::Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

pub(crate) fn is_agent_id(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

/// Lower case, but for a Signal group's id and a Matrix room's, in which case tells two apart.
fn fold_case(rest: &str) -> String {
    let (mut folded, mut verbatim) = (Vec::<String>::new(), 0);
    for part in rest.split(':') {
        if verbatim > 0 {
            verbatim -= 1;
            folded.push(if part.eq_ignore_ascii_case("thread") { "thread" } else { part }.into());
            continue;
        }
        let part = part.to_lowercase();
        let follows = |channel: &str| folded.iter().rev().take(2).any(|earlier| earlier == channel);
        verbatim = match part.as_str() {
            "group" | "channel" | "room" if follows("matrix") => usize::MAX,
            "group" if follows("signal") => 1,
            _ => 0,
        };
        folded.push(part);
    }
    folded.join(":")
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn folds_case_except_in_signal_and_matrix_ids() {
        let folded = |text| Key::parse(text).unwrap().to_string();
        assert_eq!(folded("Agent:Main:Slack:Channel:C1"), "agent:main:slack:channel:c1");
        assert_eq!(folded("agent:main:Signal:Group:AbC=:Thread:X"), "agent:main:signal:group:AbC=:thread:x");
        assert_eq!(
            folded("agent:main:MATRIX:channel:!AbC:Example.org"),
            "agent:main:matrix:channel:!AbC:Example.org"
        );
    }
}
