// Written for release 0.1.0 (c40b268), and checked by tsc too. Never edit it to suit a change.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';

import { createDeleter } from 'session-delete/clawx';
import { forgetSessions } from 'session-delete/clawx/renderer';

/** @import { AddressInfo } from 'node:net' */
/** @import { DeleteBody, Deleter, DeleterOptions, Outcome } from 'session-delete/clawx' */
/** @import { ChatState } from 'session-delete/clawx/renderer' */

/**
 * Deletes `a`, `b` and `c`, each in one of ClawX's ways.
 * @param {DeleterOptions} home
 */
export async function useDropIn(home) {
  /** @type {Deleter} */
  const { remove, ipc, http } = createDeleter({ ...home, extraRoots: [], rpc: () => {}, rpcTimeoutMs: 20000 });

  /** @type {Outcome} */
  const { status, body, reply } = await remove('agent:main:a');
  assert.deepEqual([status, body, reply.results[0]?.session], [200, { success: true }, 'agent:main:a']);
  assert.deepEqual(await ipc({}, 'agent:main:b'), { success: true });

  const server = createServer(http).listen(0, '127.0.0.1');
  await once(server, 'listening');
  /** @param {unknown} sessionKey */
  async function post(sessionKey) {
    const url = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/api/sessions/delete`;
    const headers = { 'content-type': 'application/json', connection: 'close' };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ sessionKey }) });
    const answer = /** @type {DeleteBody} */ (await response.json());
    return [response.status, answer.success || `${answer.reason} ${typeof answer.error}`];
  }
  try {
    assert.deepEqual(await post('agent:main:c'), [200, true]);
    assert.deepEqual(await post('agent:main:c'), [404, 'unknown string']);
    assert.deepEqual(await post('no key'), [400, 'invalid-id string']);
    assert.deepEqual(await post(7), [400, 'invalid-request string']);
  } finally {
    server.close();
  }

  /** @type {ChatState} */
  const state = { sessions: [{ key: 'a' }, { key: 'b' }], sessionLabels: { a: 'A' }, sessionLastActivity: new Map([['a', 1]]) };
  assert.deepEqual(forgetSessions(state, 'a'), { sessions: [{ key: 'b' }], sessionLabels: {}, sessionLastActivity: new Map() });
}
