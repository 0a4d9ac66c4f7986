//! A conversation for reading. Its text is indented and escaped, so it can neither drive the terminal nor pass for a heading.

use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use console::{Style, style, truncate_str};
use session_delete::{Message, Role};

use super::table::Row;
use super::{Ui, text};
use crate::failure::{Cause, Failure};
use crate::homes::Conversation;

const INDENT: &str = "  ";
/// Of a tool's message, on a terminal.
const TOOL_LINES: usize = 3;

impl Ui {
    pub fn messages(&self, of: &Conversation, messages: &[Message]) -> Result<(), Failure> {
        if self.output.json {
            return Ok(());
        }
        let title = self.title(&Row::new(&of.session, of.info.as_ref()));
        let mut page = Vec::from_iter((!title.is_empty()).then(|| style(title).bold().to_string()));
        page.push(format!("{}  {}", style(&of.home.host).cyan(), self.clean(&of.session)));
        let width = self.width();
        messages.iter().for_each(|message| self.add_message(&mut page, message, width));
        page.extend(messages.is_empty().then(|| "\nIt has no messages.".into()));
        if !io::stdout().is_terminal() {
            self.raw(&page.join("\n"));
            return Ok(());
        }
        self.page(page.join("\n") + "\n")
            .map_err(|error| Failure::new(Cause::Io, format!("The pager failed: {error}.")))
    }

    fn add_message(&self, page: &mut Vec<String>, message: &Message, width: Option<usize>) {
        let (name, colour) = match message.role {
            Role::User => ("User", Style::new().green().bold()),
            Role::Assistant => ("Assistant", Style::new().magenta().bold()),
            _ => ("Tool", Style::new().dim()),
        };
        let time = message.at.and_then(|at| text::date(at, "  %F %R")).unwrap_or_default();
        page.extend([String::new(), format!("{}{}", colour.apply_to(name), style(time).dim())]);
        let lines = || message.text.trim_end().lines();
        let clean = |line: &str| format!("{INDENT}{}", self.clean(&line.replace('\t', "    ")));
        match width {
            Some(width) if message.role == Role::Tool && !self.output.verbose => {
                let dim = |line: &str| colour.apply_to(truncate_str(line, width, "…")).to_string();
                page.extend(lines().take(TOOL_LINES).map(|line| dim(&clean(line))));
                let more = Some(lines().skip(TOOL_LINES).count()).filter(|&more| more > 0);
                page.extend(
                    more.map(|more| {
                        dim(&format!("{INDENT}… {} (--verbose)", text::count(more, "more line")))
                    }),
                );
            }
            Some(width) => {
                let options = textwrap::Options::new(width).subsequent_indent(INDENT);
                page.extend(lines().map(|line| textwrap::fill(&clean(line), &options)));
            }
            None => page.extend(lines().map(clean)),
        }
    }

    /// Windows has no pager that can show UTF-8 or go back, so the default is built in.
    fn page(&self, text: String) -> Result<(), Box<dyn std::error::Error>> {
        let Some(program) = std::env::var_os("PAGER") else {
            let pager = minus::Pager::new();
            // The pager's own first hook would end the program.
            pager.remove_hook(minus::hooks::Hook::PostPagerExit, 1)?;
            pager.set_prompt("space: next page   /: search   q: quit")?;
            pager.set_text(text)?;
            return Ok(minus::page_all(pager)?);
        };
        if program.is_empty() {
            self.raw(text.trim_end());
            return Ok(());
        }
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let less = std::env::var_os("LESS").unwrap_or("FRX".into());
        let mut pager =
            Command::new(shell).arg(flag).arg(program).env("LESS", less).stdin(Stdio::piped()).spawn()?;
        let _may_quit_early = pager.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        let status = pager.wait()?;
        status.success().then_some(()).ok_or_else(|| format!("$PAGER ended with {status}").into())
    }
}
