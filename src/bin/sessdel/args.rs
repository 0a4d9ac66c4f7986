//! The commands, their flags and their help.

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use session_delete::{InfoRequest, Kind, Verify};

use crate::commands::{export::ExportArgs, show::ShowArgs, usage::UsageArgs};
use crate::records::RecordFlags;
use crate::selectors::Selectors;
use crate::sought::Sought;
use crate::time::parse_cutoff;

/// What `--host` takes beside the names of the hosts.
pub const ALL_HOSTS: &str = "all";

/// The names of the hosts.
pub static KNOWN_HOSTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    // A blank host is refused before any home is looked at, and the refusal has the names too.
    let mut request = InfoRequest::default();
    request.host = Some(String::new());
    session_delete::info(&request).known_hosts
});

/// Permanently deletes OpenClaw, DeepSeek Harness (dsh), Codex, Claude Code, opencode and Gemini CLI
/// conversations from disk
#[derive(Parser)]
#[command(name = "sessdel", version, max_term_width = 110)]
#[command(after_help = "\
Examples:
  sessdel demo      # watch it work on throwaway files
  sessdel list      # see what is there
  sessdel delete    # pick conversations, check what will go, confirm

Exit codes: 0 done, 1 refused, 2 usage, 3 partly done, 4 not erased (--require-erased), 130 interrupted.
`find` has grep's.")]
pub enum Command {
    /// List conversations, newest first
    #[command(after_help = "\
Examples:
  sessdel list
  sessdel list --older-than 30d --kind chat,fork
  sessdel list --older-than 2026-01-31 --sort size
  sessdel list --channel telegram --peer 4915
  sessdel list --host codex --host claude-code --project /code/shop
  sessdel list --host openclaw --agent main --json")]
    List(ListArgs),

    /// Read a conversation
    #[command(after_help = "\
On a terminal it is paged, by $PAGER if that is set.

Examples:
  sessdel show agent:main:lisbon
  sessdel show 'Trip to Lisbon' --last 10")]
    Show(ShowArgs),

    /// Save conversations, with their sub-agents and attachments
    #[command(after_help = "\
Each gets a new folder that only you can read.

Examples:
  sessdel export agent:main:lisbon
  sessdel export agent:main:lisbon --format json --output saved")]
    Export(ExportArgs),

    /// Show where the space is, and what would free it
    #[command(after_help = "\
Examples:
  sessdel usage
  sessdel usage --host openclaw --json")]
    Usage(UsageArgs),

    /// Delete conversations by name, or pick them from a list
    #[command(after_help = "\
A conversation's sub-agents go with it, and so do a cron job's runs. Forks stay. A Codex fork that
reads its history from its source needs that: name both.

--channel with --peer takes all of that contact's conversations. Otherwise the selectors limit
the list to pick from.

Examples:
  sessdel delete
  sessdel delete --project /code/shop
  sessdel delete 'Trip to Lisbon'
  sessdel delete --channel telegram --peer 4915
  sessdel delete agent:main:lisbon --dry-run
  sessdel delete agent:main:lisbon --export saved --receipt receipt.json
  sessdel delete agent:main:lisbon --yes --backends
  sessdel delete agent:main:lisbon --yes --json
  sessdel delete agent:main:lisbon --yes --verify all --require-erased")]
    Delete(DeleteArgs),

    /// Delete conversations by age and kind
    #[command(after_help = "\
Skipping a conversation that is in use or that a fork needs, or finding nothing, exits 0.

Examples:
  sessdel prune --older-than 90d --kind chat --dry-run
  sessdel prune --older-than 14d --kind cron-run --kind subagent --yes
  sessdel prune --older-than 7d --kind cron-run --keep-last 5 --yes --quiet
  sessdel prune --older-than 30d --kind remains --host all --yes")]
    Prune(PruneArgs),

    /// Remove what earlier deletes left behind
    #[command(after_help = "\
Examples:
  sessdel sweep
  sessdel sweep --orphans --dry-run --verbose")]
    Sweep(SweepArgs),

    /// Find where a text is stored, without ever printing it
    #[command(after_help = "\
Exit codes: 0 found, 1 not found, 2 could not search everywhere.
With --delete: 0 it was found and is now gone, 3 some of it remains.

Examples:
  sessdel find
  sessdel find 'door code 4711'
  sessdel find --pattern 'code [0-9]{4}'
  sessdel find --ignore-case --text 'door code' --text 4711
  sessdel find --delete --yes < secret.txt")]
    Find(FindArgs),

    /// Take a text, such as a pasted key, out of every conversation, and keep the conversations
    #[command(after_help = "\
It asks for the text without showing it, or reads it from stdin. Settings, instruction files and open
conversations are listed, and not edited. It covers every host, also with --yes or --json.

Exit codes: 0 it is nowhere now, 1 refused, 3 some of it remains.

Examples:
  sessdel redact
  sessdel redact --secrets --dry-run
  sessdel redact --pattern 'code [0-9]{4}' --dry-run
  sessdel redact --yes < secret.txt")]
    Redact(RedactArgs),

    /// Delete from throwaway homes, and show the files before and after
    #[command(after_help = "\
Examples:
  sessdel demo
  sessdel demo --build playground")]
    Demo(DemoArgs),

    /// Run one JSON request from stdin, and print the library's reply
    #[command(after_help = "\
It never asks: a delete request deletes.

Examples:
  echo '{\"op\": \"info\"}' | sessdel call")]
    Call,

    /// Print a shell's completion script
    #[command(after_help = "\
Examples:
  sessdel completions bash > sessdel.bash")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn output(&self) -> Output {
        match self {
            Self::List(ListArgs { json, quiet, .. }) => Output { json: *json, quiet: *quiet, verbose: false },
            Self::Delete(DeleteArgs { output, .. })
            | Self::Prune(PruneArgs { output, .. })
            | Self::Show(ShowArgs { output, .. })
            | Self::Export(ExportArgs { output, .. })
            | Self::Usage(UsageArgs { output, .. })
            | Self::Sweep(SweepArgs { output, .. })
            | Self::Redact(RedactArgs { output, .. })
            | Self::Find(FindArgs { output, .. }) => *output,
            Self::Demo(_) | Self::Call | Self::Completions { .. } => Output::default(),
        }
    }
}

#[derive(Args)]
pub struct ListArgs {
    /// Only those not used for this long, such as 12h, 14d or 6months, or since a date, such as 2026-01-31
    #[arg(long, value_name = "AGE", value_parser = parse_cutoff)]
    pub older_than: Option<u64>,
    /// Only these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kind())]
    pub kinds: Option<Vec<Kind>>,
    #[command(flatten)]
    pub selectors: Selectors,
    /// Spare the newest N that the other flags select in each home and agent, whatever their age
    #[arg(long, value_name = "N")]
    pub keep_last: Option<u32>,
    /// Which come first in each home: the newest, or the largest
    #[arg(long, value_name = "BY", default_value = "date")]
    pub sort: Order,
    /// Print only the names, one to a line
    #[arg(short, long)]
    pub quiet: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Order {
    Date,
    Size,
}

#[derive(Args)]
#[command(mut_group("Selectors", |group| group.conflicts_with("sessions")))]
#[command(mut_arg("peer", |peer| peer.requires("channel")))]
pub struct DeleteArgs {
    /// Names as `sessdel list` shows them or, without --yes, a transcript's id, a unique prefix or a title.
    /// Without any, pick from a list
    #[arg(value_name = "SESSION")]
    pub sessions: Vec<String>,
    #[command(flatten)]
    pub selectors: Selectors,
    #[command(flatten)]
    pub consent: Consent,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub backends: BackendFlags,
    #[command(flatten)]
    pub records: RecordFlags,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Args)]
pub struct PruneArgs {
    /// Those not used for this long, such as 12h, 14d or 6months, or since a date, such as 2026-01-31
    #[arg(long, value_name = "AGE", value_parser = parse_cutoff)]
    pub older_than: u64,
    /// The kinds to delete. A `cron` job takes its runs with it; a `cron-run` goes alone; `remains` have lost
    /// their log
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kind(), required = true)]
    pub kinds: Vec<Kind>,
    #[command(flatten)]
    pub selectors: Selectors,
    /// Spare the newest N that the other flags select in each home and agent, whatever their age
    #[arg(long, value_name = "N")]
    pub keep_last: Option<u32>,
    #[command(flatten)]
    pub consent: Consent,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub backends: BackendFlags,
    #[command(flatten)]
    pub records: RecordFlags,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Args)]
pub struct SweepArgs {
    /// Also remove what has no known owner. If a host lost its index, these are real conversations
    #[arg(long)]
    pub orphans: bool,
    #[command(flatten)]
    pub consent: Consent,
    #[command(flatten)]
    pub backends: BackendFlags,
    #[command(flatten)]
    pub records: RecordFlags,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Args)]
#[command(mut_group("Consent", |group| group.requires("delete")))]
#[command(mut_group("Reach", |group| group.requires("delete")))]
#[command(mut_group("BackendFlags", |group| group.requires("delete")))]
#[command(mut_group("RecordFlags", |group| group.requires("delete")))]
pub struct FindArgs {
    #[command(flatten)]
    pub sought: Sought,
    /// Find it in any letter case
    #[arg(short, long, conflicts_with = "secrets")]
    pub ignore_case: bool,
    /// Offer to delete the conversations that hold it, then search again. With --yes, a main chat goes too
    #[arg(long)]
    pub delete: bool,
    #[command(flatten)]
    pub consent: Consent,
    #[command(flatten)]
    pub reach: Reach,
    #[command(flatten)]
    pub backends: BackendFlags,
    #[command(flatten)]
    pub records: RecordFlags,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Args)]
pub struct RedactArgs {
    #[command(flatten)]
    pub sought: Sought,
    #[command(flatten)]
    pub consent: Consent,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub home: HomeFlags,
}

#[derive(Args)]
pub struct DemoArgs {
    /// Only build the homes, in this new folder, to try the other commands on
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    pub build: Option<PathBuf>,
}

#[derive(Args, Clone, Copy)]
pub struct Consent {
    /// Show what would go, and change nothing
    #[arg(short = 'n', long)]
    pub dry_run: bool,
    /// Do not ask. Needed where there is no terminal
    #[arg(short, long)]
    pub yes: bool,
}

impl Consent {
    pub fn will_ask(self) -> bool {
        !self.dry_run && !self.yes
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Reach {
    /// Leave the sub-agents beneath a conversation
    #[arg(long)]
    pub no_cascade: bool,
    /// dsh: also remove attachments that no other conversation uses
    #[arg(long)]
    pub unshared_attachments: bool,
    /// OpenClaw: have this home's running gateway drop them first. If it cannot be reached, delete nothing
    #[arg(long)]
    pub gateway: bool,
    /// Where to search for other copies: in what no surviving conversation owns (the default), in all, or not
    #[arg(long, value_name = "WHERE", value_parser = verify())]
    pub verify: Option<Verify>,
    /// Still delete, but exit with 4 unless each one is erased and checked. With --dry-run: unless it would be
    #[arg(long)]
    pub require_erased: bool,
}

impl Reach {
    pub fn verify(self) -> Verify {
        self.verify.unwrap_or_default()
    }
}

#[derive(Args)]
pub struct BackendFlags {
    /// OpenClaw: also delete the copies that Codex and Claude Code keep in your own homes of them
    #[arg(long)]
    pub backends: bool,
    /// OpenClaw: also delete the copies that HOST keeps in the home DIR. May be repeated
    #[arg(long = "backend-root", value_name = "HOST=DIR", value_parser = backend_root)]
    pub backend_roots: Vec<(String, PathBuf)>,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Output {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Show every path, in full
    #[arg(short, long)]
    pub verbose: bool,
    /// Print only warnings and errors, as a scheduled job should
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
}

#[derive(Args, Default)]
#[command(
    next_help_heading = "Where (default: each host's own home; with --yes or --json, only OpenClaw's and dsh's)"
)]
pub struct HomeFlags {
    #[arg(long, value_delimiter = ',')]
    #[arg(help = format!("Only this host: {} or {ALL_HOSTS}. May be repeated", KNOWN_HOSTS.join(", ")))]
    pub host: Vec<String>,
    /// The host's state folder, such as a copy of ~/.openclaw, ~/.dsh, ~/.codex or ~/.claude
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    pub root: Option<PathBuf>,
    /// The home of `openclaw --profile NAME`
    #[arg(long, value_name = "NAME", conflicts_with = "root")]
    pub profile: Option<String>,
    /// The temp folder that the host uses, if it is not yours
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    pub temp_dir: Option<PathBuf>,
    /// A folder outside the home where the host keeps a store, a workspace or its state. May be repeated
    #[arg(long = "extra-root", value_name = "DIR", value_parser = absolute_path())]
    pub extra_roots: Vec<PathBuf>,
}

fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["main", "chat", "fork", "subagent", "cron", "cron-run", "remains"])
        .try_map(|name| serde_json::from_value(name.into()))
}

fn verify() -> impl TypedValueParser<Value = Verify> {
    PossibleValuesParser::new(["unclaimed", "all", "off"]).try_map(|name| serde_json::from_value(name.into()))
}

fn backend_root(text: &str) -> Result<(String, PathBuf), String> {
    let (host, folder) = text.split_once('=').ok_or("write it as HOST=DIR, such as codex=~/.codex")?;
    if !KNOWN_HOSTS.iter().any(|known| known == host) {
        return Err(format!("HOST has to be {}", KNOWN_HOSTS.join(" or ")));
    }
    Ok((host.into(), absolute(folder.into()).map_err(|error| error.to_string())?))
}

pub fn absolute_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(absolute)
}

/// The library takes no relative path. A shell leaves a `~` after `=` as it is, and Windows' shells any.
fn absolute(path: PathBuf) -> std::io::Result<PathBuf> {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    std::path::absolute(in_home.unwrap_or(path))
}
