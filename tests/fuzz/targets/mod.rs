//! Judges our parsers on any input, each against a slow and plain second reading. It is compiled into the
//! library, whose parsers are private: for `tests/fuzz/run`, and for the seeded tests.

mod headers;
mod lines;
mod masking;
mod matcher;
mod requests;
#[cfg(test)]
mod seeded;
mod splice;
mod tree;

use std::ops::Range;
use std::path::Path;

pub struct Target {
    pub name: &'static str,
    /// Panics on a fault. It gets an empty folder, and says whether the input reached its strictest check.
    pub check: fn(&[u8], &Path) -> bool,
}

pub const TARGETS: [Target; 6] = [
    Target { name: "requests", check: |input, _| requests::check(input) },
    Target { name: "splice", check: |input, _| splice::check(input) },
    Target { name: "lines", check: |input, _| lines::check(input) },
    Target { name: "headers", check: headers::check },
    Target { name: "matcher", check: |input, _| matcher::check(input) },
    Target { name: "masking", check: |input, _| masking::check(input) },
];

const BOM: &[u8] = "\u{feff}".as_bytes();

/// As the engine copies a file, which needs the cuts in order and apart.
fn without(bytes: &[u8], cuts: &[Range<usize>]) -> Vec<u8> {
    let (mut left, mut from) = (Vec::new(), 0);
    for cut in cuts {
        assert!(from <= cut.start && cut.start <= cut.end, "{cuts:?}");
        left.extend(&bytes[from..cut.start]);
        from = cut.end;
    }
    [&left, &bytes[from..]].concat()
}

fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

fn shown(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string()
}
