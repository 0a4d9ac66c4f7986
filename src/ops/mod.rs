//! Each operation, written once over a host's inventory. A delete and a sweep only make a plan.

mod attachments;
pub(crate) mod delete;
pub(crate) mod export;
mod family;
pub(crate) mod find;
mod history;
mod left_alone;
pub(crate) mod list;
mod messages;
pub(crate) mod original;
mod places;
pub(crate) mod redact;
mod relatives;
mod rows;
mod selection;
pub(crate) mod show;
pub(crate) mod sweep;
mod text_files;
mod trees;
mod unproven;
pub(crate) mod usage;
pub(crate) mod verify;
mod whole_home;
mod writers;
