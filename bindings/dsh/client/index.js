// The browser half: a row in the session menu, and its dialog.
import { DeleteOverlay } from './dialog.jsx';
import { forgetDrafts, forgetDraftIfDeleted } from './drafts.js';
import { en, zh } from './messages.js';
import { connect } from './remote.js';
import { DeleteRow } from './row.jsx';
import styles from './styles.css';

/** @import { Context, DeleteSession, Target } from './types.js' */

const NAMESPACE = 'sessionJanitor';

export const inject = ['slots', 'locale', 'connection', 'remote'];

/** The row unmounts with its menu, so the conversation in question lives outside both components. */
function createTargetStore() {
  /** @type {Target | null} */
  let target = null;
  /** @type {Set<() => void>} */
  const listeners = new Set();
  return {
    getSnapshot: () => target,
    /** @param {() => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    /** @param {Target | null} next */
    set(next) {
      target = next;
      for (const listener of listeners) listener();
    },
  };
}

function addStyles() {
  const element = Object.assign(document.createElement('style'), { textContent: styles });
  document.head.append(element);
  return () => element.remove();
}

/** @param {Context} ctx */
export function apply(ctx) {
  const target = createTargetStore();
  const remote = connect(ctx.connection.rpc);

  /** @type {DeleteSession} */
  async function deleteSession(sessionId, options) {
    const result = await remote(sessionId, options);
    if (result.ok && !options.dryRun) forgetDrafts(localStorage, [sessionId, ...result.descendants]);
    return result;
  }

  /**
   * @param {string} name
   * @param {object} entry
   * @param {unknown} component
   */
  function fillSlot(name, entry, component) {
    ctx.slots.inject(name, () => ctx.slots.register({ name, locale: NAMESPACE, ...entry }, component));
  }

  ctx.effect(addStyles);
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }));
  ctx.remote.$on('api-session/removed', (sessionId) => forgetDraftIfDeleted(localStorage, remote, sessionId));

  const rowProps = { ask: target.set };
  const overlayProps = { deleteSession, close: () => target.set(null), hooks: { target } };
  fillSlot('sidebar.workspaces.session.menu.item', { id: 'session-delete', order: 500, inject: () => rowProps }, DeleteRow);
  fillSlot('shell.overlay', { id: 'session-delete.confirm', inject: () => overlayProps }, DeleteOverlay);
}
