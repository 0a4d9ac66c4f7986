// Turns numbers, outcomes and problems into words.

/** @import { Kept, Result } from '../host/types.js' */
/** @import { Problem, Translate } from './types.js' */

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const NAMED_WORK = ['turn', 'subagent', 'job'];
const NAMED_REASONS = ['unknown', 'changed', 'partial', 'wrong-host'];
/** These are not about one conversation. */
const OF_THE_HOST = ['offline', 'addon', 'moved', 'wrong-host'];
/** The host's English message says no more than these do. */
const PLAIN = ['waiting', ...NAMED_WORK, 'locked', 'unknown', 'changed', 'partial', 'skipped'];

/** @param {number} bytes */
export function formatSize(bytes) {
  let size = bytes;
  let unit = 0;
  while (size >= 999.5 && unit < UNITS.length - 1) {
    size /= 1000;
    unit += 1;
  }
  return `${Number(size.toFixed(size < 10 ? 1 : 0))} ${UNITS[unit]}`;
}

/** @param {{bytes: number}[]} all */
export function totalSize(all) {
  return formatSize(all.reduce((sum, { bytes }) => sum + bytes, 0));
}

/**
 * @param {Translate} t
 * @param {string} key
 * @param {number} n
 * @param {Record<string, string>} [params]
 */
export function counted(t, key, n, params) {
  return t(n === 1 ? `${key}.one` : key, { n, ...params });
}

/**
 * @param {Pick<Kept, 'path' | 'table'>} place
 * @param {Translate} t
 */
export function placeOf({ path, table }, t) {
  return table ? t('details.table', { path, table }) : path;
}

/**
 * Whether it is erased or, of a preview, whether anything speaks against that.
 * @param {Result} result
 * @param {boolean} isDone
 */
export function outcomeOf({ erased, searched, kept, warnings }, isDone) {
  if (kept.length > 0) return 'left';
  return (isDone ? erased : searched && warnings.length === 0) ? 'erased' : 'unchecked';
}

/**
 * The last part of the key of a problem's message.
 * @param {Problem} problem
 * @param {boolean} [isWaiting] the page shows a question of that conversation's
 */
export function problemOf({ link, reason, cause, work = [] }, isWaiting) {
  if (cause === 'working') return isWaiting ? 'waiting' : (NAMED_WORK.find((kind) => work.includes(kind)) ?? cause);
  return link ?? cause ?? NAMED_REASONS.find((named) => named === reason) ?? 'failed';
}

/** @param {Problem} problem */
export function isOfTheHost(problem) {
  return OF_THE_HOST.includes(problemOf(problem));
}

/**
 * What is not for everyone: paths, and the host's message.
 * @param {Problem & Partial<Pick<Result, 'failed'>>} problem
 */
export function detailsOf(problem) {
  const paths = (problem.failed ?? []).map(({ path, error }) => `${path}: ${error}`);
  return problem.message && !PLAIN.includes(problemOf(problem)) ? [problem.message, ...paths] : paths;
}
