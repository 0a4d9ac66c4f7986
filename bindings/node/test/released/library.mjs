// Written for release 0.1.0 (c40b268), and checked by tsc too. Never edit it to suit a change.
import assert from 'node:assert/strict';

import { call, deleteSession, deleteSessions, find, info, listSessions, sweep } from 'session-delete';

/** @import { DeleteOptions, FindOptions, GatewayOptions, InfoOptions, ListOptions, Reply, Rpc, SweepOptions } from 'session-delete' */

/**
 * Deletes `a` with its sub-agent `child`, `b` and `c`.
 * @param {{root: string, tempDir: string} & FindOptions & InfoOptions} home
 * @param {() => Promise<unknown>} startGateway
 */
export async function useLibrary(home, startGateway) {
  assert.deepEqual((await info(home)).hosts.map(({ host }) => host), ['openclaw']);
  /** @type {ListOptions} */
  const filter = { ...home, kinds: ['subagent'], agent: 'main', idleSince: Date.now(), extraRoots: [] };
  assert.equal((await listSessions('openclaw', filter)).sessions[0]?.parent, 'agent:main:a');
  assert.equal((await find('openclaw', 'text of b', home)).matches[0]?.session, 'agent:main:b');

  /** @type {DeleteOptions} */
  const preview = { ...home, dryRun: true, cascade: true, assumeIdle: true, liveSessions: [] };
  assert.deepEqual((await deleteSession('openclaw', 'agent:main:a', preview)).results[0]?.descendants, ['agent:main:subagent:child']);
  assert.equal((await deleteSession('openclaw', 'agent:main:a', { ...home, ifIdleSince: 1 })).reason, 'changed');
  const batch = await deleteSessions('openclaw', ['agent:main:a', 'agent:main:nobody'], home);
  assert.deepEqual(batch.results.map(({ ok, reason }) => [ok, reason]), [[true, undefined], [false, 'unknown']]);
  assert.equal((await call({ ...home, host: 'openclaw', sessions: ['agent:main:b'] })).ok, true);
  /** @type {Reply} */
  const refused = await call('not JSON');
  assert.equal(refused.reason, 'invalid-request');
  /** @type {SweepOptions} */
  const sweeping = { ...home, dryRun: false, orphans: true };
  assert.deepEqual((await sweep('openclaw', sweeping)).removed, []);

  await startGateway();
  /** @type {unknown[]} */
  const deleted = [];
  /** @type {Rpc} */
  const rpc = (method, params) => method === 'sessions.delete' && deleted.push(params.key);
  /** @type {GatewayOptions} */
  const gateway = { rpc, rpcTimeoutMs: 20000 };
  assert.equal((await deleteSession('openclaw', 'agent:main:c', { ...home, ...gateway, stopActive: true })).ok, true);
  assert.deepEqual(deleted, ['agent:main:c']);
}
