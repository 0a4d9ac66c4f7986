// The order of a deletion. The plugin arranges the host's state; what goes from the disk is the library's decision.
import { setImmediate as letHostWork } from 'node:timers/promises';

import { flushLoaded, hostStillHas, isLoaded, refuseIfStuck, refuseIfWorking, unload } from './agents.js';
import { archive, currentMarks, restore } from './archive.js';
import { deleteOnDisk } from './disk.js';
import { locate, unsentUploads } from './location.js';
import { forget, hasRecords, settleCheckpoints, tasksOf } from './records.js';
import { emptyResult, messageOf, Refusal, resultOfError } from './result.js';
import { datedPreview, refuseIfNotShown, refuseIfWrittenSince, saveLogs } from './shown.js';

/** @import { Saved } from './shown.js' */
/** @import { Context, Library, Request, Result, Unsent } from './types.js' */

/**
 * The sub-agents of each conversation whose files went before all of its records did. Nothing on disk names them now.
 * @typedef {Map<string, string[]>} Unfinished
 */

/**
 * A requested conversation on its way through the steps. It drops out when its result is not `ok`.
 * @typedef {object} Tree
 * @property {string} sessionId
 * @property {Result} result
 * @property {boolean} hasFiles
 * @property {string[]} closed the members that we archived and unloaded
 */

/** @param {Tree} tree */
const goesFromDisk = ({ hasFiles, result }) => hasFiles && result.ok;

/** One request. A conversation that is refused stops no other. */
class Deletion {
  /** @type {Saved | undefined} */
  #saved;
  /** @type {Unsent | undefined} */
  #unsent;

  /**
   * @param {Context} ctx
   * @param {Library} library
   * @param {Request} request
   * @param {Unfinished} unfinished
   */
  constructor(ctx, library, request, unfinished) {
    this.ctx = ctx;
    this.library = library;
    this.request = request;
    this.unfinished = unfinished;
  }

  async run() {
    const { ctx, request } = this;
    const trees = await this.#look();
    const accepted = trees.filter(goesFromDisk).length;
    const marks = currentMarks(ctx);
    // Each is closed right after its check, so that no message can come between the two.
    await this.#each(trees, async (tree) => {
      await this.#check(tree);
      if (!request.dryRun && goesFromDisk(tree)) await this.#close(tree);
    });

    const going = trees.filter(goesFromDisk);
    if (request.dryRun) {
      // What stays is not the same once one of them does.
      if (going.length < accepted) await this.#ask(going, {});
    } else {
      await this.#removeFiles(going).catch((error) => going.forEach((tree) => (tree.result = resultOfError(error))));
      const gone = trees.filter(({ result }) => result.ok);
      const staying = trees.filter(({ result, closed }) => !result.ok && closed.length > 0);
      await this.#each(gone, (tree) => this.#forget(tree));
      await this.#reopen(staying, marks);
    }
    return trees.map(({ result }) => result);
  }

  /**
   * @param {Tree[]} trees
   * @param {(tree: Tree) => Promise<void>} step
   */
  async #each(trees, step) {
    for (const tree of trees) {
      await step(tree).catch((error) => (tree.result = resultOfError(error)));
      await letHostWork();
    }
  }

  /** @returns {Promise<Tree[]>} */
  async #look() {
    const { ctx, library, request } = this;
    const hasTime = request.ifIdleSince !== undefined;
    if (hasTime) this.#saved = await saveLogs(ctx);
    const look = request.dryRun && !hasTime ? datedPreview : deleteOnDisk;
    // Nobody sees what the dry run before a deletion would find.
    const unseen = /** @type {const} */ ({ dryRun: true, verify: 'off', unsharedAttachments: false });
    const results = await look(ctx, library, request.dryRun ? request : { ...request, ...unseen });
    return request.sessionIds.map((sessionId, at) => {
      const result = /** @type {Result} */ (results[at]);
      return { sessionId, result, hasFiles: result.reason !== 'unknown', closed: [] };
    });
  }

  /**
   * Has the library answer for these, and keeps what only the host knew.
   * @param {Tree[]} trees
   * @param {Partial<Request>} changes
   */
  async #ask(trees, changes) {
    const sessionIds = trees.map(({ sessionId }) => sessionId);
    const request = { ...this.request, sessionIds, unsent: this.#unsent, ...changes };
    const results = await deleteOnDisk(this.ctx, this.library, request);
    trees.forEach((tree, at) => (tree.result = { ...tree.result, ...results[at], schedules: tree.result.schedules }));
  }

  /** @param {Tree} tree */
  async #check(tree) {
    const { ctx, request } = this;
    const { sessionId, result } = tree;
    if (!tree.hasFiles) return this.#checkRecords(tree);
    const ids = [sessionId, ...result.descendants];
    // A turn that still runs is the more useful thing to be told.
    if (result.ok || result.reason === 'changed') await refuseIfWorking(ctx, ids);
    if (!result.ok) return;

    refuseIfStuck(ctx, ids);
    result.schedules = (await tasksOf(ctx, ids)).length;
    refuseIfNotShown(result.descendants, request);
    if (this.#saved) refuseIfWrittenSince(ctx, ids, this.#saved);
  }

  /**
   * A conversation with no files left may still be in the host's records: it was deleted from outside, or we stopped short.
   * @param {Tree} tree
   */
  async #checkRecords(tree) {
    const { ctx, request, unfinished } = this;
    const { sessionId, result } = tree;
    if (await hostStillHas(ctx, sessionId)) {
      throw new Refusal('active', 'DSH has the session open, but its files are gone. Restart DSH.', 'restart');
    }
    if (!unfinished.has(sessionId) && !(await hasRecords(ctx, sessionId))) return;
    const descendants = unfinished.get(sessionId) ?? [];
    refuseIfNotShown(descendants, request);
    const schedules = (await tasksOf(ctx, [sessionId, ...descendants])).length;
    tree.result = { ...emptyResult(), descendants, schedules, ...(request.dryRun && { previewedAt: result.previewedAt }) };
  }

  /**
   * Brings the host to a state in which nothing writes to it. One that is not loaded has only the library's lock to pass.
   * @param {Tree} tree
   */
  async #close(tree) {
    const { ctx } = this;
    const ids = [tree.sessionId, ...tree.result.descendants];
    if (!ids.some((id) => isLoaded(ctx, id))) return;
    tree.closed = ids;
    await archive(ctx, ids);
    // Again, because DSH does not check a conversation that was archived already.
    await refuseIfWorking(ctx, ids);
    // DSH forgets them when it unloads their conversation.
    this.#noteUploads();
    await unload(ctx, ids.toReversed());
  }

  #noteUploads() {
    this.#unsent = { ...this.#unsent, ...unsentUploads(this.ctx) };
  }

  /** @param {Tree[]} trees */
  async #removeFiles(trees) {
    const { ctx, request } = this;
    if (trees.length === 0) return;
    let { ifIdleSince } = request;
    if (ifIdleSince !== undefined && trees.some(({ closed }) => closed.length > 0)) {
      // Closing a conversation can add to its log. That was our doing, and what came before it has been checked.
      ifIdleSince = Math.max(ifIdleSince, Date.now());
      // The others have no such excuse.
      const cold = trees.filter(({ closed }) => closed.length === 0);
      await this.#ask(cold, { dryRun: true, verify: 'off', unsharedAttachments: false });
    }
    await settleCheckpoints(ctx);
    // Before the flush: an upload that is sent between the two is then in both, and never in neither.
    this.#noteUploads();
    if (request.unsharedAttachments) await flushLoaded(ctx);

    await this.#ask(trees.filter(goesFromDisk), { ifIdleSince });
    await this.#each(trees.filter(goesFromDisk), async ({ sessionId }) => {
      if (!(await hostStillHas(ctx, sessionId))) return;
      throw new Refusal(
        'failed',
        'Its files were removed, but DSH still has the session. Restart DSH and delete it again.',
      );
    });
  }

  /** @param {Tree} tree */
  async #forget(tree) {
    const { ctx, unfinished } = this;
    const { sessionId, result } = tree;
    const descendants = [...new Set([...(unfinished.get(sessionId) ?? []), ...result.descendants])];
    unfinished.set(sessionId, descendants);
    const failed = await forget(ctx, locate(ctx).root, [...descendants, sessionId]);
    if (failed.length === 0) {
      unfinished.delete(sessionId);
      return;
    }
    const message = 'The session is gone, but DSH could not change all of its records. Try again.';
    tree.result = { ...result, ok: false, erased: false, reason: 'partial', message, failed };
  }

  /**
   * @param {Tree[]} trees
   * @param {import('./archive.js').Marks} marks
   */
  async #reopen(trees, marks) {
    if (trees.length === 0) return;
    try {
      await restore(
        this.ctx,
        trees.flatMap(({ closed }) => closed),
        marks,
      );
    } catch (error) {
      for (const { result } of trees)
        result.message += ` Its pin or archive state could not be restored: ${messageOf(error)}`;
    }
  }
}

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {Request} request
 * @param {Unfinished} unfinished
 * @returns {Promise<Result[]>} one for each of `sessionIds`
 */
export function deleteSessions(ctx, library, request, unfinished) {
  return new Deletion(ctx, library, request, unfinished).run();
}
