// Turns a result into sentences.

/** @import { Kept, Result } from '../host/types.js' */
/** @import { Translate } from './types.js' */

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const MOST_NAMED_COPIES = 3;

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
 * @param {Translate} t
 * @param {string} key
 * @param {number} n
 */
function counted(t, key, n) {
  return n === 0 ? [] : [t(`${key}.${n === 1 ? 'one' : 'other'}`, { n })];
}

/**
 * Its hash, if the path is an attachment's. An uploaded file has several paths.
 * @param {Kept} kept
 */
function attachmentOf({ path }) {
  return /[\\/]attachments[\\/]v1[\\/](?:objects|file-objects|files)[\\/]\w\w[\\/](\w{64})/.exec(path)?.[1];
}

/**
 * One line for each kind of thing that will still hold some of the conversation.
 * @param {Pick<Result, 'kept' | 'warnings'>} result
 * @param {Translate} t
 * @param {(sessionId: string) => string | undefined} titleOf
 * @returns {string[]}
 */
export function whatStays({ kept, warnings }, t, titleOf) {
  const origins = new Set();
  const copies = new Set();
  const unreadable = new Set();
  const attachments = new Set();
  const others = new Set();
  let moved = warnings.some(({ code }) => code === 'store-moved');
  for (const item of kept) {
    const attachment = attachmentOf(item);
    if (item.why === 'outside') moved = true;
    else if (item.why === 'unreadable') unreadable.add(item.path);
    else if (attachment) attachments.add(attachment);
    else if (item.session && item.why === 'origin') origins.add(item.session);
    else if (item.session && (item.why === 'fork' || item.why === 'parent')) copies.add(item.session);
    else others.add(item.path);
  }

  const holders = new Set([...origins, ...copies]);
  const named = [...holders].slice(0, MOST_NAMED_COPIES);
  return [
    ...named.map((id) => t(origins.has(id) ? 'stays.origin' : 'stays.copy', { title: titleOf(id) || t('untitled') })),
    ...counted(t, 'stays.moreCopies', holders.size - named.length),
    ...(warnings.some(({ code }) => code === 'mentions-unchecked') ? [t('stays.quotes')] : []),
    ...(moved ? [t('stays.moved')] : []),
    ...counted(t, 'stays.unreadable', unreadable.size),
    ...counted(t, 'stays.attachments', attachments.size),
    ...counted(t, 'stays.files', others.size),
    t('stays.workspace'),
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
