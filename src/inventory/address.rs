//! Whom a conversation is with, for a host that talks on messaging channels.

#[derive(Debug, Default)]
pub(crate) struct Address {
    /// In lower case.
    pub channel: Option<String>,
    /// It has the peer's messages from any channel, and `channel` is only the last.
    pub spans_channels: bool,
    /// The contact or group that has this conversation to itself.
    pub peer: Option<String>,
    /// Letter case tells two such peers apart. Otherwise `peer` is in lower case.
    pub is_case_sensitive: bool,
    /// Where it last sent to, in lower case. That does not make it theirs.
    pub last_peer: Option<String>,
}

impl Address {
    pub(crate) fn is_on(&self, channel: &str) -> bool {
        self.channel.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(channel.trim()))
    }

    pub(crate) fn is_with(&self, peer: &str) -> bool {
        let peer = if self.is_case_sensitive { peer.trim().into() } else { peer.trim().to_lowercase() };
        self.peer == Some(peer)
    }

    pub(crate) fn last_sent_to(&self, peer: &str) -> bool {
        self.last_peer == Some(peer.trim().to_lowercase())
    }
}
