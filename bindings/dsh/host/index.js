// The host half: the Remote `sessionJanitor`. DSH takes the names of the wire arguments from the signatures below.
// It would load the conversation for one named `session` or `agent`. Each `@deepseek-ai/*` import has to be in
// `peerDependencies`, or a folder install fails.
import { Remote, TypertRemoteService } from '@deepseek-ai/dsh-typert-protocol';

import library from '../../node/lib/index.js';
import { createJanitor } from './janitor.js';

/** @import { Context } from './types.js' */

const ROUTES = /** @type {const} */ ([
  'deleteSession',
  'deleteSessions',
  'listSessions',
  'goneSessions',
  'stopSession',
  'exportSession',
  'clearLeftovers',
]);

export default class SessionJanitor extends TypertRemoteService {
  static inject = ['agents', 'sessions', 'sessionPersistence', 'storageDomain', 'workspaceRegistry'];

  /** @param {Context} ctx */
  constructor(ctx) {
    super(ctx, 'sessionJanitor');
    // The root context outlives the plugin, so a deletion that is under way when it is unloaded still finishes.
    const janitor = createJanitor(ctx.root, library.call);
    this.janitor = janitor;
    ctx.effect(() => () => janitor.idle());
    // What the `@Remote` decorator does, without a compiler.
    for (const name of ROUTES) Remote(this[name], { name, addInitializer: (run) => run.call(this) });
  }

  /**
   * @param {unknown} sessionId
   * @param {unknown} dryRun
   * @param {unknown} unsharedAttachments
   * @param {unknown} ifIdleSince
   * @param {unknown} shownDescendants
   */
  deleteSession(sessionId, dryRun, unsharedAttachments, ifIdleSince, shownDescendants) {
    return this.janitor.deleteSession({ sessionId, dryRun, unsharedAttachments, ifIdleSince, shownDescendants });
  }

  /**
   * @param {unknown} sessionIds
   * @param {unknown} dryRun
   * @param {unknown} unsharedAttachments
   * @param {unknown} ifIdleSince
   * @param {unknown} shownDescendants
   * @param {unknown} searchAll
   */
  deleteSessions(sessionIds, dryRun, unsharedAttachments, ifIdleSince, shownDescendants, searchAll) {
    return this.janitor.deleteSessions({
      sessionIds,
      dryRun,
      unsharedAttachments,
      ifIdleSince,
      shownDescendants,
      searchAll,
    });
  }

  listSessions() {
    return this.janitor.listSessions();
  }

  /** @param {unknown} sessionIds */
  goneSessions(sessionIds) {
    return this.janitor.goneSessions({ sessionIds });
  }

  /** @param {unknown} sessionId */
  stopSession(sessionId) {
    return this.janitor.stopSession({ sessionId });
  }

  /** @param {unknown} sessionId */
  exportSession(sessionId) {
    return this.janitor.exportSession({ sessionId });
  }

  /** @param {unknown} dryRun */
  clearLeftovers(dryRun) {
    return this.janitor.clearLeftovers({ dryRun });
  }
}
