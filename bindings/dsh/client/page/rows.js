// Which conversations the page shows, in which order, and how a selection grows.

/** @import { Listed } from '../../host/types.js' */

/** @typedef {{search: string, show: string, before: string}} Filter `before` is a date input's value */
/** @typedef {{by: 'title' | 'updatedAt' | 'bytes', descending: boolean}} Order */

/** @param {string} text */
const folded = (text) => text.normalize('NFKC').toLowerCase();

/**
 * @param {Listed[]} rows
 * @param {Filter} filter
 */
export function filtered(rows, { search, show, before }) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  // With a time, the date is read in the user's zone.
  const limit = before ? new Date(`${before}T00:00`).getTime() : Infinity;
  /** @param {string} title */
  const matches = (title) => words.every((word) => folded(title).includes(word));
  return rows.filter(
    (row) => row.updatedAt < limit && (show === 'all' || row.archived === (show === 'archived')) && matches(row.title),
  );
}

/**
 * @param {Listed[]} rows
 * @param {Order} order
 * @param {string} locale
 */
export function sorted(rows, { by, descending }, locale) {
  const { compare } = new Intl.Collator(locale, { numeric: true });
  /** @type {(one: Listed, other: Listed) => number} */
  const ascending = (one, other) => (by === 'title' ? compare(one.title, other.title) : one[by] - other[by]);
  return rows.toSorted((one, other) => (descending ? ascending(other, one) : ascending(one, other)));
}

/**
 * @param {ReadonlySet<string>} selected
 * @param {Listed[]} rows
 * @param {boolean} isSelected
 */
export function withRows(selected, rows, isSelected) {
  const next = new Set(selected);
  for (const { sessionId } of rows) next[isSelected ? 'add' : 'delete'](sessionId);
  return next;
}

/**
 * @param {Listed[]} rows
 * @param {number} one
 * @param {number} other
 */
export function between(rows, one, other) {
  return rows.slice(Math.min(one, other), Math.max(one, other) + 1);
}
