// Generated from include/session_delete.schema.json. To refresh: npm run generate

/**
 * Why a request, or one session of it, did not succeed.
 */
export type Reason =
  | 'invalid-request'
  | 'invalid-id'
  | 'unknown'
  | 'active'
  | 'changed'
  | 'out-of-scope'
  | 'busy'
  | 'unreadable-store'
  | 'unsupported-version'
  | 'call-host'
  | 'partial'
  | 'internal'
  | 'wrong-host'
  | 'needed';
/**
 * The kind of place that was removed, edited or kept.
 */
export type What =
  | (
      | 'transcript'
      | 'archive'
      | 'checkpoint'
      | 'trajectory'
      | 'pointer'
      | 'lock'
      | 'temp'
      | 'attachment'
      | 'index'
      | 'index-copy'
      | 'cache'
      | 'records'
      | 'memory'
      | 'database'
      | 'schedule'
      | 'log'
      | 'other'
    )
  | 'history';
/**
 * Why a place still holds some of a conversation.
 */
export type Why =
  | 'fork'
  | 'parent'
  | 'shared'
  | 'outside'
  | 'unproven'
  | 'log'
  | 'note'
  | 'job'
  | 'not-compacted'
  | 'unreadable'
  | 'origin'
  | 'backend'
  | 'worktree'
  | 'found'
  | 'in-memory'
  | 'snapshot'
  | 'published'
  | 'config'
  | 'active'
  | 'structure'
  | 'signed'
  | 'encoded';
export type WarningCode =
  'host-running' | 'orphans' | 'mentions-unchecked' | 'store-moved' | 'removes-worktree' | 'search-incomplete';
/**
 * A store that a running DSH rewrites from memory.
 */
export type CallerStore = 'workspace' | 'schedule';
/**
 * What one of DSH's stores holds.
 */
export type StoreContent = ('logs' | 'storages' | 'attachments' | 'search') | 'spills';
/**
 * Where a delete searches for the conversation.
 */
export type Verify = 'off' | 'unclaimed' | 'all';
export type ViaHost = 'available' | 'done';
export type ExportFormat = 'markdown' | 'json';
export type KnownHost = 'openclaw' | 'dsh' | 'codex' | 'claude-code' | 'opencode' | 'gemini-cli';
/**
 * What a conversation is to its host.
 */
export type Kind = ('main' | 'chat' | 'fork' | 'subagent' | 'cron' | 'cron-run') | 'remains';
/**
 * Who speaks. A `tool` message is a call, its result, or another agent's report.
 */
export type Role = 'user' | 'assistant' | 'tool';

export interface Wire {
  deleteReply?: DeleteReply;
  deleteRequest?: DeleteRequest;
  exportReply?: ExportReply;
  exportRequest?: ExportRequest;
  findReply?: FindReply;
  findRequest?: FindRequest;
  infoReply?: InfoReply;
  infoRequest?: InfoRequest;
  listReply?: ListReply;
  listRequest?: ListRequest;
  redactReply?: RedactReply;
  redactRequest?: RedactRequest;
  showReply?: ShowReply;
  showRequest?: ShowRequest;
  sweepReply?: SweepReply;
  sweepRequest?: SweepRequest;
  usageReply?: UsageReply;
  usageRequest?: UsageRequest;
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface DeleteReply {
  /**
   * With `viaHost`: the gateway calls to make once this reply, the last, is in. No request follows them.
   */
  afterCalls?: HostCall[];
  bytes: number;
  /**
   * The gateway calls to make, in order, when a result is `call-host`.
   */
  calls?: HostCall[];
  dryRun: boolean;
  message?: string;
  ok: boolean;
  reason?: Reason;
  /**
   * One for each of `sessions`, in its order.
   */
  results: SessionResult[];
  /**
   * What the search for other copies read.
   */
  searched?: Searched;
  /**
   * With `countTokens`: by how much the totals that are added up from the host's logs will fall.
   */
  tokens?: number;
  warnings: Warning[];
}
/**
 * A call to the host's own API.
 */
export interface HostCall {
  method: string;
  params: {
    [k: string]: unknown;
  };
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface SessionResult {
  /**
   * The size of the removed files and of the deleted transcript rows.
   */
  bytes: number;
  /**
   * The sub-agent sessions that go with it.
   */
  descendants: string[];
  edited: Edited[];
  /**
   * It is gone: it is `ok`, nothing is `kept`, there is no warning, and the search ran to its end.
   */
  erased?: boolean;
  failed: Failed[];
  kept: Kept[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  removed: Removed[];
  session: string;
}
export interface Edited {
  path: string;
  what: What;
}
/**
 * A path that could not be changed or read.
 */
export interface Failed {
  error: string;
  path: string;
}
/**
 * A place that still holds some of a conversation.
 */
export interface Kept {
  /**
   * DSH: the id of the attachment, which can have several places. A scaled copy of an unknown picture has none.
   */
  attachment?: string;
  /**
   * For `backend`: the host that has the copy.
   */
  host?: string;
  path: string;
  /**
   * For a sweep's `unproven`: how many rows of `table`.
   */
  rows?: number;
  /**
   * The surviving conversation that has or uses it.
   */
  session?: string;
  /**
   * The table, when `path` is a database.
   */
  table?: string;
  what?: What & string;
  why: Why;
}
export interface Removed {
  bytes: number;
  path: string;
  what: What;
}
export interface Searched {
  bytes: number;
  files: number;
}
export interface Warning {
  code: WarningCode;
  message: string;
}
/**
 * Deletes conversations by name.
 */
export interface DeleteRequest {
  /**
   * Only with `dryRun`: preview a session whose writer the caller will stop first.
   */
  assumeIdle?: boolean;
  /**
   * OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
   */
  backendRoots?: {
    [k: string]: string;
  };
  /**
   * DSH: the stores that the caller edits itself, through the running host.
   */
  callerEdits?: CallerStore[];
  /**
   * Also delete every sub-agent session beneath each. Never forks.
   */
  cascade?: boolean;
  /**
   * Only with `dryRun`: read the logs to give `tokens`.
   */
  countTokens?: boolean;
  /**
   * Same checks, same reply, no change.
   */
  dryRun?: boolean;
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  /**
   * Refuse, as `changed`, a session whose tree was used after this time (ms since 1970).
   */
  ifIdleSince?: number;
  /**
   * Sessions that the caller knows to be live. They are refused as `active`.
   */
  liveSessions?: string[];
  op?: 'delete';
  /**
   * OpenClaw, with `viaHost`: let the gateway remove the conversation's worktree, uncommitted work included.
   */
  removeWorktree?: boolean;
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * Keys or ids, as `list` gives them.
   */
  sessions: string[];
  /**
   * OpenClaw, with `viaHost`: have the gateway stop a conversation in mid-run.
   */
  stopActive?: boolean;
  /**
   * DSH: where the running host says that its stores are, which no patch file may show.
   */
  stores?: HostStore[];
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
  /**
   * DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
   */
  unsentAttachments?: {
    [k: string]: string[];
  };
  /**
   * DSH: also remove attachments that no other conversation uses.
   */
  unsharedAttachments?: boolean;
  /**
   * Where to search for what no rule removes.
   */
  verify?: Verify & string;
  /**
   * OpenClaw: the caller's step in the exchange with a running gateway.
   */
  viaHost?: ViaHost;
}
/**
 * One of a running DSH's stores. It is cleaned only under the root or `extraRoots`, and is otherwise `kept`.
 */
export interface HostStore {
  holds: StoreContent;
  /**
   * Its folder, or the search database's file. Left out for a store that is not on this disk.
   */
  path?: string;
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface ExportReply {
  /**
   * The files to copy along with it. A damaged log is among them.
   */
  attachments: ExportedFile[];
  message?: string;
  /**
   * How many messages it has.
   */
  messages: number;
  /**
   * A name for the document that is safe on every system.
   */
  name: string;
  ok: boolean;
  reason?: Reason;
  /**
   * The document. Files that the host keeps inside its messages are in it.
   */
  text: string;
  /**
   * Places that could not be read in full. Messages may be missing.
   */
  unreadable: Failed[];
}
export interface ExportedFile {
  /**
   * A name for the copy that is safe on every system, and unique in this export.
   */
  name: string;
  path: string;
}
/**
 * Makes a document of a conversation and its sub-agents. It writes nothing.
 */
export interface ExportRequest {
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  format?: ExportFormat & string;
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  op?: 'export';
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * A key or an id, as `list` gives it.
   */
  session: string;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface FindReply {
  matches: Match[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  /**
   * The folders that it does not search: installed code, and the user's own files.
   */
  skipped?: string[];
  /**
   * Places that could not be searched in full. The text may be there.
   */
  unreadable: Failed[];
}
export interface Match {
  path: string;
  /**
   * The conversation that this place belongs to, where known.
   */
  session?: string;
  /**
   * The table, when the text is in a row. Absent for a database's raw bytes.
   */
  table?: string;
}
/**
 * Searches every place where the host keeps text.
 */
export interface FindRequest {
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  ignoreCase?: boolean;
  op?: 'find';
  /**
   * A regular expression, as Rust's `regex` reads it.
   */
  pattern?: string;
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * Well-known shapes of keys and tokens.
   */
  secrets?: boolean;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
  /**
   * The exact text. Give one of `text`, `texts`, `pattern` and `secrets`.
   */
  text?: string;
  /**
   * Any of these.
   */
  texts?: string[];
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface InfoReply {
  /**
   * The homes that exist on this machine.
   */
  hosts: FoundHome[];
  /**
   * Every name that `host` takes.
   */
  knownHosts?: KnownHost[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  version: string;
}
export interface FoundHome {
  host: string;
  /**
   * Set for a home that the host uses only when started with this profile.
   */
  profile?: string;
  root: string;
}
/**
 * Asks for the library's version and the homes on this machine.
 */
export interface InfoRequest {
  /**
   * With neither `host` nor `root`: also the homes of the hosts other than OpenClaw and DSH.
   */
  allHosts?: boolean;
  extraRoots?: string[];
  /**
   * Only this host.
   */
  host?: KnownHost | (string & {});
  op?: 'info';
  /**
   * Look only here, and say which host's home it is.
   */
  root?: string;
  tempDir?: string;
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface ListReply {
  /**
   * OpenClaw: all of the home's agents, whatever the filters.
   */
  agents?: string[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  /**
   * Newest first.
   */
  sessions: SessionInfo[];
  /**
   * With `peer`: those that may have its messages, and are left out since they are not its alone.
   */
  shared?: string[];
  unreadable: Failed[];
}
export interface SessionInfo {
  /**
   * A live writer owns it or a descendant, or we cannot tell.
   */
  active: boolean;
  /**
   * The OpenClaw agent that it belongs to.
   */
  agent?: string;
  /**
   * Its own size on disk, without its descendants.
   */
  bytes: number;
  /**
   * The OpenClaw channel that it belongs to, or else the last one that it talked on.
   */
  channel?: string;
  /**
   * The ids of its transcripts, earlier ones included, where they differ from `session`.
   */
  ids?: string[];
  kind: Kind;
  /**
   * The conversation that spawned it, that it was forked from, or whose run it is.
   */
  parent?: string;
  /**
   * The id of the one contact or group that it is with. Escape it before showing it.
   */
  peer?: string;
  /**
   * The folder that it began in, for a host that works in one. Escape it before showing it.
   */
  project?: string;
  session: string;
  /**
   * The user's or the model's text, as stored: escape it before showing it.
   */
  title?: string;
  /**
   * The newest activity in its tree (ms since 1970).
   */
  updatedAt: number;
}
/**
 * Lists conversations.
 */
export interface ListRequest {
  /**
   * Only this OpenClaw agent's.
   */
  agent?: string;
  /**
   * Only those of this OpenClaw channel, such as `telegram`.
   */
  channel?: string;
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  /**
   * Only those whose tree was not used after this time (ms since 1970).
   */
  idleSince?: number;
  /**
   * Leave out each agent's newest this many that the other filters match, whatever their age.
   */
  keepLast?: number;
  /**
   * Only these kinds. An empty list matches nothing.
   */
  kinds?: Kind[];
  op?: 'list';
  /**
   * Only those with this contact or group, by its whole id. Never a main chat.
   */
  peer?: string;
  /**
   * Only those that began in this very folder.
   */
  project?: string;
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
}
/**
 * Where a path or a name has the text in it, that part is given as `*`.
 */
export interface RedactReply {
  dryRun: boolean;
  edited: Redacted[];
  failed: Failed[];
  /**
   * Where the text still is, or may be.
   */
  kept: Kept[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  /**
   * The folders that it does not search.
   */
  skipped: string[];
  warnings: Warning[];
}
/**
 * A place in which the text was replaced.
 */
export interface Redacted {
  /**
   * How often. 0 for a database that was only compacted, and for a record that only got a file's new hash.
   */
  count: number;
  path: string;
  /**
   * The conversation that this place belongs to, where known.
   */
  session?: string;
  table?: string;
  what: What;
}
/**
 * Replaces a text wherever the host keeps conversations, and keeps every conversation.
 */
export interface RedactRequest {
  /**
   * Same checks, same reply, no change.
   */
  dryRun?: boolean;
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  /**
   * Sessions that the caller knows to be live. They are kept as `active`.
   */
  liveSessions?: string[];
  op?: 'redact';
  /**
   * A regular expression. It stands for the distinct values that it matches, at most 100.
   */
  pattern?: string;
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * Every key and token of a well-known shape.
   */
  secrets?: boolean;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
  /**
   * The exact text, of 8 characters or more. Give one of `text`, `texts`, `pattern` and `secrets`.
   */
  text?: string;
  texts?: string[];
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface ShowReply {
  message?: string;
  /**
   * The oldest first, earlier histories included.
   */
  messages: Message[];
  ok: boolean;
  reason?: Reason;
  /**
   * Places that could not be read in full. Messages may be missing.
   */
  unreadable: Failed[];
}
export interface Message {
  /**
   * In ms since 1970, where the host has a time.
   */
  at?: number;
  role: Role;
  /**
   * As stored: escape it before showing it.
   */
  text: string;
}
/**
 * Reads what was said in a conversation.
 */
export interface ShowRequest {
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  /**
   * Only this many messages, from the end.
   */
  last?: number;
  op?: 'show';
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * A key or an id, as `list` gives it.
   */
  session: string;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface SweepReply {
  /**
   * The size of the removed files and of the deleted transcript rows.
   */
  bytes: number;
  dryRun: boolean;
  edited: Edited[];
  failed: Failed[];
  kept: Kept[];
  message?: string;
  ok: boolean;
  reason?: Reason;
  removed: Removed[];
  warnings: Warning[];
}
/**
 * Removes what is provably left from deleted conversations.
 */
export interface SweepRequest {
  /**
   * OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
   */
  backendRoots?: {
    [k: string]: string;
  };
  /**
   * DSH: the stores that the running host has in memory. They are left alone.
   */
  callerEdits?: CallerStore[];
  /**
   * Same checks, same reply, no change.
   */
  dryRun?: boolean;
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  op?: 'sweep';
  /**
   * Also remove what has no known owner.
   */
  orphans?: boolean;
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * DSH: where the running host says that its stores are, which no patch file may show.
   */
  stores?: HostStore[];
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
  /**
   * DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
   */
  unsentAttachments?: {
    [k: string]: string[];
  };
}
/**
 * Whether it worked. `reason` and `message` are there exactly when `ok` is false.
 */
export interface UsageReply {
  /**
   * The size of every file in the root, in `extraRoots` and in the host's own temp folders.
   */
  bytes: number;
  message?: string;
  ok: boolean;
  /**
   * One for each kind of place, the largest first. They add up to `bytes`.
   */
  parts: UsagePart[];
  reason?: Reason;
  /**
   * Places that could not be measured.
   */
  unreadable: Failed[];
}
export interface UsagePart {
  bytes: number;
  files: number;
  /**
   * Where most of it lies: up to three files or folders.
   */
  largest: UsagePlace[];
  /**
   * How much of `bytes` is the own files and rows of the conversations that `list` gives.
   */
  listed: number;
  what: What;
}
export interface UsagePlace {
  bytes: number;
  path: string;
}
/**
 * Asks where a home's space is.
 */
export interface UsageRequest {
  /**
   * Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
   * may also be the file of its search database, and for opencode its state folder.
   */
  extraRoots?: string[];
  /**
   * One of `info`'s `knownHosts`, such as `openclaw`.
   */
  host: KnownHost | (string & {});
  op?: 'usage';
  /**
   * The host's state directory. Default: as the host finds it.
   */
  root?: string;
  /**
   * The directory that holds the host's temp folders. Default: as the host finds it.
   */
  tempDir?: string;
}
