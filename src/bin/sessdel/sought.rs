//! What `find` and `redact` look for.

use std::io::{self, IsTerminal};

use clap::Args;
use session_delete::{FindRequest, Location};

use crate::args::HomeFlags;
use crate::commands::read_stdin;
use crate::failure::Failure;
use crate::ui::Ui;

#[derive(Args)]
#[group(multiple = false)]
pub struct Sought {
    /// The exact text. Leave it out to keep it from your shell's history: it is then read from a hidden
    /// prompt, or from stdin
    pub text: Option<String>,
    /// One of several texts. May be repeated
    #[arg(long = "text", value_name = "TEXT")]
    pub texts: Vec<String>,
    /// Each line on stdin is a text of its own
    #[arg(long)]
    pub each_line: bool,
    /// Whatever this regular expression matches
    #[arg(long, value_name = "REGEX")]
    pub pattern: Option<String>,
    /// Keys and tokens of well-known shapes, if you no longer have the key
    #[arg(long)]
    pub secrets: bool,
}

impl Sought {
    /// Whether the user cannot know beforehand what it matches.
    pub fn is_shape(&self) -> bool {
        self.secrets || self.pattern.is_some()
    }

    /// Its location is still to be set. `verb` is what will be done. A text is often copied with a space, or given one
    /// by `echo`, so it `trims` what is not an argument.
    pub fn request(&self, ui: &Ui, verb: &str, trims: bool) -> Result<FindRequest, Failure> {
        let mut request = FindRequest::new(Location::default(), String::new());
        (request.pattern, request.secrets) = (self.pattern.clone(), self.secrets);
        if self.is_shape() {
            return Ok(request);
        }
        request.texts = match &self.text {
            Some(text) => vec![text.clone()],
            None if !self.texts.is_empty() => self.texts.clone(),
            None if io::stdin().is_terminal() => {
                vec![ui.ask_hidden(&format!("The text to {verb} (hidden):"))?]
            }
            None => {
                let text = String::from_utf8(read_stdin()?)
                    .map_err(|_| Failure::usage("The text on stdin is not UTF-8. Save it as UTF-8."))?;
                let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
                let lines = text.lines().filter(|line| !line.trim().is_empty());
                if self.each_line { lines.map(String::from).collect() } else { vec![text.into()] }
            }
        };
        if trims && self.text.is_none() && self.texts.is_empty() {
            request.texts.iter_mut().for_each(|text| *text = text.trim().into());
        }
        if request.texts.is_empty() || request.texts.iter().any(String::is_empty) {
            return Err(Failure::usage(format!(
                "There is no text to {verb}. Give it at the prompt or on stdin."
            )));
        }
        Ok(request)
    }

    /// The command that redacts the same from the same homes.
    pub fn redact_command(&self, homes: &HomeFlags) -> String {
        let quoted = |flag: &str, value: &str| match value
            .chars()
            .all(|it| it.is_alphanumeric() || r"/\:._-".contains(it))
        {
            true => format!(" --{flag} {value}"),
            false => format!(" --{flag} \"{value}\""),
        };
        let paths = [
            ("root", homes.root.as_slice()),
            ("temp-dir", homes.temp_dir.as_slice()),
            ("extra-root", &homes.extra_roots),
        ];
        let paths = paths
            .into_iter()
            .flat_map(|(flag, all)| all.iter().map(move |it| quoted(flag, &it.display().to_string())));
        let names = homes
            .host
            .iter()
            .map(|it| quoted("host", it))
            .chain(homes.profile.iter().map(|it| quoted("profile", it)));
        // A pattern may have a part of the secret in it.
        let what = if self.secrets {
            " --secrets"
        } else {
            self.pattern.as_ref().map_or("", |_| " --pattern REGEX")
        };
        format!("sessdel redact{what}{}", String::from_iter(names.chain(paths)))
    }
}
