//! The words in which a host describes its disk, and the one rule for what goes.

mod attachment;
mod data;
mod going;
mod history;
mod home;
mod ledger;
mod lineages;
mod mentions;
mod projects;
mod said;
mod survey;
mod talk;

pub(crate) use self::{
    attachment::*, data::*, going::*, history::*, home::*, ledger::*, lineages::*, mentions::*, projects::*,
    said::*, survey::*, talk::*,
};
