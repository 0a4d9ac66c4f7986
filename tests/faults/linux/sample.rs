//! Keeps a run short, however many calls a scenario makes and however many paths it has.

/// Another number for [`Sample::most`].
const MOST: &str = "FAULTS_MOST";
const USUAL: usize = 64;

#[derive(Clone, Copy)]
pub struct Sample {
    /// `--every-call`: nothing is left out.
    pub is_whole: bool,
    /// Of kills, of failed changes, of failed reads and of restricted paths, a scenario gets this many each.
    most: usize,
}

impl Sample {
    pub fn new(is_whole: bool) -> Self {
        Self { is_whole, most: std::env::var(MOST).map_or(USUAL, |most| most.parse().expect(MOST)) }
    }

    /// For a scenario that gets only one in `parts` of the usual number.
    pub fn part(self, parts: usize) -> Self {
        Self { most: self.most / parts, ..self }
    }

    /// For one of `kinds` that share the number: evenly spaced items, from the first to the last.
    pub fn take<T>(self, items: impl IntoIterator<Item = T>, kinds: usize) -> Vec<T> {
        let (items, most) = (Vec::from_iter(items), (self.most / kinds).max(2));
        if self.is_whole || items.len() <= most {
            return items;
        }
        let taken = Vec::from_iter((0..most).map(|nth| nth * (items.len() - 1) / (most - 1)));
        items.into_iter().enumerate().filter(|(at, _)| taken.contains(at)).map(|(_, item)| item).collect()
    }
}
