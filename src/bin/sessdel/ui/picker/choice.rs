//! What the user has typed, where the cursor is, and what is marked. Items are known by their position.

use super::search::Search;

pub struct Choice {
    search: Search,
    typed: String,
    matches: Vec<usize>,
    /// A position in `matches`.
    cursor: usize,
    /// In the order of marking.
    marked: Vec<usize>,
    is_marked: Vec<bool>,
}

impl Choice {
    pub fn new(mut search: Search) -> Self {
        let matches = search.best_first("");
        let is_marked = vec![false; matches.len()];
        Self { search, typed: String::new(), matches, cursor: 0, marked: Vec::new(), is_marked }
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn matches(&self) -> &[usize] {
        &self.matches
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<usize> {
        self.matches.get(self.cursor).copied()
    }

    pub fn marked(&self) -> &[usize] {
        &self.marked
    }

    pub fn is_marked(&self, item: usize) -> bool {
        self.is_marked[item]
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut String)) {
        change(&mut self.typed);
        self.matches = self.search.best_first(&self.typed);
        self.cursor = 0;
    }

    pub fn step(&mut self, rows: isize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(self.matches.len().saturating_sub(1));
    }

    pub fn mark(&mut self, items: impl IntoIterator<Item = usize>) {
        for item in items {
            if !std::mem::replace(&mut self.is_marked[item], true) {
                self.marked.push(item);
            }
        }
    }

    pub fn toggle(&mut self) {
        match self.current() {
            Some(current) if self.is_marked[current] => {
                self.is_marked[current] = false;
                self.marked.retain(|&item| item != current);
            }
            current => self.mark(current),
        }
    }

    pub fn unmark_all(&mut self) {
        self.marked.clear();
        self.is_marked.fill(false);
    }
}
