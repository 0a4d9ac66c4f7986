//! What the search looks for: each conversation's name, its ids, and samples of its words.

use std::collections::HashSet;
use std::ops::Bound;

use super::samples;
use crate::inventory::{Going, Home, Name};
use crate::search::{Fit, Hits, Matcher};

pub(super) struct Terms {
    pub matcher: Matcher,
    /// For each term, whose it is. `None` for a survivor's name that only starts like one that goes.
    owners: Vec<Option<Name>>,
    /// The terms before this one are names and ids.
    first_sample: usize,
    pub names_and_ids: HashSet<String>,
    pub are_incomplete: bool,
}

/// Whether it could be no ordinary word, number or date: `9c2d47b3` could not, and `session-1` could.
fn is_random(id: &str) -> bool {
    let changes =
        id.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    id.len() >= 8 && (changes.count() >= 3 || id.bytes().filter(u8::is_ascii_digit).count() >= 12)
}

impl Terms {
    pub(super) fn new(home: &dyn Home, going: &Going) -> Self {
        let (sessions, mut terms) = (&home.inventory().sessions, Vec::new());
        for name in going.sessions.keys().filter(|name| name.contains(':') || is_random(name)) {
            let spelling = sessions.get(name).and_then(|session| session.spelling.clone());
            let in_url = Some(name.replace(':', "%3A")).filter(|_| sessions.contains_key(name));
            let fit = if name.contains(':') { Fit::Name } else { Fit::Word };
            terms.extend(
                [name.to_string()]
                    .into_iter()
                    .chain(spelling)
                    .chain(in_url)
                    .map(|it| (Some(name.clone()), it, fit)),
            );
            // The longest term wins, so these keep `a:thread:1` from passing for `a`.
            let longer = sessions.range::<str, _>((Bound::Excluded(&**name), Bound::Unbounded));
            let longer = longer.map(|(other, _)| other).take_while(|other| other.starts_with(&**name));
            terms.extend(
                longer
                    .filter(|it| going.job_of(it).is_none())
                    .map(|it| (None, it.to_string(), Fit::Anywhere)),
            );
        }
        let ids = going.ids().keys().filter(|(name, id)| is_random(id) && **id != **name);
        terms.extend(ids.map(|(name, id)| (Some(name.clone()), id.clone(), Fit::Word)));
        let (first_sample, samples) = (terms.len(), samples::pick(home, going));
        terms.extend(samples.all.into_iter().map(|(name, text, fit)| (Some(name), text, fit)));

        let all_ids = going.ids().keys().map(|(_, id)| id.clone());
        Self {
            matcher: Matcher::new(terms.iter().map(|(_, text, fit)| (text.as_str(), *fit))),
            owners: terms.into_iter().map(|(owner, ..)| owner).collect(),
            first_sample,
            names_and_ids: going.sessions.keys().map(Name::to_string).chain(all_ids).collect(),
            are_incomplete: samples.are_incomplete,
        }
    }

    pub(super) fn owners<'a>(&'a self, hits: &'a Hits) -> impl Iterator<Item = &'a Name> {
        hits.iter().filter_map(|&term| self.owners[term].as_ref())
    }

    pub(super) fn has_samples(&self) -> bool {
        self.first_sample < self.owners.len()
    }

    pub(super) fn samples_among(&self, mut hits: Hits) -> Hits {
        hits.split_off(&self.first_sample)
    }

    /// Only names and ids: a path with a sample in it would put that in the reply for no other reason.
    pub(super) fn in_file_name(&self, name: &str) -> Hits {
        let mut hits = Hits::new();
        self.matcher.in_bytes(name.as_bytes(), &mut hits);
        hits.retain(|&term| term < self.first_sample);
        hits
    }
}
