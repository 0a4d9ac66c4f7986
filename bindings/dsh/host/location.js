// Where this host keeps its conversations. A patch file can move each store, and the library knows only the usual
// layout: it would miss a moved store, or clean a stale copy in the usual place, and still report success.
import os from 'node:os';
import path from 'node:path';

import { Refusal } from './result.js';

/** @import { Context } from './types.js' */

const DOMAINS = ['workspace', 'schedule', 'session_projcache'];

/**
 * @param {string} store
 * @param {string | undefined} actual
 * @param {string} usual
 */
function moved(store, actual, usual) {
  const place = actual ? `in ${actual}` : 'in a place that this plugin does not know';
  const message = `This DSH keeps its ${store} ${place}, not in ${usual}. Only the usual layout can be cleaned.`;
  return new Refusal('failed', message, 'moved');
}

/**
 * @param {string} one
 * @param {string} other
 */
function samePath(one, other) {
  return path.relative(one, other) === '';
}

/**
 * @param {string} store
 * @param {string | undefined} actual
 * @param {string} usual
 */
function expectAt(store, actual, usual) {
  if (!actual || !samePath(actual, usual)) throw moved(store, actual, usual);
}

/**
 * @param {Context} ctx
 * @param {string} home
 */
function checkStores(ctx, home) {
  expectAt('session logs', ctx.sessionPersistence.root, path.join(home, 'sessions'));

  const { backend, routes } = ctx.storageDomain.config;
  for (const domain of DOMAINS) {
    const root = ctx.get('storage')?.backend.get(routes?.[domain] ?? backend).root;
    expectAt('storage', root, path.join(home, 'storages'));
  }

  const attachments = ctx.get('attachments');
  if (attachments) expectAt('attachments', attachments.root, path.join(home, 'attachments', 'v1'));
}

/**
 * @param {Context} ctx
 * @param {string} tempDir
 */
function checkSpillFolder(ctx, tempDir) {
  const spill = ctx.get('spillStore');
  if (!spill) return;
  const { dir, base } = path.parse(spill.root ?? '');
  if (!base.startsWith('dsh-spill-') || !samePath(dir, tempDir)) {
    throw moved('large tool results', spill.root, path.join(tempDir, 'dsh-spill-*'));
  }
}

/**
 * A search database that lies beyond the home's top two levels, where the library looks by itself.
 * Only the file is named, since its folder may hold another home's.
 * @param {Context} ctx
 * @param {string} home
 * @returns {string[]}
 */
function distantSearchDatabase(ctx, home) {
  const database = ctx.get('sessionQuery')?.config?.path;
  if (!database || database === ':memory:') return [];
  const folder = path.dirname(path.resolve(database));
  return samePath(folder, home) || samePath(path.dirname(folder), home) ? [] : [path.resolve(database)];
}

/**
 * The fields of a library request that say where to look.
 * @param {Context} ctx
 */
export function locate(ctx) {
  const root = ctx.get('profileContext')?.home;
  if (!root) throw new Refusal('failed', 'This DSH does not say where its home is.', 'moved');
  const tempDir = path.resolve(os.tmpdir());
  checkStores(ctx, root);
  checkSpillFolder(ctx, tempDir);
  return { host: 'dsh', root, tempDir, extraRoots: distantSearchDatabase(ctx, root) };
}
