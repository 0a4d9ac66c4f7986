import type {
  DeleteReply,
  DeleteRequest,
  ExportReply,
  ExportRequest,
  FindReply,
  FindRequest,
  InfoReply,
  InfoRequest,
  KnownHost,
  ListReply,
  ListRequest,
  Reason,
  RedactReply,
  RedactRequest,
  SessionResult,
  ShowReply,
  ShowRequest,
  SweepReply,
  SweepRequest,
  UsageReply,
  UsageRequest,
} from './wire.js';

export type * from './wire.js';

/** Any string is allowed, and an editor suggests the known ones. */
export type HostName = KnownHost | (string & {});

/** A reply or a result on which testing `ok` shows that `reason` and `message` are there. */
export type Answer<T> = T & ({ ok: true } | { ok: false; reason: Reason; message: string });
export type DeleteAnswer = Answer<Omit<DeleteReply, 'results'> & { results: Answer<SessionResult>[] }>;

/** Calls a method of the OpenClaw gateway. Its result is not used. */
export type Rpc = (method: string, params: Record<string, unknown>) => unknown;

export interface GatewayOptions {
  /** OpenClaw: lets a running gateway delete first. If it throws, rejects or hangs, the delete goes on without it. */
  rpc?: Rpc;
  /** How long to wait for each `rpc` call. Default: 20000. */
  rpcTimeoutMs?: number;
}

export type DeleteOptions = Omit<DeleteRequest, 'op' | 'host' | 'sessions' | 'viaHost'> & GatewayOptions;
export type ListOptions = Omit<ListRequest, 'op' | 'host'>;
export type ShowOptions = Omit<ShowRequest, 'op' | 'host' | 'session'>;
export type ExportOptions = Omit<ExportRequest, 'op' | 'host' | 'session'>;
export type UsageOptions = Omit<UsageRequest, 'op' | 'host'>;
export type SweepOptions = Omit<SweepRequest, 'op' | 'host'>;
/** A text, any of several, a regular expression in Rust's syntax, or keys and tokens of well-known shapes. */
export type Sought = string | string[] | { pattern: string } | { secrets: true };
type SoughtFields = 'text' | 'texts' | 'pattern' | 'secrets';
export type FindOptions = Omit<FindRequest, 'op' | 'host' | SoughtFields>;
export type RedactOptions = Omit<RedactRequest, 'op' | 'host' | SoughtFields>;
export type InfoOptions = Omit<InfoRequest, 'op'>;
export type Reply = DeleteReply | ListReply | SweepReply | FindReply | InfoReply;

/**
 * Runs a request, given as an object or as JSON, off the event loop.
 *
 * As with every function here, a refusal is a reply with `ok: false`. The promise rejects only when the addon cannot
 * be loaded.
 */
export function call(request: DeleteRequest): Promise<DeleteAnswer>;
export function call(request: ListRequest & { op: 'list' }): Promise<Answer<ListReply>>;
export function call(request: ShowRequest & { op: 'show' }): Promise<Answer<ShowReply>>;
export function call(request: ExportRequest & { op: 'export' }): Promise<Answer<ExportReply>>;
export function call(request: UsageRequest & { op: 'usage' }): Promise<Answer<UsageReply>>;
export function call(request: SweepRequest & { op: 'sweep' }): Promise<Answer<SweepReply>>;
export function call(request: FindRequest & { op: 'find' }): Promise<Answer<FindReply>>;
export function call(request: RedactRequest & { op: 'redact' }): Promise<Answer<RedactReply>>;
export function call(request: InfoRequest & { op: 'info' }): Promise<Answer<InfoReply>>;
export function call(request: string): Promise<Answer<Reply>>;

/** Permanently deletes a conversation and its sub-agents. Only its result's `erased` says that no copy is left. */
export function deleteSession(host: HostName, session: string, options?: DeleteOptions): Promise<DeleteAnswer>;

/** Deletes several conversations, rewriting each shared store once. `results` follows their order. */
export function deleteSessions(
  host: HostName,
  sessions: readonly string[],
  options?: DeleteOptions,
): Promise<DeleteAnswer>;

/** Lists conversations, newest first. */
export function listSessions(host: HostName, options?: ListOptions): Promise<Answer<ListReply>>;

/** Gives what was said in a conversation, the oldest first. */
export function showSession(host: HostName, session: string, options?: ShowOptions): Promise<Answer<ShowReply>>;

/** Makes a document of a conversation and its sub-agents, and names the files to copy with it. It writes nothing. */
export function exportSession(host: HostName, session: string, options?: ExportOptions): Promise<Answer<ExportReply>>;

/** Measures a home, by kind of place. */
export function usage(host: HostName, options?: UsageOptions): Promise<Answer<UsageReply>>;

/** Removes what is provably left from conversations that were deleted earlier. */
export function sweep(host: HostName, options?: SweepOptions): Promise<Answer<SweepReply>>;

/** Finds the places that hold a text. */
export function find(host: HostName, sought: Sought, options?: FindOptions): Promise<Answer<FindReply>>;

/** Replaces a text wherever the host keeps conversations, and keeps those. `kept` says where it is left. */
export function redact(host: HostName, sought: Sought, options?: RedactOptions): Promise<Answer<RedactReply>>;

/** Gives the library's version, the hosts' names, and their homes on this machine. For every host's, pass `allHosts`. */
export function info(options?: InfoOptions): Promise<Answer<InfoReply>>;
