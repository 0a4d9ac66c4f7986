// Where the focus goes when the dialog has closed.

// Once the open conversation is gone, the message box is not editable until a workspace is chosen.
const FALLBACKS = ['.sessdel-page input[type="search"]', '[data-composer-input]'];

/**
 * The browser gives it back to the control that opened the dialog, but a menu's row is gone by then.
 * @param {string | undefined} sessionId of the sidebar row whose menu that was
 */
export function returnFocus(sessionId) {
  const row = sessionId && document.querySelector(`[data-row-key="${CSS.escape(`session:${sessionId}`)}"]`);
  if (row instanceof HTMLElement) {
    // DSH's rows do not take the focus by themselves.
    if (!row.hasAttribute('tabindex')) row.tabIndex = -1;
    row.focus();
  }
  for (const selector of FALLBACKS) {
    if (document.activeElement !== document.body) return;
    /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
  }
}
