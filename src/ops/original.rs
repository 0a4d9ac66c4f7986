//! A copy of a home has the ids of its original, and the temp folder is the same for both.

use crate::inventory::Inventory;
use crate::path::Roots;
use crate::plan::{Plan, Step};
use crate::wire::{Kept, Why};

pub(crate) fn has_temp_steps(plan: &Plan, roots: &Roots) -> bool {
    plan.steps.iter().any(|step| is_in_temp(step, roots))
}

fn is_in_temp(step: &Step, roots: &Roots) -> bool {
    roots.is_temp(&step.place) && step.place.base() != roots.root.base()
}

/// Leaves the temp files of the conversations that live on in the `original`.
pub(crate) fn spare_temp_files(plan: &mut Plan, roots: &Roots, original: &Inventory) {
    for step in std::mem::take(&mut plan.steps) {
        let mut members = step.jobs.iter().flat_map(|&job| &plan.jobs[job].intent.members);
        match members.find(|member| is_in_temp(&step, roots) && original.is_alive(&member.key)) {
            Some(member) => {
                let kept = Kept { what: step.what, ..Kept::at(&step.place, Why::Shared).by(&member.key) };
                plan.keep(&step.jobs, kept);
            }
            None => plan.steps.push(step),
        }
    }
}
