//! Conversations in columns. A title is cut to fit. A name never is, since it must be copied whole: one that
//! does not fit moves to the next line.

use console::{Alignment, measure_text_width, pad_str, style, truncate_str};
use session_delete::{Kind, SessionInfo};

use super::{Ui, text};

const GAP: &str = "  ";
/// A name moves to the next line if it would leave less than this for the title.
const LEAST_TITLE: usize = 20;
/// Titles are cut here even without a terminal, so that one long title does not pad every row.
const MOST_TITLE: usize = 60;
/// On a terminal, a project is shown by its folder's name, cut here or at a sixth of the width.
const MOST_PROJECT: usize = 20;
/// From this width on, a date has its time of day.
const WIDE: usize = 120;

pub struct Row<'a> {
    pub session: &'a str,
    pub info: Option<&'a SessionInfo>,
    pub bytes: Option<u64>,
    pub beneath: Beneath<'a>,
}

/// The lines under a row.
pub enum Beneath<'a> {
    Descendants(&'a [String]),
    Places(&'a [String]),
}

impl<'a> Row<'a> {
    pub fn new(session: &'a str, info: Option<&'a SessionInfo>) -> Self {
        Self { session, info, bytes: info.map(|info| info.bytes), beneath: Beneath::Places(&[]) }
    }
}

impl Ui {
    pub fn conversations(&self, rows: &[Row]) {
        if rows.is_empty() {
            return;
        }
        let width = self.width().unwrap_or(usize::MAX);
        let facts = self.facts(rows, width);
        let titles: Vec<_> = rows.iter().map(|row| self.title(row)).collect();
        let names: Vec<_> = rows.iter().map(|row| self.clean(row.session)).collect();
        let room = width.saturating_sub(measure_text_width(&facts[0]));
        let title_width = title_width(&titles, &names, room);
        let has_room = |name: &str| measure_text_width(&(cell("", title_width) + name)) <= room;
        // If most names need a line of their own, all get one, and the titles get the room.
        let has_column = names.iter().filter(|name| has_room(name)).count() * 2 >= names.len();
        let fits = |name: &str| has_column && has_room(name);

        let header = if has_column {
            format!("{}{}SESSION", facts[0], cell("TITLE", title_width))
        } else {
            format!("{}{}", facts[0], if title_width == 0 { "" } else { "TITLE" })
        };
        self.line(&style(truncate_str(header.trim_end(), width, "")).bold().to_string());
        for (((row, facts), title), name) in rows.iter().zip(&facts[1..]).zip(&titles).zip(&names) {
            if fits(name) {
                self.line(&format!("{facts}{}{}", cell(title, title_width), style(name).cyan()));
            } else {
                self.line(truncate_str(&format!("{facts}{title}"), width, "…").trim_end());
                self.line(&format!("{GAP}{}", style(name).cyan()));
            }
            self.beneath(&row.beneath);
        }
    }

    pub(super) fn title(&self, row: &Row) -> String {
        let title = row.info.and_then(|info| info.title.clone().or_else(|| untitled_remains(info)));
        let title = title.and_then(|title| self.veiled(&title));
        self.clean(&title.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The start of the header, then of each row: date, kind, size and any project, aligned.
    pub(super) fn facts(&self, rows: &[Row], width: usize) -> Vec<String> {
        let is_whole = self.output.verbose || width == usize::MAX;
        let project = |row: &Row| {
            let path = self.mask(row.info?.project.as_ref()?);
            Some(if is_whole {
                self.clean(&path)
            } else {
                truncate_str(
                    &self.clean(folder_name(&path)),
                    MOST_PROJECT.min(width / 6).max("PROJECT".len()),
                    "…",
                )
                .into()
            })
        };
        let projects: Vec<_> = rows.iter().map(project).collect();
        let has_column = projects.iter().any(Option::is_some);
        let cells = projects.into_iter().map(|project| project.unwrap_or_else(|| "-".into()));
        let cells: Vec<_> = std::iter::once("PROJECT".into()).chain(cells).collect();
        let project_width = if has_column { widest(&cells) } else { 0 };
        let starts = dates_kinds_and_sizes(rows, width).into_iter();
        starts.zip(cells).map(|(start, project)| start + &cell(&project, project_width)).collect()
    }

    fn beneath(&self, beneath: &Beneath) {
        match beneath {
            Beneath::Descendants(names) => {
                names
                    .iter()
                    .for_each(|name| self.line(&format!("{GAP}+ {}", style(self.clean(name)).cyan())));
            }
            Beneath::Places(places) => self.places(places),
        }
    }
}

/// Says what they are. The name of a file that nothing uses begins with its kind, as in `plan:<slug>`.
fn untitled_remains(info: &SessionInfo) -> Option<String> {
    (info.kind == Kind::Remains).then(|| match info.session.split_once(':') {
        Some((kind, _)) => format!("(unused {kind})"),
        None => "(its log is gone)".into(),
    })
}

/// The host may have run on another system, so either separator counts.
fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

fn dates_kinds_and_sizes(rows: &[Row], width: usize) -> Vec<String> {
    let format = if width >= WIDE { "%F %R" } else { "%F" };
    let row_cells = |row: &Row| {
        let used = match row.info {
            Some(info) if info.active => Some("in use".into()),
            Some(info) if info.updated_at > 0 => text::date(info.updated_at, format),
            _ => None,
        };
        let kind = row.info.map(|info| text::wire_name(info.kind));
        [used, kind, row.bytes.map(text::size)].map(|cell| cell.unwrap_or_else(|| "-".into()))
    };
    let header = ["LAST USED", "KIND", "SIZE"].map(String::from);
    let cells: Vec<[String; 3]> = std::iter::once(header).chain(rows.iter().map(row_cells)).collect();
    let [used_width, kind_width, size_width] =
        [0, 1, 2].map(|column| widest(cells.iter().map(|row| &row[column])));
    (cells.iter())
        .map(|[used, kind, size]| {
            format!("{used:used_width$}{GAP}{kind:kind_width$}{GAP}{size:>size_width$}{GAP}")
        })
        .collect()
}

/// What is left of `room` beside the longest name that can stay on its line.
fn title_width(titles: &[String], names: &[String], room: usize) -> usize {
    let room = room.saturating_sub(GAP.len());
    let staying = names.iter().filter(|name| measure_text_width(name) + LEAST_TITLE <= room);
    match widest(titles) {
        0 => 0,
        wanted => wanted.clamp("TITLE".len(), (room - widest(staying)).clamp(LEAST_TITLE, MOST_TITLE)),
    }
}

pub(super) fn cell(text: &str, width: usize) -> String {
    match width {
        0 => String::new(),
        _ => format!("{}{GAP}", pad_str(&truncate_str(text, width, "…"), width, Alignment::Left, None)),
    }
}

pub(super) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| measure_text_width(text)).max().unwrap_or(0)
}
