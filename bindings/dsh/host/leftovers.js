// What belongs to no conversation any more: the library's sweep, beside the running host.
import { flushLoaded } from './agents.js';
import { refuseWithoutAddon, statusOf } from './disk.js';
import { describeHost } from './location.js';

/** @import { Context, Library, Replies } from './types.js' */

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {boolean} dryRun
 * @returns {Promise<Replies['clearLeftovers']>}
 */
export async function clearLeftovers(ctx, library, dryRun) {
  // Before the flush: an upload that is sent between the two is then in both, and never in neither.
  const host = describeHost(ctx);
  await flushLoaded(ctx);
  const reply = await library({ ...host, op: 'sweep', orphans: true, dryRun }).catch(refuseWithoutAddon);
  const { bytes, removed, edited, kept, failed, warnings } = reply;
  return { ...statusOf(reply), bytes, removed, edited, kept, failed, warnings };
}
