// Previews any number of conversations in one call, and deletes what was shown in several.
import { emptyResult } from '../host/result.js';
import { groupBy } from './group.js';

/** @import { Outcome, Preview, Remote, Target } from './types.js' */

/** @typedef {{unsharedAttachments: boolean, searchAll: boolean}} Choices */

/** Each call reads the whole home again, so their number is bounded, and they grow instead. */
const MOST_CALLS = 40;
const LEAST_PER_CALL = 10;

/**
 * @param {Remote} remote
 * @param {Target[]} targets
 * @param {object} options
 * @returns {Promise<Outcome[]>}
 */
async function ask(remote, targets, options) {
  const sessionIds = targets.map(({ sessionId }) => sessionId);
  const { results, ...problem } = await remote('deleteSessions', { sessionIds, ...options });
  return targets.map((target, at) => ({ target, result: results?.[at] ?? { ...emptyResult(), ...problem, ok: false } }));
}

/**
 * Only a second dry run, which reads every log, says which attachments another conversation uses.
 * @param {Remote} remote
 * @param {Target[]} targets
 * @param {boolean} searchAll
 * @returns {Promise<Preview[]>}
 */
export async function preview(remote, targets, searchAll) {
  const outcomes = await ask(remote, targets, { dryRun: true, searchAll });
  const accepted = outcomes.filter(({ result }) => result.ok);
  const hasAttachments = accepted.some(({ result }) => result.kept.some(({ attachment }) => attachment));
  const options = { dryRun: true, searchAll, unsharedAttachments: true };
  const second = hasAttachments
    ? await ask(
        remote,
        accepted.map(({ target }) => target),
        options,
      )
    : [];
  const byTarget = new Map(second.map(({ target, result }) => [target, result]));
  return outcomes.map(({ target, result }) => {
    const withAttachments = byTarget.get(target) ?? result;
    return { target, result: withAttachments.ok ? result : withAttachments, withAttachments };
  });
}

/**
 * A call has one `ifIdleSince`. Forks go with their source, or each would be reported as the other's copy.
 * @param {Preview[]} previews
 */
function inCalls(previews) {
  const size = Math.max(LEAST_PER_CALL, Math.ceil(previews.length / MOST_CALLS));
  /** @type {Preview[][]} */
  const calls = [];
  for (const sameTime of groupBy(previews, ({ result }) => result.previewedAt).values()) {
    /** @type {Preview[]} */
    let call = [];
    calls.push(call);
    for (const family of groupBy(sameTime, ({ target }) => target.family ?? target.sessionId).values()) {
      if (call.length >= size) calls.push((call = []));
      call.push(...family);
    }
  }
  return calls;
}

/**
 * An early call lists copies that a later one deletes.
 * @param {Outcome[]} outcomes
 */
function withoutDeletedCopies(outcomes) {
  const deleted = new Set(
    outcomes.flatMap(({ target, result }) => (result.ok ? [target.sessionId, ...result.descendants] : [])),
  );
  return outcomes.map(({ target, result }) => {
    return { target, result: { ...result, kept: result.kept.filter(({ session }) => !session || !deleted.has(session)) } };
  });
}

/**
 * Deletes those that the preview accepted, and no more of them than it showed.
 * @param {Remote} remote
 * @param {Preview[]} previews
 * @param {Choices} choices
 * @param {{signal: AbortSignal, onProgress(done: number): void}} control
 * @returns {Promise<Outcome[]>} one for each preview
 */
export async function deleteShown(remote, previews, choices, { signal, onProgress }) {
  /** @type {Map<Target, Outcome['result']>} */
  const results = new Map();
  for (const call of inCalls(previews.filter(({ result }) => result.ok))) {
    if (signal.aborted) break;
    const shown = {
      ifIdleSince: call[0]?.result.previewedAt,
      shownDescendants: call.flatMap(({ result }) => result.descendants),
    };
    const outcomes = await ask(
      remote,
      call.map(({ target }) => target),
      { ...choices, ...shown },
    );
    const isCut = outcomes.some(({ result }) => result.link);
    for (const { target, result } of outcomes) results.set(target, isCut ? { ...result, link: 'cut' } : result);
    if (isCut) break;
    onProgress(results.size);
  }
  /** @type {Outcome['result']} */
  const skipped = { ...emptyResult(), ok: false, link: 'skipped' };
  const outcomes = previews.map(({ target, result }) => ({
    target,
    result: results.get(target) ?? (result.ok ? skipped : result),
  }));
  return withoutDeletedCopies(outcomes);
}
