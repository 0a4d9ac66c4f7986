//! `sessdel redact`: takes a text out of the conversations, and keeps them.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;
use session_delete::{Failed, FindRequest, Kept, Look, RedactReply, RedactRequest, Redacted, Warning};

use crate::args::RedactArgs;
use crate::failure::{Cause, Exit, Failure, Verdict};
use crate::homes::{self, HostRoot, Tagged};
use crate::ui::{Tense, Ui, count};
use crate::{interrupt, lookup};

type Replies<'a> = Vec<(&'a HostRoot, RedactReply)>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RedactJson<'a> {
    #[serde(flatten)]
    verdict: Verdict,
    dry_run: bool,
    edited: Vec<Tagged<'a, &'a Redacted>>,
    kept: Vec<Tagged<'a, &'a Kept>>,
    failed: Vec<Tagged<'a, &'a Failed>>,
    warnings: Vec<Tagged<'a, &'a Warning>>,
}

pub fn run(ui: &Ui, args: &RedactArgs) -> Result<Exit, Failure> {
    let (homes, consent) = (lookup::all_homes(ui, &args.home)?, args.consent);
    let sought = args.sought.request(ui, "redact", true)?;
    Look::check_values(&sought, &BTreeSet::new())?;
    if args.sought.text.is_some() || !args.sought.texts.is_empty() {
        ui.warn(
            "The text is now in your shell's history too. Next time leave it out, and type it at the prompt.",
        );
    }
    let previews = !consent.yes || consent.dry_run || args.sought.is_shape();
    let looks = if previews { look(ui, &homes, &sought)? } else { Vec::new() };
    // From here on only these count, so that nothing is replaced that was not shown.
    let values =
        BTreeSet::from_iter(looks.iter().flat_map(|look| &look.values).chain(&sought.texts).cloned());
    Look::check_values(&sought, &values)?;
    let (texts, ui) = (Vec::from_iter(values), &ui.hiding(&sought.texts, &looks));
    let send = |home: &HostRoot, dry_run: bool| {
        let mut request = RedactRequest::new(home.location.clone(), texts.clone());
        request.dry_run = dry_run;
        ui.waiting(&format!("{} {}", if dry_run { "Looking in" } else { "Redacting" }, home.host), || {
            session_delete::redact(&request)
        })
    };
    let to_search = if texts.is_empty() { &[] } else { &homes[..] };

    let mut replies = Replies::new();
    if previews {
        let question = &ui.for_question(consent);
        if args.sought.is_shape() && !texts.is_empty() {
            question.say(&format!("Found {}:", count(texts.len(), "value")));
            question.values(&texts);
            question.blank();
        }
        replies.extend(to_search.iter().map(|home| (home, send(home, true))));
        replies
            .iter()
            .zip(&looks)
            .for_each(|((home, it), look)| question.redaction(home, &it.edited, Some(look)));
        if consent.will_ask() && has_edits(&replies) {
            replies.iter().for_each(|(home, reply)| question.kept_by_redaction(home, reply, Tense::Before));
            question.confirm(&format!("Permanently replace it {}?", total(&replies)))?;
        }
    }
    if !consent.dry_run && (consent.yes || has_edits(&replies)) {
        replies.clear();
        for home in to_search {
            let reply = interrupt::shielded(|| send(home, false))?;
            if !previews {
                ui.redaction(home, &reply.edited, None);
            }
            replies.push((home, reply));
        }
    }
    // With no value there is no reply, so the searches are all that can say what was not seen.
    let searches = Vec::from_iter(
        homes.iter().zip(&looks).filter(|_| texts.is_empty()).map(|(home, it)| (home, &it.reply)),
    );
    let unread = Vec::from_iter(searches.iter().flat_map(|(_, search)| &search.unreadable));
    ui.unreadable(unread.iter().copied());
    let remains = searches.iter().flat_map(|(_, search)| &search.matches).next().map(|found| {
        Failure::new(
            Cause::TextRemains,
            format!("A part of it is in {}, from a deleted row. Run `sessdel sweep`.", found.path),
        )
    });
    remains.iter().for_each(|remains| ui.error(remains));
    let skipped = replies
        .iter()
        .map(|(home, it)| (*home, &it.skipped))
        .chain(searches.iter().map(|(home, it)| (*home, &it.skipped)));
    let exit = conclude(ui, &homes, &replies, remains.or(lookup::unread(unread.len())), consent.dry_run);
    ui.not_searched(skipped.flat_map(|(home, folders)| folders.iter().map(move |it| (home, it))));
    ui.caution(
        "A key that was sent to a model has reached its provider. Revoke it there: nothing on this disk can.",
    );
    Ok(exit)
}

fn look(ui: &Ui, homes: &[HostRoot], sought: &FindRequest) -> Result<Vec<Rc<Look>>, Failure> {
    let look = |home: &HostRoot| {
        let mut request = sought.clone();
        request.location = home.location.clone();
        Ok(Rc::new(ui.waiting(&format!("Searching {}", home.host), || session_delete::look(&request))?))
    };
    homes.iter().map(look).collect()
}

fn has_edits(replies: &Replies) -> bool {
    replies.iter().any(|(_, reply)| !reply.edited.is_empty())
}

fn total(replies: &Replies) -> String {
    let edited = Vec::from_iter(
        replies.iter().flat_map(|(home, reply)| reply.edited.iter().map(move |it| (&home.root, it))),
    );
    let sessions =
        BTreeSet::from_iter(edited.iter().filter_map(|(root, it)| Some((root, it.session.as_ref()?))));
    let times = count(edited.iter().map(|(_, it)| it.count as usize).sum(), "time");
    format!("{times}, in {} of {}", count(edited.len(), "place"), count(sessions.len(), "conversation"))
}

fn conclude(ui: &Ui, homes: &[HostRoot], replies: &Replies, unseen: Option<Failure>, dry_run: bool) -> Exit {
    let mut failures =
        Vec::from_iter(replies.iter().filter_map(|(_, reply)| Failure::of(&reply.status)).chain(unseen));
    let left = replies.iter().map(|(_, reply)| reply.kept.len()).sum::<usize>();
    let is_found = has_edits(replies) || left > 0;
    match (has_edits(replies), dry_run) {
        (true, true) => ui.say(&format!("Dry run: it would be replaced {}.", total(replies))),
        (true, false) if left == 0 && failures.is_empty() => {
            ui.success(&format!("Replaced {}. Searched again: it is gone.", total(replies)))
        }
        (true, false) => ui.caution(&format!("Replaced {}, but it is not gone.", total(replies))),
        (false, _) if is_found || !failures.is_empty() => ui.say("Nothing was replaced."),
        (false, _) => ui.say(&format!("It is nowhere in {}.", homes::or_list(homes))),
    }
    for (home, reply) in replies {
        ui.kept_by_redaction(home, reply, if dry_run { Tense::Before } else { Tense::After });
        reply.warnings.iter().for_each(|warning| ui.warn(&warning.message));
        Failure::of(&reply.status).inspect(|failure| ui.error(failure));
        ui.failed_paths(&reply.failed);
    }
    let remains = || {
        Failure::new(
            Cause::TextRemains,
            format!("The text is still stored, or may be, in {}.", count(left, "place")),
        )
    };
    failures.extend((left > 0 && !dry_run).then(remains).inspect(|remains| ui.quietly_failed(remains)));
    let json = RedactJson {
        verdict: Failure::worst(&failures).into(),
        dry_run,
        edited: replies.iter().flat_map(|(home, reply)| home.tag(&reply.edited)).collect(),
        kept: replies.iter().flat_map(|(home, reply)| home.tag(&reply.kept)).collect(),
        failed: replies.iter().flat_map(|(home, reply)| home.tag(&reply.failed)).collect(),
        warnings: replies.iter().flat_map(|(home, reply)| home.tag(&reply.warnings)).collect(),
    };
    ui.json(&json);
    json.verdict.exit()
}
