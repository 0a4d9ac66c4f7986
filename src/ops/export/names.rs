//! File names from others' text, that are one ordinary name on every system.

use std::collections::HashMap;

/// With room for a number and for what a caller adds, under the usual 255.
const MAX_BYTES: usize = 150;
const MAX_ENDING_BYTES: usize = 12;

pub(super) fn safe(name: &str) -> String {
    let plain = |it: char| if it.is_alphanumeric() || "._-+, ".contains(it) { it } else { '_' };
    let name = String::from_iter(name.chars().map(plain));
    let (stem, ending) = split(name.trim_matches(['.', ' ', '-']));
    let stem = &stem[..stem.floor_char_boundary(MAX_BYTES)];
    let first = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = ["COM", "LPT"].iter().any(|it| first.starts_with(it)) && first.chars().count() == 4;
    let is_device = is_port || ["", "CON", "PRN", "AUX", "NUL"].contains(&&*first);
    format!("{}{}{ending}", if is_device { "_" } else { "" }, stem.trim_end_matches(['.', ' ']))
}

fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|at| name.len() - at <= MAX_ENDING_BYTES).unwrap_or(name.len()))
}

/// The names given so far, without regard to case, each with the last number that was tried for it.
#[derive(Default)]
pub(super) struct Taken(HashMap<String, usize>);

impl Taken {
    pub(super) fn unique(&mut self, name: &str) -> String {
        let first = safe(name);
        let ((stem, ending), mut name) = (split(&first), first.clone());
        while self.0.contains_key(&name.to_lowercase()) {
            let number = self.0.entry(first.to_lowercase()).or_default();
            *number += 1;
            name = format!("{stem}-{number}{ending}");
        }
        self.0.insert(name.to_lowercase(), 1);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_ordinary_component() {
        for (given, made) in [
            ("../../.bashrc", "_.._.bashrc"),
            (r"C:\a\b.txt", "C__a_b.txt"),
            ("..", "_"),
            ("nul.tar.gz", "_nul.tar.gz"),
            ("com1", "_com1"),
            ("-rf \u{1b}[2J\n.", "rf __2J_"),
            ("报告 v2.pdf", "报告 v2.pdf"),
        ] {
            assert_eq!(safe(given), made);
        }
        assert_eq!(safe(&format!("{}.png", "é".repeat(500))), format!("{}.png", "é".repeat(75)));
    }

    #[test]
    fn no_name_is_given_twice() {
        let mut taken = Taken::default();
        let names = ["a.txt", "a-2.txt", "A.TXT", "a.txt"].map(|name| taken.unique(name));
        assert_eq!(names, ["a.txt", "a-2.txt", "A-3.TXT", "a-4.txt"]);
    }
}
