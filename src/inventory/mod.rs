//! The words in which a host describes its disk, and the one rule for what goes.

mod attachment;
mod data;
mod going;
mod history;
mod home;
mod ledger;
mod mentions;
mod survey;

pub(crate) use self::{
    attachment::*, data::*, going::*, history::*, home::*, ledger::*, mentions::*, survey::*,
};
