// The Remote's result, and the parts of DSH that the host half uses. DSH publishes no types that we could import.
import type {
  DeleteReply,
  DeleteRequest,
  Failed,
  Kept,
  ListReply,
  ListRequest,
  Searched,
  Verify,
  Warning,
} from '../../node/types/wire.js';

export type Reason = 'invalid-id' | 'active' | 'changed' | 'unknown' | 'wrong-host' | 'partial' | 'failed';

/** Narrows a reason, so that the dialog can explain it in the user's language. */
export type Cause = 'working' | 'restart' | 'locked' | 'moved' | 'addon';

export type { Failed, Kept };

/** What happened or, in a dry run, what would. */
export interface Result {
  ok: boolean;
  reason?: Reason;
  cause?: Cause;
  message?: string;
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

export interface Request {
  sessionId: string;
  dryRun: boolean;
  unsharedAttachments: boolean;
  ifIdleSince?: number;
  shownDescendants?: string[];
  verify?: Verify;
}

/** The library's `call`. */
export interface Library {
  (request: DeleteRequest): Promise<DeleteReply>;
  (request: ListRequest & { op: 'list' }): Promise<ListReply>;
}

/** A loaded conversation's log. `seq` counts its events, saved or not. */
export interface Session {
  id: string;
  seq: number;
}

export interface Activity {
  kind: string;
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
  spillStore: { root?: string };
  sessionQuery: { config?: { path?: string } };
  sessionController: { list(request: object): Promise<{ items: { sessionId: string }[] }> };
  schedule: { catalog(): Promise<Task[]>; delete(task: Task): Promise<unknown> };
}

export interface Context {
  root: Context;
  agents: { get(id: string): object | undefined };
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
