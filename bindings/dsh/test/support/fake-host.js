// A stand-in for DSH and for the library, for the faults that the real ones do not show on demand.
// Nothing here touches the disk. test/host/ runs the real ones.
import os from 'node:os';
import path from 'node:path';

import '../../../../tests/isolation/enter.cjs';
import { createJanitor } from '../../host/janitor.js';

export const HOME = path.resolve('/nowhere/.dsh');

const without = (list, id) => list.filter((each) => each !== id);

/** Holds the conversations `a`, its sub-agent `child`, `b` and `c`. */
export class FakeHost {
  stored = ['a', 'child', 'b', 'c'];
  loaded = [];
  activity = {};
  members = ['a', 'b', 'c'];
  archived = [];
  pinned = [];
  tasks = [];
  checkpoints = ['a', 'child', 'b', 'c'];
  subagents = { a: ['child'] };
  /** The times of each conversation's events: those on disk, and those that DSH has yet to write. */
  events = {};
  buffered = {};
  /** What happened, in order. */
  log = [];
  requests = [];
  /** Replaces the library's answer to a real deletion. */
  onDelete;
  /** Runs after the library has read the logs for a dry run. */
  onDryRun;
  teardown = (id) => {
    this.#save(id);
    this.loaded = without(this.loaded, id);
    this.log.push(`unload ${id}`);
  };

  #activityListeners = new Set();

  constructor() {
    this.services = {
      profileContext: { home: HOME },
      storage: { backend: { get: (name) => (name === 'json' ? { root: path.join(HOME, 'storages') } : {}) } },
      attachments: { root: path.join(HOME, 'attachments', 'v1') },
      spillStore: { root: path.join(os.tmpdir(), 'dsh-spill-abc') },
      sessionQuery: { config: { path: ':memory:' } },
      sessionController: { list: async () => ({ items: this.stored.map((sessionId) => ({ sessionId })) }) },
      schedule: {
        catalog: async () => this.tasks,
        delete: async ({ id }) => (this.tasks = this.tasks.filter((task) => task.id !== id)),
      },
    };
    this.ctx = this.#context();
    this.janitor = createJanitor(this.ctx, (request) => this.library(request));
  }

  delete(sessionId, options) {
    return this.janitor.deleteSession({ sessionId, ...options });
  }

  async deleteMany(sessionIds, options) {
    return (await this.janitor.deleteSessions({ sessionIds, ...options })).results;
  }

  /** Deletes as the dialog does, naming the preview that it showed. */
  confirm(sessionId, preview) {
    return this.delete(sessionId, { ifIdleSince: preview.previewedAt, shownDescendants: preview.descendants });
  }

  /** An event of a loaded conversation reaches the disk only with a flush. */
  append(id, time = Date.now()) {
    (this.buffered[id] ??= []).push(time);
    if (!this.loaded.includes(id)) this.#save(id);
  }

  #save(id) {
    (this.events[id] ??= []).push(...(this.buffered[id]?.splice(0) ?? []));
  }

  #usedAt(id) {
    return Math.max(0, ...[id, ...(this.subagents[id] ?? [])].map((member) => this.events[member]?.at(-1) ?? 0));
  }

  /** All that a refusal must leave alone. */
  state() {
    const { stored, members, archived, pinned, tasks, checkpoints } = this;
    return structuredClone({ stored, members, archived, pinned, tasks, checkpoints });
  }

  async library(request) {
    this.requests.push(request);
    if (request.op === 'list') return { sessions: this.stored.map((session) => ({ session, updatedAt: this.#usedAt(session) })) };
    if (!request.dryRun) this.log.push('library');
    const results = request.sessions.map((id) => {
      const descendants = [...(this.subagents[id] ?? [])];
      return { erased: false, descendants, bytes: 10, kept: [], failed: [], ...this.#answer(request, id, descendants) };
    });
    if (request.dryRun) this.onDryRun?.();
    return { ok: results.every(({ ok }) => ok), warnings: [], searched: { files: 1, bytes: 5 }, results };
  }

  #answer({ dryRun, ifIdleSince }, id, descendants) {
    if (!this.stored.includes(id)) return { ok: false, reason: 'unknown', message: 'No such session.' };
    if (this.#usedAt(id) > ifIdleSince) return { ok: false, reason: 'changed', message: 'Used since.' };
    if (dryRun) return { ok: true };
    const replaced = this.onDelete?.(id);
    if (replaced) return replaced;
    this.stored = this.stored.filter((each) => each !== id && !descendants.includes(each));
    return { ok: true, erased: true };
  }

  async #activityOf(sessionId) {
    const own = async () => [
      ...(this.activity[sessionId] ?? []),
      ...this.tasks.filter((task) => task.sessionId === sessionId).map(() => ({ kind: 'schedule' })),
    ];
    const [listener] = this.#activityListeners;
    return listener ? listener({ sessionId }, own) : own();
  }

  #context() {
    const count = (id) => (this.events[id]?.length ?? 0) + (this.buffered[id]?.length ?? 0);
    const find = (id) => (this.loaded.includes(id) ? { id, seq: count(id) } : undefined);
    const flush = async ({ id }) => {
      this.#save(id);
      this.log.push(`flush ${id}`);
    };
    const disposer = (id) =>
      Object.assign(() => this.teardown(id), { [Symbol.for('cordis.effect')]: { label: `agentLoop.lifecycle(${id})` } });
    const evict = async (id) => {
      if (id === '') this.log.push('checkpoints settled');
      this.checkpoints = without(this.checkpoints, id);
    };
    return {
      agents: { get: find },
      sessions: { get: find, list: () => this.loaded.map(find), flush },
      sessionPersistence: { root: path.join(HOME, 'sessions'), stat: async (id) => this.stored.find((each) => each === id) },
      storageDomain: { config: { backend: 'json' }, get: () => ({ table: () => ({ delete: evict }) }) },
      workspaceRegistry: this.#workspaceRegistry(),
      registry: { values: () => [{ fibers: [{}, { _disposables: this.loaded.map(disposer) }] }] },
      get: (name) => this.services[name],
      emit: (event, payload) => this.log.push(`${event} ${payload.sessionId ?? payload}`),
      on: (_event, listener) => {
        this.#activityListeners.add(listener);
        return () => this.#activityListeners.delete(listener);
      },
      waterfall: (_event, { sessionId }) => this.#activityOf(sessionId),
    };
  }

  #workspaceRegistry() {
    const host = this;
    return {
      get archivedSessionIds() {
        return host.archived;
      },
      get pinnedSessionIds() {
        return host.pinned;
      },
      list: () => [{ sessionIds: this.members, detachSession: async (id) => (this.members = without(this.members, id)) }],
      archiveSession: async (id) => {
        if (this.archived.includes(id)) return;
        const activity = await this.#activityOf(id);
        if (activity.length > 0) throw Object.assign(new Error('active'), { name: 'WorkspaceActiveSessionError', activity });
        this.archived = [...this.archived, id];
        this.pinned = without(this.pinned, id);
        this.log.push(`archive ${id}`);
      },
      unarchiveSession: async (id) => (this.archived = without(this.archived, id)),
      pinSession: async (id) => (this.pinned = [id, ...this.pinned]),
      unpinSession: async (id) => (this.pinned = without(this.pinned, id)),
    };
  }
}
