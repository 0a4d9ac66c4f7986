//! Lists the host's logs and the like, where they name a conversation that goes.

use std::collections::{BTreeSet, HashSet};

use crate::inventory::{Going, Home};
use crate::parallel;
use crate::plan::Plan;
use crate::view::{self, FileKind};
use crate::wire::{Kept, Why};

pub(super) fn keep(plan: &mut Plan, home: &dyn Home, going: &Going) {
    let (planned, busy) =
        (HashSet::<_>::from_iter(plan.steps.iter().map(|step| step.place.clone())), plan.busy_jobs());
    let mut files = Vec::new();
    for (top, why) in home.text_places().left_alone {
        for found in view::walk(&top, |_| true) {
            match found {
                Ok((file, FileKind::File)) if !planned.contains(&file) => files.push((file, why)),
                Ok((link, FileKind::Link)) if link == top => plan.keep(&busy, Kept::at(link, Why::Outside)),
                Ok(_) => {}
                Err(error) => plan.keep_unread(&busy, &error),
            }
        }
    }
    let hits = parallel::map(&files, |(file, _)| {
        let mut jobs = BTreeSet::new();
        // Some of these are databases, which must not be opened like a file.
        let read = view::read_raw(file, |bytes| going.needles().in_stream(bytes, &mut jobs));
        (jobs, read.err())
    });
    for ((file, why), (jobs, error)) in files.iter().zip(hits) {
        error.inspect(|error| plan.keep_unread(&busy, error));
        plan.keep(&jobs, Kept::at(file, *why));
    }
}
