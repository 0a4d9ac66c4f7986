//! `find`, and what the command line and `redact` learn from the same search.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::{locate, require};
use super::guarded;
use crate::inventory::Asked;
use crate::limits::{MAX_PATTERN_VALUES, MAX_TEXT_BYTES, MAX_TEXTS, MAX_TEXTS_BYTES, MIN_REDACTED_CHARS};
use crate::masking::Names;
use crate::ops::find::{self, Found, Query};
use crate::plan::Context;
use crate::search::{Matcher, Pattern, Veil};
use crate::wire::*;

/// A pattern that matches in here would match in most conversations, whatever it happens to match in this home.
const EVERYDAY: &str = "Please summarise the documentation, and tell me what you think of it.";

/// Searches every place where the host keeps text.
pub fn find(request: &FindRequest) -> FindReply {
    guarded(|| Ok(search(request, &query(request, false)?)?.reply)).unwrap_or_else(Reply::refused)
}

/// A `find` for a terminal. It is no operation of the JSON, so no reply can hold what was found.
#[doc(hidden)]
pub struct Look {
    pub reply: FindReply,
    /// The text around each match, with whatever may be secret hidden.
    pub excerpts: BTreeMap<Match, String>,
    /// What a pattern matched, or the texts.
    pub values: BTreeSet<String>,
    veil: Veil,
}

#[doc(hidden)]
pub fn look(request: &FindRequest) -> Result<Look, Refusal> {
    guarded(|| {
        let query = query(request, true)?;
        let Found { reply, mut values, surroundings } = search(request, &query)?;
        let texts = texts_of(request)?;
        let veil = Veil::new(query.pattern.expect("it was asked for"), values.iter().chain(&texts));
        let excerpts =
            surroundings.into_iter().map(|(found, around)| (found, veil.excerpt(&around))).collect();
        values = if texts.is_empty() || request.ignore_case { values } else { BTreeSet::from_iter(texts) };
        Ok(Look { reply, excerpts, values, veil })
    })
}

/// Hides texts in a name that a host has made from them, in lower case and with other punctuation.
#[doc(hidden)]
pub fn name_hider(texts: &[String]) -> impl Fn(&str) -> String + use<> {
    let names = Names::new(texts);
    move |name| names.hidden(name, '*')
}

impl Look {
    /// A title, say, without the values, any cut-off part of them, and anything else like a key.
    pub fn veiled(&self, text: &str) -> String {
        self.veil.cover(text)
    }

    /// Whether `values`, which are what this request found, may be redacted. Without any, only the request is checked.
    pub fn check_values(request: &FindRequest, values: &BTreeSet<String>) -> Result<(), Refusal> {
        let (texts, pattern) = (texts_of(request)?, request.pattern.is_some());
        if let Some(pattern) = query(request, false)?.pattern.filter(|_| pattern) {
            let is_wide = pattern.matches(EVERYDAY.as_bytes(), 0..EVERYDAY.len()).next().is_some();
            require(!is_wide, "`pattern` matches everyday words; make it narrower")?;
        }
        let most = if pattern { MAX_PATTERN_VALUES } else { MAX_TEXTS };
        require(
            values.len() <= most,
            format!("it matches more than {most} different values; make it narrower"),
        )?;
        let subject = if texts.is_empty() { "a value that it matches" } else { "a text to redact" };
        let all = Vec::from_iter(texts.iter().chain(values));
        let is_long = |text: &&String| text.chars().count() >= MIN_REDACTED_CHARS && !text.trim().is_empty();
        require(
            all.iter().all(is_long),
            format!("{subject} is blank or has fewer than {MIN_REDACTED_CHARS} characters"),
        )?;
        check_sizes(subject, Vec::from_iter(values))
    }
}

fn check_sizes(subject: &str, texts: Vec<&String>) -> Result<(), Refusal> {
    let sizes = texts.iter().map(|text| text.len());
    require(
        sizes.clone().all(|size| size <= MAX_TEXT_BYTES),
        format!("{subject} is longer than {MAX_TEXT_BYTES} bytes"),
    )?;
    require(
        sizes.sum::<usize>() <= MAX_TEXTS_BYTES,
        format!("the texts have more than {MAX_TEXTS_BYTES} bytes together"),
    )
}

/// None for a pattern.
fn texts_of(request: &FindRequest) -> Result<Vec<String>, Refusal> {
    let FindRequest { text, texts, pattern, secrets, .. } = request;
    let given = [!text.is_empty(), !texts.is_empty(), pattern.is_some(), *secrets]
        .into_iter()
        .filter(|&it| it)
        .count();
    require(given > 0, "`text` is empty, and there is no `texts`, `pattern` or `secrets`")?;
    require(given == 1, "it takes only one of `text`, `texts`, `pattern` and `secrets`")?;
    require(texts.len() <= MAX_TEXTS, format!("`texts` has more than {MAX_TEXTS} items"))?;
    require(
        texts.iter().chain(pattern).all(|text| !text.is_empty()),
        "`pattern`, or one of `texts`, is empty",
    )?;
    check_sizes("`text`", vec![text])?;
    check_sizes("`pattern`, or one of `texts`,", texts.iter().chain(pattern).collect())?;
    Ok(Vec::from_iter(BTreeSet::from_iter(texts.iter().chain([text]).filter(|it| !it.is_empty()).cloned())))
}

fn query(request: &FindRequest, wants_excerpts: bool) -> Result<Query, Refusal> {
    let (texts, ignores_case) = (texts_of(request)?, request.ignore_case);
    let is_literal = !texts.is_empty() && !ignores_case;
    let pattern = match &request.pattern {
        _ if request.secrets => Some(Ok(Pattern::of_keys())),
        Some(source) => Some(Pattern::new(source, ignores_case)),
        None => (!is_literal || wants_excerpts).then(|| Pattern::of_texts(&texts, ignores_case)),
    };
    let pattern =
        pattern.transpose().map_err(|cause| invalid(format!("the pattern cannot be used: {cause}")))?;
    Ok(Query { matcher: is_literal.then(|| Matcher::of_texts(&texts)), pattern })
}

fn search(request: &FindRequest, query: &Query) -> Result<Found, Refusal> {
    let (host, roots) = locate(&request.location)?;
    Ok(find::find(&*host.read(&roots, Asked::Find, &Context::default()), &roots, query))
}

/// The texts that a redaction stands for.
pub(super) fn texts_to_redact(request: &RedactRequest) -> Result<Vec<String>, Refusal> {
    let RedactRequest { location, text, texts, pattern, secrets, .. } = request.clone();
    let request = FindRequest { texts, pattern, secrets, ..FindRequest::new(location, text) };
    Look::check_values(&request, &BTreeSet::new())?;
    let texts = texts_of(&request)?;
    if !texts.is_empty() {
        return Ok(texts);
    }
    let values = search(&request, &query(&request, false)?)?.values;
    Look::check_values(&request, &values).map(|()| Vec::from_iter(values))
}
