//! Keeps what is searched for out of all that is printed.

use std::rc::Rc;

use session_delete::Look;

use super::Ui;

pub(super) struct Secret {
    /// The longest first, since one may be the start of another.
    values: Vec<String>,
    looks: Vec<Rc<Look>>,
    in_names: Box<dyn Fn(&str) -> String>,
}

impl Ui {
    /// Hides `texts`, and all that `looks` have found.
    pub fn hiding(&self, texts: &[String], looks: &[Rc<Look>]) -> Self {
        let mut values =
            Vec::from_iter(texts.iter().chain(looks.iter().flat_map(|look| &look.values)).cloned());
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let in_names = Box::new(session_delete::name_hider(&values));
        Self { secret: Some(Rc::new(Secret { values, looks: looks.into(), in_names })), ..self.clone() }
    }

    /// Whether a person reads the results as they come, so that they end up in no file.
    pub fn is_watched(&self) -> bool {
        self.width().is_some() && !self.is_json()
    }

    pub fn mask(&self, text: &str) -> String {
        let Some(secret) = &self.secret else { return text.into() };
        (secret.in_names)(
            &secret.values.iter().fold(text.to_owned(), |text, value| text.replace(value, "***")),
        )
    }

    /// For a title or a message, which may have a cut-off part of the secret, or another key.
    /// `None` if it must not be shown at all.
    pub fn veiled(&self, text: &str) -> Option<String> {
        let Some(secret) = &self.secret else { return Some(text.into()) };
        let veiled = || secret.looks.iter().fold(text.to_owned(), |text, look| look.veiled(&text));
        (self.is_watched() && !secret.looks.is_empty()).then(veiled)
    }

    /// Enough of each value to tell it from the others, and too little to use it.
    pub fn values<'a>(&self, values: impl IntoIterator<Item = &'a String>) {
        let shown = values.into_iter().map(|value| {
            let len = value.chars().count();
            format!("{}… ({len} characters)", String::from_iter(value.chars().take((len / 5).min(7))))
        });
        // All of them, since each is about to be replaced.
        shown.for_each(|line| self.line(&format!("    {}", self.clean(&line))));
    }
}
