//! Why a command did not succeed, and the exit code that says so.

use serde::Serialize;
use session_delete::{Reason, SessionInfo, Status};

/// When several apply, the program exits with the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    NotErased,
    Refused,
    Usage,
    Partial,
    Interrupted,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Refused => 1,
            Self::Usage => 2,
            Self::Partial => 3,
            Self::NotErased => 4,
            Self::Interrupted => 130,
        }
    }
}

/// The `reason` of `--json`: the library's reasons, and those that only a command line has.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Ambiguous,
    NoHome,
    NoGateway,
    NotConfirmed,
    Interrupted,
    TextRemains,
    NotErased,
    Io,
    #[serde(untagged)]
    Library(Reason),
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub reason: Cause,
    pub message: String,
    /// What a name that was refused may have meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub likely: Vec<Likely>,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Likely {
    pub host: String,
    pub session: String,
    #[serde(skip)]
    pub info: SessionInfo,
}

impl Failure {
    pub fn new(reason: Cause, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), likely: Vec::new() }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Cause::Library(Reason::InvalidRequest), message)
    }

    pub fn of(status: &Status) -> Option<Self> {
        Some(Self::new(Cause::Library(status.reason?), status.message.clone().unwrap_or_default()))
    }

    /// The failure with the gravest exit, or the first of several.
    pub fn worst<'a>(failures: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        failures.into_iter().min_by_key(|failure| std::cmp::Reverse(failure.exit())).cloned()
    }

    pub fn is_any(&self, reasons: &[Reason]) -> bool {
        matches!(self.reason, Cause::Library(reason) if reasons.contains(&reason))
    }

    pub fn exit(&self) -> Exit {
        match self.reason {
            Cause::Library(Reason::InvalidRequest) => Exit::Usage,
            Cause::Library(Reason::Partial | Reason::Internal) | Cause::TextRemains => Exit::Partial,
            Cause::NotErased => Exit::NotErased,
            Cause::Interrupted => Exit::Interrupted,
            _ => Exit::Refused,
        }
    }
}

/// `ok`, with `reason` and `message` when it is false, as in the library's replies.
#[derive(Clone, Serialize)]
pub struct Verdict {
    ok: bool,
    #[serde(flatten)]
    failure: Option<Failure>,
}

impl Verdict {
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    pub fn is_ok(&self) -> bool {
        self.ok
    }

    pub fn exit(&self) -> Exit {
        self.failure().map_or(Exit::Done, Failure::exit)
    }
}

impl From<session_delete::Refusal> for Failure {
    fn from(refusal: session_delete::Refusal) -> Self {
        Self::new(Cause::Library(refusal.reason), refusal.message)
    }
}

impl From<Option<Failure>> for Verdict {
    fn from(failure: Option<Failure>) -> Self {
        Self { ok: failure.is_none(), failure }
    }
}

impl Default for Verdict {
    fn default() -> Self {
        None.into()
    }
}
