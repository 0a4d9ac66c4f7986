// The Remote's result, and the parts of DSH that the host half uses. DSH publishes no types that we could import.
import type {
  DeleteReply,
  DeleteRequest,
  ExportReply,
  ExportRequest,
  Failed,
  Kept,
  ListReply,
  ListRequest,
  Searched,
  SweepReply,
  SweepRequest,
  Verify,
  Warning,
} from '../../node/types/wire.js';

export type Reason = 'invalid-id' | 'active' | 'changed' | 'unknown' | 'wrong-host' | 'partial' | 'failed';

/** Narrows a reason, so that the dialog can explain it in the user's language. */
export type Cause = 'working' | 'restart' | 'locked' | 'moved' | 'addon';

export type { Failed, Kept };

export interface Status {
  ok: boolean;
  reason?: Reason;
  cause?: Cause;
  message?: string;
  /** With `working`: DSH's names for what runs, such as `turn`, `subagent` and `job`. */
  work?: string[];
}

/** What happened or, in a dry run, what would. */
export interface Result extends Status {
  /** It is deleted, and the library's search found no other copy. Never in a dry run. */
  erased: boolean;
  /** What that search read. Absent when only DSH's records were left, so that there was none. */
  searched?: Searched;
  descendants: string[];
  bytes: number;
  schedules: number;
  kept: Kept[];
  failed: Failed[];
  warnings: Warning[];
  /** In a dry run that was given no `ifIdleSince`: the one to delete with. */
  previewedAt?: number;
}

export interface Listed {
  sessionId: string;
  title: string;
  updatedAt: number;
  /** With its sub-agents. */
  bytes: number;
  /** The same for a conversation and its forks. */
  family: string;
  archived: boolean;
  pinned: boolean;
}

export type Leftovers = Status & Pick<SweepReply, 'bytes' | 'removed' | 'edited' | 'kept' | 'failed' | 'warnings'>;

/** What each route gives. One that is not `ok` may have only its status. */
export interface Replies {
  deleteSessions: Status & { results: Result[] };
  listSessions: Status & { sessions: Listed[]; unreadable: Failed[] };
  goneSessions: Status & { home: string; gone: string[] };
  stopSession: Status;
  exportSession: Status & { name: string; text: string; files: { name: string; base64: string }[]; missing: Failed[] };
  clearLeftovers: Leftovers;
}

/** The ids of each conversation's uploads that are not sent yet. */
export type Unsent = Record<string, string[]>;

export interface Request {
  sessionIds: string[];
  dryRun: boolean;
  unsharedAttachments?: boolean;
  unsent?: Unsent;
  ifIdleSince?: number;
  shownDescendants?: string[];
  verify?: Verify;
}

/** The library's `call`. */
export interface Library {
  (request: DeleteRequest): Promise<DeleteReply>;
  (request: ListRequest & { op: 'list' }): Promise<ListReply>;
  (request: SweepRequest & { op: 'sweep' }): Promise<SweepReply>;
  (request: ExportRequest & { op: 'export' }): Promise<ExportReply>;
}

/** A loaded conversation's log. `seq` counts its events, saved or not. */
export interface Session {
  id: string;
  seq: number;
}

export interface Activity {
  kind: string;
  items?: { id: string }[];
}

export interface Task {
  id: string;
  sessionId: string;
}

export type Disposer = (() => unknown) & Record<symbol, { label?: string } | undefined>;

export interface WorkspaceRegistry {
  readonly archivedSessionIds: readonly string[];
  readonly pinnedSessionIds: readonly string[];
  list(): { sessionIds: readonly string[]; detachSession(id: string): Promise<void> }[];
  archiveSession(id: string): Promise<void>;
  unarchiveSession(id: string): Promise<void>;
  pinSession(id: string): Promise<void>;
  unpinSession(id: string): Promise<void>;
}

/** Services that a profile may lack or replace. */
export interface OptionalServices {
  profileContext: { home: string };
  storage: { backend: { get(name: string): { root?: string } } };
  attachments: { root?: string };
  fileUploads: { stagedFiles?: WeakMap<Session, Map<string, { file: { attachmentId: string } }>> };
  jobs: { kill(id: string, sessionId: string, reason: string): unknown };
  spillStore: { root?: string };
  sessionQuery: { config?: { path?: string } };
  sessionController: { list(request: object): Promise<{ items: { sessionId: string }[] }> };
  schedule: { catalog(): Promise<Task[]>; delete(task: Task): Promise<unknown> };
}

export interface Context {
  root: Context;
  agents: { get(id: string): { cancel(by: { kind: 'user' }, options: { keepInbox: boolean }): void } | undefined };
  sessions: { get(id: string): Session | undefined; list(): Session[]; flush(session: Session): Promise<unknown> };
  sessionPersistence: { root?: string; stat(id: string): Promise<object | undefined> };
  storageDomain: {
    config: { backend: string; routes?: Record<string, string> };
    get(name: string): { table(name: string): { delete(key: string): Promise<boolean> } } | undefined;
  };
  workspaceRegistry: WorkspaceRegistry;
  registry: { values(): Iterable<{ fibers: Iterable<{ _disposables?: Iterable<Disposer> }> }> };
  get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined;
  effect(start: () => () => unknown): unknown;
  emit(event: string, payload: unknown): void;
  on(
    event: 'workspace/session-activity',
    listener: (query: { sessionId: string }, next: () => Promise<Activity[]>) => Promise<Activity[]>,
    options: { prepend: boolean },
  ): () => void;
  waterfall(event: string, query: { sessionId: string }, last: () => Promise<Activity[]>): Promise<Activity[]>;
}
