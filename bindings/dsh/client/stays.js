// Sorts the places that the library keeps into the few things that a user can tell apart.
import { groupBy } from './group.js';
import { counted, placeOf } from './wording.js';

/** @import { Kept, Result } from '../host/types.js' */
/** @import { Left, Preview, Translate } from './types.js' */

const MOST_NAMED_SESSIONS = 3;
const UNSEARCHED = ['search-incomplete', 'mentions-unchecked'];

/** @param {Kept[]} kept */
function attachmentsIn(kept) {
  return new Set(kept.flatMap(({ attachment }) => attachment ?? []));
}

/**
 * The ids of the attachments that go if the box is ticked.
 * @param {Preview[]} previews
 */
export function ownAttachments(previews) {
  const used = attachmentsIn(previews.flatMap(({ withAttachments }) => withAttachments.kept));
  return [...attachmentsIn(previews.flatMap(({ result }) => result.kept))].filter((id) => !used.has(id));
}

/** @param {Pick<Result, 'warnings'>[]} results */
export function isPartlySearched(results) {
  return results.some(({ warnings }) => warnings.some(({ code }) => UNSEARCHED.includes(code)));
}

/**
 * @param {Kept} kept
 * @param {Set<string>} own
 */
function kindOf({ why, what, session, attachment }, own) {
  if (why === 'found' || why === 'outside' || why === 'unreadable') return why;
  if (attachment) return session ? 'used' : own.has(attachment) ? 'own' : 'maybeUsed';
  if (what === 'attachment') return 'scaled';
  return session ? 'session' : 'files';
}

/**
 * Each kind of thing that still holds some of these conversations, or may, with why and what to do about it.
 * @param {Pick<Result, 'kept' | 'warnings'>[]} results
 * @param {Preview[]} previews they know who else uses an attachment
 * @param {{t: Translate, titleOf(sessionId: string): string, isDone: boolean}} page
 * @returns {Left[]}
 */
export function whatStays(results, previews, { t, titleOf, isDone }) {
  const own = new Set(ownAttachments(previews));
  const known = previews.flatMap(({ withAttachments }) => withAttachments.kept);
  const users = new Map(known.flatMap(({ attachment, session }) => (attachment && session ? [[attachment, session]] : [])));
  const kept = results
    .flatMap((result) => result.kept)
    .map((item) => ({ session: users.get(item.attachment ?? ''), ...item }));
  const kinds = groupBy(kept, (item) => kindOf(item, own));
  const warnings = results.flatMap((result) => result.warnings);

  /** @param {ReturnType<typeof kindOf>} kind */
  const of = (kind) => kinds.get(kind) ?? [];
  /** @param {Kept[]} items */
  const places = (items) => [...new Set(items.map((item) => placeOf(item, t)))];
  /** @type {(text: string, advice: string, details?: string[]) => Left} */
  const line = (text, advice, details = []) => ({ text, advice: t(`stays.${advice}`), details });
  /** @type {(kind: ReturnType<typeof kindOf>, advice: string) => Left[]} */
  const byPlaces = (kind, advice) => {
    const all = places(of(kind));
    return all.length > 0 ? [line(counted(t, `stays.${kind}`, all.length), advice, all)] : [];
  };
  /** @type {(key: string, items: Kept[], advice: string, params?: Record<string, string>) => Left[]} */
  const byAttachments = (key, items, advice, params) =>
    items.length > 0 ? [line(counted(t, `stays.${key}`, attachmentsIn(items).size, params), advice, places(items))] : [];

  // The original of a fork comes first.
  const inSessions = of('session').toSorted((one, other) => Number(other.why === 'origin') - Number(one.why === 'origin'));
  const holders = [...groupBy(inSessions, ({ session = '' }) => session)];
  const sessions = holders.slice(0, MOST_NAMED_SESSIONS).map(([id, items]) => {
    const relation = items.find(({ why }) => why === 'origin' || why === 'parent')?.why ?? 'fork';
    return line(t(`stays.${relation}`, { title: titleOf(id) }), 'session.advice', places(items));
  });
  const more = holders.slice(MOST_NAMED_SESSIONS).map(([id]) => titleOf(id));
  const used = [...groupBy(of('used'), ({ session = '' }) => session)].flatMap(([id, items]) =>
    byAttachments('used', items, 'used.advice', { title: titleOf(id) }),
  );

  // While every attachment stays, a scaled copy of one is no news.
  const staying = attachmentsIn(kept);
  const scaledIsNews = staying.size === 0 || [...own].some((id) => !staying.has(id));
  const isMoved = of('outside').length > 0 || warnings.some(({ code }) => code === 'store-moved');
  const others = warnings.filter(({ code }) => code !== 'store-moved' && !UNSEARCHED.includes(code));
  return [
    ...sessions,
    ...(more.length > 0 ? [line(counted(t, 'stays.moreSessions', more.length), 'moreSessions.advice', more)] : []),
    ...byAttachments('own', of('own'), isDone ? 'own.done' : 'own.advice'),
    ...used,
    ...byAttachments('maybeUsed', of('maybeUsed'), 'maybeUsed.advice'),
    ...(scaledIsNews && kinds.has('scaled') ? [line(t('stays.scaled'), 'scaled.advice', places(of('scaled')))] : []),
    ...byPlaces('found', 'found.advice'),
    ...(isMoved ? [line(t('stays.outside'), 'byHand.advice', places(of('outside')))] : []),
    ...byPlaces('unreadable', 'byHand.advice'),
    ...byPlaces('files', 'byHand.advice'),
    ...(isPartlySearched(results) ? [line(t('stays.unsearched'), 'unsearched.advice')] : []),
    ...(others.length > 0
      ? [line(t('stays.warning'), 'warning.advice', [...new Set(others.map(({ message }) => message))])]
      : []),
    line(t('stays.workspace'), 'workspace.advice'),
  ];
}
