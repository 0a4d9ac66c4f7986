// What the browser saves for a conversation: its unsent draft and its side panel.

/** @import { DeleteSession } from './types.js' */

/** @param {string} id */
function keysOf(id) {
  return [`dsh.conversation.${id}`, `dsh.sidebar-right.v1.${id}`];
}

/**
 * @param {Storage} storage
 * @param {string[]} ids
 */
export function forgetDrafts(storage, ids) {
  for (const key of ids.flatMap(keysOf)) storage.removeItem(key);
}

/**
 * For a deletion made in another browser. DSH also announces a removal when it only unloads a conversation, so the
 * draft goes only once the host confirms that nothing is left. The host answers after any deletion under way.
 * @param {Storage} storage
 * @param {DeleteSession} remote
 * @param {string} id
 */
export async function forgetDraftIfDeleted(storage, remote, id) {
  if (keysOf(id).every((key) => storage.getItem(key) === null)) return;
  const { reason } = await remote(id, { dryRun: true });
  if (reason === 'unknown') forgetDrafts(storage, [id]);
}
