//! `sessdel show`.

use clap::Args;
use serde::Serialize;
use session_delete::{Failed, Message, ShowRequest};

use crate::args::{HomeFlags, Output};
use crate::failure::{Exit, Failure, Verdict};
use crate::homes::Tagged;
use crate::ui::Ui;
use crate::{lookup, naming};

#[derive(Args)]
#[command(mut_arg("verbose", |it| it.help("On a terminal, also show all of each tool's output")))]
#[command(mut_arg("quiet", |it| it.hide(true)))]
pub struct ShowArgs {
    /// A name as `sessdel list` shows it, a transcript's id, a unique prefix or a title
    pub session: String,
    /// Only the last N messages
    #[arg(long, value_name = "N")]
    pub last: Option<usize>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Serialize)]
struct Shown<'a> {
    session: &'a str,
    #[serde(flatten)]
    verdict: &'a Verdict,
    messages: &'a [Message],
    unreadable: &'a [Failed],
}

pub fn run(ui: &Ui, args: &ShowArgs) -> Result<Exit, Failure> {
    let homes = lookup::all_homes(ui, &args.home)?;
    let one = naming::one(ui, &homes, &args.session)?;
    let mut request = ShowRequest::new(one.home.location.clone(), one.session.clone());
    request.last = args.last;
    let reply = ui.waiting("Reading", || session_delete::show(&request));
    Failure::of(&reply.status).map_or(Ok(()), Err)?;

    ui.messages(&one, &reply.messages)?;
    ui.unreadable(&reply.unreadable);
    let verdict = &Verdict::from(lookup::unread(reply.unreadable.len()));
    let item =
        Shown { session: &one.session, verdict, messages: &reply.messages, unreadable: &reply.unreadable };
    ui.json(&Tagged { home: one.home, item });
    Ok(verdict.exit())
}
