// What this DSH says about itself. The library decides what follows from it.
import os from 'node:os';
import path from 'node:path';

import { callerEdits } from './records.js';
import { Refusal } from './result.js';

/** @import { HostStore } from '../../node/types/wire.js' */
/** @import { Context, Unsent } from './types.js' */

const DOMAINS = ['workspace', 'schedule', 'session_projcache'];

/**
 * The places that hold nothing but DSH's own data. Attachments and tool results can be put in any folder, and
 * naming that as a root would have the library read all of it.
 */
const GRANTED = ['logs', 'storages', 'search'];

/**
 * @param {HostStore['holds']} holds
 * @param {string | undefined} place
 * @returns {HostStore}
 */
function store(holds, place) {
  return place ? { holds, path: path.resolve(place) } : { holds };
}

/** @param {Context} ctx */
function storesOf(ctx) {
  const { backend, routes } = ctx.storageDomain.config;
  const storages = new Set(DOMAINS.map((name) => ctx.get('storage')?.backend.get(routes?.[name] ?? backend).root));
  const [attachments, spills] = [ctx.get('attachments'), ctx.get('spillStore')];
  const search = ctx.get('sessionQuery')?.config?.path;
  return [
    store('logs', ctx.sessionPersistence.root),
    ...[...storages].map((folder) => store('storages', folder)),
    ...(attachments ? [store('attachments', attachments.root)] : []),
    ...(spills ? [store('spills', spills.root)] : []),
    ...(search && search !== ':memory:' ? [store('search', search)] : []),
  ];
}

/**
 * The fields of every library request.
 * @param {Context} ctx
 */
export function locate(ctx) {
  const root = ctx.get('profileContext')?.home;
  if (!root) throw new Refusal('failed', 'This DSH does not say where its home is.', 'moved');
  const places = storesOf(ctx).flatMap((each) => (each.path && GRANTED.includes(each.holds) ? [each.path] : []));
  const extraRoots = places.filter((place) => !place.startsWith(path.join(root, path.sep)));
  return { host: 'dsh', root, tempDir: path.resolve(os.tmpdir()), extraRoots };
}

/**
 * The files that wait in a message box. DSH has them on disk, and only its memory says whose they are.
 * @param {Context} ctx
 * @returns {Unsent}
 */
export function unsentUploads(ctx) {
  const staged = ctx.get('fileUploads')?.stagedFiles;
  const uploads = ctx.sessions.list().flatMap((session) => {
    const ids = [...(staged?.get(session)?.values() ?? [])].map(({ file }) => file.attachmentId);
    return ids.length > 0 ? [[session.id, ids]] : [];
  });
  return Object.fromEntries(uploads);
}

/**
 * The fields of a request that changes the disk.
 * @param {Context} ctx
 * @param {Unsent} [unsentAttachments] an earlier look, from before DSH forgot some
 */
export function describeHost(ctx, unsentAttachments = unsentUploads(ctx)) {
  return { ...locate(ctx), stores: storesOf(ctx), callerEdits: callerEdits(ctx), unsentAttachments };
}
