//! The words in which a host describes its disk, and the one rule for what goes.

mod address;
mod attachment;
mod contents;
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
    address::*, attachment::*, contents::*, data::*, going::*, history::*, home::*, ledger::*, lineages::*,
    mentions::*, projects::*, said::*, survey::*, talk::*,
};
