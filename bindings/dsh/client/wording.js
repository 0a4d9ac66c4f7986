// Turns a result into sentences.

/** @import { Kept, Result } from '../host/types.js' */
/** @import { Left, Translate } from './types.js' */

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const MOST_NAMED_COPIES = 3;
const WORDED_WARNINGS = ['search-incomplete', 'mentions-unchecked', 'store-moved'];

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

/**
 * Its hash, if the path is an attachment's. An uploaded file has several paths.
 * @param {Kept} kept
 */
function attachmentOf({ path }) {
  return /[\\/]attachments[\\/]v1[\\/](?:objects|file-objects|files)[\\/]\w\w[\\/](\w{64})/.exec(path)?.[1];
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
 * Each kind of thing that still holds some of the conversation, or may, and what to do about it.
 * @param {Pick<Result, 'kept' | 'warnings'>} result
 * @param {Translate} t
 * @param {(sessionId: string) => string | undefined} titleOf
 * @param {boolean} isDone
 * @returns {Left[]}
 */
export function whatStays({ kept, warnings }, t, titleOf, isDone) {
  const origins = new Set();
  const copies = new Set();
  const attachments = new Set();
  /** @type {Record<'found' | 'outside' | 'unreadable' | 'files', Set<string>>} */
  const places = { found: new Set(), outside: new Set(), unreadable: new Set(), files: new Set() };
  for (const item of kept) {
    const { why, session, path, table } = item;
    const place = table ? t('stays.table', { path, table }) : path;
    const attachment = attachmentOf(item);
    if (why === 'found' || why === 'outside' || why === 'unreadable') places[why].add(place);
    else if (attachment) attachments.add(attachment);
    else if (session && why === 'origin') origins.add(session);
    else if (session && (why === 'fork' || why === 'parent')) copies.add(session);
    else places.files.add(place);
  }

  /** @type {(text: string, advice: string, details?: Iterable<string>) => Left} */
  const line = (text, advice, details = []) => ({ text, advice: t(`advice.${advice}`), details: [...details] });
  /** @type {(key: string, n: number, advice: string, details?: Iterable<string>) => Left[]} */
  const counted = (key, n, advice, details) =>
    n === 0 ? [] : [line(t(`stays.${key}.${n === 1 ? 'one' : 'other'}`, { n }), advice, details)];
  /** @param {string} wanted */
  const warns = (wanted) => warnings.some(({ code }) => code === wanted);
  /** @param {string} id */
  const title = (id) => titleOf(id) || t('untitled');

  const holders = [...new Set([...origins, ...copies])];
  const [named, more] = [holders.slice(0, MOST_NAMED_COPIES), holders.slice(MOST_NAMED_COPIES)];
  const otherWarnings = warnings.filter(({ code }) => !WORDED_WARNINGS.includes(code)).map(({ message }) => message);
  return [
    ...named.map((id) => line(t(origins.has(id) ? 'stays.origin' : 'stays.copy', { title: title(id) }), 'sessions')),
    ...counted('moreCopies', more.length, 'moreSessions', more.map(title)),
    ...counted('found', places.found.size, 'byHand', places.found),
    ...(warns('search-incomplete') ? [line(t('stays.incomplete'), 'find')] : []),
    ...(warns('mentions-unchecked') ? [line(t('stays.quotes'), 'find')] : []),
    ...(warns('store-moved') || places.outside.size > 0 ? [line(t('stays.moved'), 'moved', places.outside)] : []),
    ...(otherWarnings.length > 0 ? [line(t('stays.warning'), 'find', otherWarnings)] : []),
    ...counted('unreadable', places.unreadable.size, 'byHand', places.unreadable),
    ...counted('attachments', attachments.size, isDone ? 'attachments.done' : 'attachments'),
    ...counted('files', places.files.size, 'byHand', places.files),
    { text: t('stays.workspace'), details: [] },
  ];
}

/**
 * The host's message is in English, so it is shown only where it says more than the translated headline.
 * @param {Result} result
 * @param {Translate} t
 * @returns {{headline: string, detail?: string}}
 */
export function explain({ reason, cause, message }, t) {
  if (cause === 'working' || cause === 'locked') return { headline: t(`problem.${cause}`) };
  if (reason === 'unknown' || reason === 'partial' || reason === 'changed') return { headline: t(`problem.${reason}`) };
  if (reason === 'wrong-host') return { headline: t('problem.wrong-host'), detail: message };
  return { headline: t(`problem.${cause ?? 'failed'}`), detail: message };
}
