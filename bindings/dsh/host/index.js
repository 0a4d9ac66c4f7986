// The host half: the Remote `sessionJanitor/deleteSession`.
import { Remote, TypertRemoteService } from '@deepseek-ai/dsh-typert-protocol';

import library from '../../node/lib/index.js';
import { createJanitor } from './janitor.js';

/** @import { Context, Result } from './types.js' */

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
    Remote(this.deleteSession, { name: 'deleteSession', addInitializer: (run) => run.call(this) });
  }

  /**
   * DSH takes the names of the wire arguments from this signature.
   * @param {unknown} sessionId
   * @param {unknown} dryRun
   * @param {unknown} unsharedAttachments
   * @param {unknown} ifIdleSince
   * @param {unknown} shownDescendants
   * @returns {Promise<Result>}
   */
  deleteSession(sessionId, dryRun, unsharedAttachments, ifIdleSince, shownDescendants) {
    return this.janitor.deleteSession({ sessionId, dryRun, unsharedAttachments, ifIdleSince, shownDescendants });
  }
}
