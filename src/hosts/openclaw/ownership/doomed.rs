//! What goes, in the host's own terms.

use super::home::OpenClawHome;
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::Key;

pub(crate) struct Doomed<'a> {
    pub home: &'a OpenClawHome<'a>,
    pub keys: Vec<(Key, JobId)>,
    going: &'a Going<'a>,
}

impl<'a> Doomed<'a> {
    pub(crate) fn new(home: &'a OpenClawHome<'a>, going: &'a Going<'a>) -> Self {
        Self {
            home,
            keys: going.sessions.iter().map(|(name, &job)| (Key(name.clone()), job)).collect(),
            going,
        }
    }
}

impl<'a> std::ops::Deref for Doomed<'a> {
    type Target = Going<'a>;

    fn deref(&self) -> &Going<'a> {
        self.going
    }
}
