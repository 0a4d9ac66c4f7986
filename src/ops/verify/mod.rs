//! A delete's check of its own work: it searches the home for the conversation, and lists what no step will clear.
//!
//! What is found is never touched. The samples stay in memory, and reach no reply, error or record.

mod afterwards;
mod everyday;
mod files;
mod findings;
mod listing;
mod rows;
mod samples;
mod search;
mod terms;

pub(crate) use search::Search;
