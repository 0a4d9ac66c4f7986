//! Draws the README's picture of the picker, from the demo's homes. `docs/picker.sh` saves it.

use std::fmt::Write;

use regex::Regex;
use vt100::{Cell, Color};

use super::terminal::*;
use super::*;

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/picker.svg");
const COLUMNS: u16 = 80;
const ROWS: u16 = 20;
/// In pixels.
const CELL: (u16, u16) = (9, 20);
const MARGIN: u16 = 14;
const PALETTE: [&str; 7] = ["#484f58", "#ff7b72", "#56d364", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd"];

#[test]
fn the_readmes_picture_is_real() {
    let home = Home::new("openclaw");
    sessdel(&[&home], &["demo", "--build", "user"]).exits(0);
    let mut command = home.command(SESSDEL);
    command.args(["delete", "--temp-dir"]).arg(home.temp_dir());
    command.env("HOME", home.path("user")).env("XDG_DATA_HOME", home.path("user/.local/share"));
    command.env_remove("NO_COLOR");
    let mut terminal = Terminal::sized(&command, COLUMNS, ROWS);

    terminal.sees(PICKER).types("lisbn trip\t\x15guest guide\t\x15").sees("2 marked");
    terminal.types("openclaw chat").sees("openclaw chat").sees("The flat has").types("\x1b[B");
    // The last line of the preview is the last to be drawn.
    terminal.sees("under your name.");
    let drawn = svg(terminal.cells());
    terminal.types(ESCAPE).exits(1);

    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(PICTURE, &drawn).unwrap();
    }
    let saved = std::fs::read_to_string(PICTURE).unwrap();
    let digits = Regex::new(r"\d").unwrap();
    assert_eq!(digits.replace_all(&saved, ""), digits.replace_all(&drawn, ""), "run docs/picker.sh");
}

/// Each word is placed and stretched to its columns, so that any font keeps the grid.
fn svg(screen: &vt100::Screen) -> String {
    let (width, height) = (COLUMNS * CELL.0 + 2 * MARGIN, ROWS * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-size='15' \
         font-family='Menlo, Consolas, DejaVu Sans Mono, monospace'>\n\
         <rect width='100%' height='100%' rx='8' fill='#0d1117'/>\n"
    );
    for row in 0..ROWS {
        let cells = Vec::from_iter((0..COLUMNS).map(|at| (at, screen.cell(row, at).unwrap())));
        let is_blank = |cell: &Cell| cell.contents().trim().is_empty() && !cell.is_wide_continuation();
        for word in cells.chunk_by(|(_, a), (_, b)| is_blank(a) == is_blank(b)) {
            let (column, first) = word[0];
            if is_blank(first) {
                continue;
            }
            let text = String::from_iter(word.iter().map(|(_, cell)| cell.contents()));
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            let (x, y) = (MARGIN + column * CELL.0, MARGIN + row * CELL.1 + 15);
            let length = word.len() as u16 * CELL.0;
            writeln!(svg, "<text x='{x}' y='{y}' textLength='{length}' {}>{text}</text>", look(first))
                .unwrap();
        }
    }
    svg + "</svg>\n"
}

fn look(cell: &Cell) -> String {
    let fill = match cell.fgcolor() {
        Color::Idx(colour) => PALETTE[usize::from(colour)],
        _ if cell.dim() => "#8b949e",
        _ => "#e6edf3",
    };
    format!("fill='{fill}'{}", if cell.bold() { " font-weight='bold'" } else { "" })
}
