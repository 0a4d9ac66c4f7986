type ByKey = Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>;

/** The parts of ClawX's chat state that are kept for each conversation. */
export interface ChatState {
  sessions?: readonly { key: string }[];
  sessionLabels?: ByKey;
  sessionLastActivity?: ByKey;
  pendingOptimisticUserMessages?: ByKey;
}

/** Returns a copy of `state` without the conversations that have these keys. `state` is unchanged. */
export function forgetSessions<State extends ChatState>(state: State, keys: string | Iterable<string>): State;

export {};
