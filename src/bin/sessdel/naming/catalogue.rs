//! The listed conversations of some homes, and which of them a text stands for.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::HashMap;

use super::slips;
use crate::failure::Failure;
use crate::homes::{Conversation, HostRoot};
use crate::lookup;
use crate::ui::Ui;

/// Each search for a slip reads every title, and a script may send thousands of names that are gone.
const MOST_SLIPS: usize = 20;

pub struct Catalogue<'a> {
    /// Newest first.
    all: Vec<Conversation<'a>>,
    by_name: HashMap<String, Vec<usize>>,
    spellings: OnceCell<Vec<Spellings>>,
    slips: Cell<usize>,
    /// Why there may be more.
    pub unread: Option<Failure>,
}

pub enum Meaning<'c, 'a> {
    One(&'c Conversation<'a>),
    /// Newest first.
    Several(Vec<&'c Conversation<'a>>),
    /// With those that it is most likely a slip for.
    Unknown(Vec<&'c Conversation<'a>>),
}

/// What people may call one conversation, each in its [`plain`] form.
pub struct Spellings {
    /// Its name, that without the start that all of its host's have, and its transcripts' ids.
    pub names: Vec<String>,
    pub title: String,
}

impl<'a> Catalogue<'a> {
    pub fn read(ui: &Ui, homes: &'a [HostRoot]) -> Self {
        let (mut all, mut unread) = (Vec::new(), None);
        for home in homes {
            let reply = lookup::list(ui, home, |_| ());
            unread = unread.or(Failure::of(&reply.status)).or(lookup::unread_places(&reply.unreadable));
            all.extend(reply.sessions.into_iter().map(|info| Conversation::listed(home, info)));
        }
        all.sort_by_key(|one| Reverse(one.info.as_ref().map(|info| info.updated_at)));
        let mut by_name = HashMap::<_, Vec<_>>::new();
        all.iter().enumerate().for_each(|(at, one)| by_name.entry(one.session.clone()).or_default().push(at));
        Self { all, by_name, spellings: OnceCell::new(), slips: Cell::new(0), unread }
    }

    /// Exactly: only the host knows whether another letter case means the same conversation.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Conversation<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|&at| &self.all[at])
    }

    /// The first of these that fits any decides: the name, a whole id or title, and the start of one.
    pub fn meaning(&self, text: &str) -> Meaning<'_, 'a> {
        // A table cuts a long title with an ellipsis, which is then copied too.
        let typed = plain(text.trim_end().trim_end_matches('…'));
        let those = |fits: &dyn Fn(&String) -> bool| -> Vec<_> {
            let fitting = self.spelled().filter(|(_, it)| it.names.iter().chain([&it.title]).any(fits));
            fitting.map(|(one, _)| one).collect()
        };
        let mut found = Vec::from_iter(self.named(text));
        if found.is_empty() && typed.is_empty() {
            return Meaning::Unknown(found);
        }
        if found.is_empty() {
            found = those(&|it| *it == typed);
        }
        if found.is_empty() {
            found = those(&|it| it.starts_with(&typed));
        }
        match found[..] {
            [] => Meaning::Unknown(self.near(&typed)),
            [one] => Meaning::One(one),
            _ => Meaning::Several(found),
        }
    }

    fn near(&self, typed: &str) -> Vec<&Conversation<'a>> {
        if self.slips.replace(self.slips.get() + 1) >= MOST_SLIPS {
            return Vec::new();
        }
        let near =
            Vec::from_iter(self.spelled().filter_map(|(one, it)| Some((slips::distance(typed, it)?, one))));
        let least = near.iter().map(|&(distance, _)| distance).min();
        near.into_iter().filter(|&(distance, _)| Some(distance) == least).map(|(_, one)| one).collect()
    }

    fn spelled(&self) -> impl Iterator<Item = (&Conversation<'a>, &Spellings)> {
        self.all.iter().zip(self.spellings.get_or_init(|| self.all.iter().map(Spellings::of).collect()))
    }
}

impl Spellings {
    fn of(one: &Conversation) -> Self {
        let name = plain(&one.session);
        let ids = one.info.iter().flat_map(|info| &info.ids).map(|id| plain(id));
        let title = one.info.as_ref().and_then(|info| info.title.as_deref()).unwrap_or_default();
        Self { names: [own_part(&name).into(), name].into_iter().chain(ids).collect(), title: plain(title) }
    }
}

/// A name without the start that many have.
pub fn own_part(name: &str) -> &str {
    let of_key = name.strip_prefix("agent:").and_then(|rest| Some(rest.split_once(':')?.1));
    of_key.or(name.strip_prefix("session-")).or(name.strip_prefix("ses_")).unwrap_or(name)
}

/// In lower case, with one space between words.
fn plain(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
