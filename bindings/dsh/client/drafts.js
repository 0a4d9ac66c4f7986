// What the browser saves for a conversation: its unsent message and answers, and its side panels.

/** @import { Remote } from './types.js' */

const PREFIXES = [
  'dsh.conversation.',
  'dsh.user-questions.drafts.v1.',
  'dsh.sidebar-right.v1.',
  'dsh.sidebar-browser.v1.',
  'dsh.schedule.task-tab.v1.',
];
/** Settings share those prefixes, so only the ids that DSH makes are taken for ids. */
const GENERATED_ID = /^(session-)?[0-9a-f-]{32,36}$/;
const HOME_KEY = 'sessionJanitor.home';

/** @param {Storage} storage */
function savedIds(storage) {
  const keys = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '');
  return new Set(
    keys.flatMap((key) => PREFIXES.filter((prefix) => key.startsWith(prefix)).map(({ length }) => key.slice(length))),
  );
}

/**
 * Homes that were served at one address share this storage, and each takes the others' conversations for gone.
 * @param {Storage} storage
 * @param {string} home
 */
function isOnlyHome(storage, home) {
  const isOnly = (storage.getItem(HOME_KEY) ?? home) === home;
  storage.setItem(HOME_KEY, isOnly ? home : 'several');
  return isOnly;
}

/**
 * DSH also announces a removal when it only unloads a conversation, so a draft goes only once the host confirms that
 * nothing is left. The host answers after any deletion under way.
 * @param {Storage} storage
 * @param {Remote} remote
 */
export function watchDrafts(storage, remote) {
  /** @type {Set<string>} */
  const announced = new Set();
  let checksAll = false;
  let queue = Promise.resolve();

  async function check() {
    if (!checksAll && announced.size === 0) return;
    const [named, all] = [new Set(announced), checksAll];
    announced.clear();
    checksAll = false;
    const sessionIds = [...savedIds(storage)].filter((id) => named.has(id) || (all && GENERATED_ID.test(id)));
    if (!all && sessionIds.length === 0) return;

    const { home, gone } = await remote('goneSessions', { sessionIds });
    if (!home || !gone) return;
    const dropped = isOnlyHome(storage, home) ? gone : gone.filter((id) => named.has(id));
    for (const id of dropped) PREFIXES.forEach((prefix) => storage.removeItem(prefix + id));
  }

  // A full storage is no reason to stop checking.
  const checkSoon = () => (queue = queue.then(check).catch(console.warn));
  return {
    /** @param {string} id */
    removed(id) {
      announced.add(id);
      return checkSoon();
    },
    /** For what was deleted while this browser was closed or offline. */
    connected() {
      checksAll = true;
      return checkSoon();
    },
  };
}
