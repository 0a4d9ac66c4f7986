// A command among DSH's own, which the user can rebind in its settings.

/** @import { Context, Question, Translate } from './types.js' */

export const SHORTCUT = 'sessionJanitor.delete';

const USUAL = { code: 'Backspace', modifiers: ['primary', 'alt'] };
// DSH reserves Backspace on Linux. In a browser there it allows no free key at all, not even for Rename.
const DEFAULTS = {
  'desktop:macos': USUAL,
  'desktop:windows': USUAL,
  'desktop:linux': { code: 'KeyD', modifiers: ['primary', 'shift'] },
  'web:macos': USUAL,
  'web:windows': USUAL,
};

/**
 * @param {Context} ctx
 * @param {Translate} t
 * @param {(question: Question) => void} ask
 */
export function registerShortcut(ctx, t, ask) {
  function resolve() {
    const open = Object.values(ctx.sessions.list.getSnapshot().byId).find((session) => session?.retainedBy.mainView);
    const isCovered = ctx.layout.panelInfo.getSnapshot().activePanelId !== null;
    if (!open || open.blank || isCovered) return { status: 'blocked', reason: t('shortcut.noSession') };
    return { status: 'handled', run: () => ask({ targets: [{ sessionId: open.id, title: open.title ?? '' }] }) };
  }
  const names = { id: SHORTCUT, label: () => t('shortcut'), aliases: ['delete session', 'delete chat'] };
  return ctx.shortcuts.register({ ...names, defaults: DEFAULTS, regions: ['page', 'editable'], modals: [], resolve });
}
