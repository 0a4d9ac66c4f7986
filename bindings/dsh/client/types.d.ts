// The parts of DSH's page that the browser half uses.
import type { Result } from '../host/types.js';

export type Translate = (key: string, params?: Record<string, string | number>) => string;

/** Something that still holds some of a conversation, or may. */
export interface Left {
  text: string;
  advice?: string;
  /** Its paths, or the like. */
  details: string[];
}

/** The conversation that the dialog asks about. */
export interface Target {
  sessionId: string;
  title: string;
}

export interface Options {
  dryRun?: boolean;
  unsharedAttachments?: boolean;
  ifIdleSince?: number;
  shownDescendants?: string[];
}

/** Calls the Remote. Never rejects. */
export type DeleteSession = (sessionId: string, options: Options) => Promise<Result>;

export type UseSessions = <T>(select: (list: { byId: Record<string, { title?: string } | undefined> }) => T) => T;

export interface RowProps {
  sessionId: string;
  displayTitle: string;
  t: Translate;
  useMenuOpenState(): [boolean, (open: boolean) => void];
  useSessionAccess(sessionId: string, action: string): boolean;
  ask(target: Target): void;
}

export interface OverlayProps {
  t: Translate;
  useSessions: UseSessions;
  useTarget<T>(select: (target: Target | null) => T): T;
  deleteSession: DeleteSession;
  close(): void;
}

export type RpcReply = { ok: true; value: Result } | { ok: false; error: { message: string } };

export interface Context {
  connection: { rpc: { call(path: string, method: string, payload: { args: object }): Promise<RpcReply> } };
  locale: { register(namespace: string, dictionaries: object): () => void };
  remote: { $on(event: 'api-session/removed', listener: (sessionId: string) => void): unknown };
  slots: {
    inject(name: string, register: () => unknown): unknown;
    register(entry: object, component: unknown): unknown;
  };
  effect(start: () => () => void): unknown;
}
