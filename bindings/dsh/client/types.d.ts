// The browser half's own types, and the parts of DSH's page that it uses.
import type { Listed, Replies, Result, Status } from '../host/types.js';

export type Translate = (key: string, params?: Record<string, string | number>) => string;

/** What only the browser knows: the host was not reached, its answer was lost, or it was never asked. */
export type Problem = Status & { link?: 'offline' | 'cut' | 'skipped' };

export type Answer<Route extends keyof Replies> = Problem & Partial<Replies[Route]>;

/** Calls a route of the Remote. Never rejects. */
export type Remote = <Route extends keyof Replies>(route: Route, args: object) => Promise<Answer<Route>>;

/** A conversation that the dialog asks about. */
export type Target = Pick<Listed, 'sessionId' | 'title'> & { family?: string };

export interface Outcome {
  target: Target;
  result: Result & Problem;
}

/** A conversation's preview: as it is, and with the attachments' box ticked. */
export interface Preview extends Outcome {
  withAttachments: Result & Problem;
}

/** Something that still holds some of a conversation, or may. */
export interface Left {
  text: string;
  advice: string;
  /** Its paths, or the like. */
  details: string[];
}

/** What opens the dialog. */
export interface Question {
  targets: Target[];
  /** The sidebar row that takes the focus afterwards. */
  row?: string;
  onDone?(outcomes: Outcome[]): void;
}

export interface Summary {
  id: string;
  title?: string;
  blank?: boolean;
  updatedAt?: number;
  retainedBy: { mainView?: number };
}

export type Hook<State> = <T>(select: (state: State) => T) => T;

export interface SessionList {
  byId: Record<string, Summary | undefined>;
}

/** What DSH gives every slot, and our Remote. */
export interface SlotProps {
  t: Translate;
  remote: Remote;
  useSessions: Hook<SessionList>;
  useSessionStatus: Hook<Map<string, { pendingInteraction?: object }>>;
}

export interface RowProps {
  sessionId: string;
  displayTitle: string;
  t: Translate;
  useMenuOpenState(): [boolean, (open: boolean) => void];
  useSessionAccess(sessionId: string, action: string): boolean;
  useShortcuts: Hook<{ id: string }[]>;
  ask(question: Question): void;
}

export type RpcReply = { ok: true; value: object } | { ok: false; error: { message: string } };

export interface Context {
  connection: { rpc: { call(path: string, method: string, payload: { args: object }): Promise<RpcReply> } };
  layout: { panelInfo: { getSnapshot(): { activePanelId: string | null } } };
  locale: { register(namespace: string, dictionaries: object): () => void; bind(namespace: string): Translate };
  remote: { $on(event: 'api-session/removed', listener: (sessionId: string) => void): unknown };
  sessions: { list: { getSnapshot(): SessionList } };
  shortcuts: { register(command: object): () => void };
  slots: {
    inject(name: string, register: () => unknown): unknown;
    register(entry: object, component: unknown): unknown;
  };
  effect(start: () => () => void): unknown;
  inject(services: string[], apply: (ctx: Context) => void): unknown;
  on(event: 'connection/reset', listener: () => void): unknown;
}
