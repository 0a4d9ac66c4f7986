// The browser half: a row in the session menu, a shortcut, a page, and the dialog that all three open.
import { DeleteOverlay } from './dialog/dialog.jsx';
import dialogStyles from './dialog/styles.css';
import { watchDrafts } from './drafts.js';
import { en, zh } from './messages/index.js';
import { CleanUpIcon, CleanUpPage } from './page/page.jsx';
import pageStyles from './page/styles.css';
import { connect } from './remote.js';
import { DeleteRow } from './row.jsx';
import { registerShortcut } from './shortcut.js';
import sharedStyles from './styles.css';

/** @import { Context, Question } from './types.js' */

const NAMESPACE = 'sessionJanitor';
const PANEL = 'session-delete';

export const inject = ['slots', 'locale', 'connection', 'remote'];

/** The row unmounts with its menu, so the question lives outside the components. */
function createQuestionStore() {
  /** @type {Question | null} */
  let question = null;
  /** @type {Set<() => void>} */
  const listeners = new Set();
  return {
    getSnapshot: () => question,
    /** @param {() => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    /** @param {Question | null} next */
    set(next) {
      question = next;
      for (const listener of listeners) listener();
    },
  };
}

function addStyles() {
  const element = Object.assign(document.createElement('style'), { textContent: sharedStyles + dialogStyles + pageStyles });
  document.head.append(element);
  return () => element.remove();
}

/** @param {Context} ctx */
export function apply(ctx) {
  const question = createQuestionStore();
  const remote = connect(ctx.connection.rpc);
  const t = ctx.locale.bind(NAMESPACE);
  const props = { remote, ask: question.set, close: () => question.set(null), hooks: { question } };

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
  // On its own, because DSH throws if another plugin has taken the key.
  ctx.inject(['shortcuts', 'sessions', 'layout'], (inner) => {
    inner.effect(() => registerShortcut(inner, t, question.set));
  });

  const drafts = watchDrafts(localStorage, remote);
  ctx.remote.$on('api-session/removed', (sessionId) => void drafts.removed(sessionId));
  ctx.on('connection/reset', () => void drafts.connected());
  drafts.connected();

  const rowProps = { ask: question.set };
  fillSlot('sidebar.workspaces.session.menu.item', { id: 'session-delete', order: 500, inject: () => rowProps }, DeleteRow);
  fillSlot('shell.overlay', { id: 'session-delete.confirm', inject: () => props }, DeleteOverlay);
  fillSlot('main', { key: PANEL, inject: () => props }, CleanUpPage);
  fillSlot('sidebar.panellist', { id: PANEL, order: 500, label: () => t('page') }, CleanUpIcon);
}
