//! Picks the cases, runs them side by side and prints the counts.

mod child;
mod every_call;
mod full_disk;
mod heavy;
mod no_flock;
mod redaction;
mod sample;
mod scenario;
mod sync_order;
mod trace;
mod unprivileged;
mod unreadable_log;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

/// Cases spend part of their time waiting for a child or a lock.
const WORKERS: usize = 3;
/// Narrows a run to the trials whose label has one of these words, with commas between them.
const ONLY: &str = "FAULTS_ONLY";

/// How many faults of one kind a case tried, and what went wrong.
pub struct Tally {
    kind: &'static str,
    tried: usize,
    failures: Vec<String>,
}

impl Tally {
    fn new(kind: &'static str) -> Self {
        Self { kind, tried: 0, failures: Vec::new() }
    }

    /// A trial fails by panicking, as any test does.
    fn run(&mut self, label: impl std::fmt::Display, trial: impl FnOnce()) {
        let is_wanted = |words: String| words.split(',').any(|word| label.to_string().contains(word));
        if std::env::var(ONLY).map_or(true, is_wanted) {
            self.run_always(label, trial);
        }
    }

    fn run_always(&mut self, label: impl std::fmt::Display, trial: impl FnOnce()) {
        self.tried += 1;
        if let Err(panic) = catch_unwind(AssertUnwindSafe(trial)) {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            self.failures.push(format!("{label}: {:.1000}", text.replace('\n', "")));
        }
    }
}

type Case = (String, Box<dyn FnOnce() -> Vec<Tally> + Send>);

pub fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.first().map(String::as_str) {
        Some(child::FLAG) => child::serve(),
        Some("--run") => {
            // Not in a child, whose calls are counted: `Home::command` gives it a home.
            // SAFETY: no other thread has started.
            #[allow(unsafe_code)]
            unsafe {
                crate::environment::enter_throwaway_home();
            }
            crate::environment::assert_isolated();
            let word = args.iter().find(|arg| !arg.starts_with("--")).map_or("", String::as_str);
            let thorough = args.iter().any(|arg| arg == "--every-call");
            let sample = sample::Sample::new(thorough);
            let all = [
                heavy::cases(),
                every_call::cases(sample),
                full_disk::cases(),
                no_flock::cases(),
                unprivileged::cases(sample),
                unreadable_log::cases(),
            ];
            run(all.into_iter().flatten().filter(|(name, _)| name.contains(word)).collect());
        }
        _ => {}
    }
}

fn run(cases: Vec<Case>) {
    assert!(!cases.is_empty(), "no case has such a name");
    std::panic::set_hook(Box::new(|_| {}));
    let (queue, totals) = (Mutex::new(cases.into_iter()), Mutex::new(Vec::<Tally>::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let tallies = run_one(case);
                    totals.lock().unwrap().extend(tallies);
                }
            });
        }
    });

    let mut totals = totals.into_inner().unwrap();
    totals.sort_by_key(|tally| tally.kind);
    println!("\n{:<44} {:>6} {:>9}", "", "tried", "survived");
    for tallies in totals.chunk_by(|a, b| a.kind == b.kind) {
        let tried: usize = tallies.iter().map(|tally| tally.tried).sum();
        let failed: usize = tallies.iter().map(|tally| tally.failures.len()).sum();
        println!("{:<44} {tried:>6} {:>9}", tallies[0].kind, tried - failed);
    }
    let is_narrowed = std::env::var_os(ONLY).is_some();
    if totals.iter().any(|tally| (tally.tried == 0 && !is_narrowed) || !tally.failures.is_empty()) {
        std::process::exit(1);
    }
}

fn run_one((name, case): Case) -> Vec<Tally> {
    let (started, mut setup, mut tallies) = (Instant::now(), Tally::new("setting up"), Vec::new());
    setup.run_always("setting up", || tallies = case());
    tallies.extend((!setup.failures.is_empty()).then_some(setup));
    let tried: usize = tallies.iter().map(|tally| tally.tried).sum();
    println!("{name}: {tried} tried in {:.0?}", started.elapsed());
    for failure in tallies.iter().flat_map(|tally| &tally.failures) {
        println!("FAILED {name}: {failure}");
    }
    tallies
}
