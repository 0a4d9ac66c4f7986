// Runs in a browser page, so it requires nothing.
'use strict';

const KEYED_FIELDS = /** @type {const} */ (['sessionLabels', 'sessionLastActivity', 'pendingOptimisticUserMessages']);

/**
 * @param {object} table an object or a Map
 * @param {Set<string>} keys
 */
function without(table, keys) {
  const survives = (/** @type {[string, unknown]} */ [key]) => !keys.has(key);
  if (table instanceof Map) return new Map([...table].filter(survives));
  return Object.fromEntries(Object.entries(table).filter(survives));
}

/** @type {typeof import('../types/renderer.js').forgetSessions} */
function forgetSessions(state, keys) {
  const gone = new Set(typeof keys === 'string' ? [keys] : keys);
  const next = { ...state };
  if (state.sessions) next.sessions = state.sessions.filter((row) => !gone.has(row.key));
  for (const field of KEYED_FIELDS) {
    if (state[field]) next[field] = without(state[field], gone);
  }
  return next;
}

module.exports = { forgetSessions };
