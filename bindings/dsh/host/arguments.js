// DSH checks the names of a Remote's arguments, but not their types.
import { Refusal } from './result.js';

/** @import { Request } from './types.js' */

/**
 * @param {unknown} value
 * @returns {value is number}
 */
function isTime(value) {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

/**
 * @param {unknown} value
 * @returns {value is string[]}
 */
function isListOfIds(value) {
  return Array.isArray(value) && value.every((id) => typeof id === 'string' && id !== '');
}

/** @param {unknown} sessionId */
export function parseId(sessionId) {
  if (typeof sessionId === 'string' && sessionId !== '') return sessionId;
  throw new Refusal('invalid-id', '`sessionId` must be a session id.');
}

/** @param {unknown} sessionIds */
export function parseIds(sessionIds) {
  if (isListOfIds(sessionIds) && new Set(sessionIds).size === sessionIds.length) return sessionIds;
  throw new Refusal('invalid-id', '`sessionIds` must be a list of session ids, each given once.');
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function parseFlag(name, value = false) {
  if (typeof value === 'boolean') return value;
  throw new Refusal('failed', `\`${name}\` must be true or false.`);
}

/**
 * @param {string[]} sessionIds
 * @param {Record<string, unknown>} args
 * @returns {Request}
 */
export function parseDeletion(sessionIds, { dryRun, unsharedAttachments, searchAll, ifIdleSince, shownDescendants }) {
  if (ifIdleSince !== undefined && !isTime(ifIdleSince)) {
    throw new Refusal('failed', '`ifIdleSince` must be a whole number of milliseconds since 1970.');
  }
  if (shownDescendants !== undefined && !isListOfIds(shownDescendants)) {
    throw new Refusal('failed', '`shownDescendants` must be a list of session ids.');
  }
  return {
    sessionIds,
    dryRun: parseFlag('dryRun', dryRun),
    unsharedAttachments: parseFlag('unsharedAttachments', unsharedAttachments),
    verify: parseFlag('searchAll', searchAll) ? 'all' : undefined,
    ifIdleSince,
    shownDescendants,
  };
}
