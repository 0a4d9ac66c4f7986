import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { describeHost } from '../host/location.js';
import { FakeHost, HOME } from './support/fake-host.js';

const ELSEWHERE = path.resolve('/elsewhere');

/** How each is moved, what the library is told, and whether it may change that place. */
const MOVES = {
  'the logs': [({ ctx }) => (ctx.sessionPersistence.root = ELSEWHERE), { holds: 'logs', path: ELSEWHERE }, true],
  'logs that are not files': [({ ctx }) => delete ctx.sessionPersistence.root, { holds: 'logs' }, false],
  'the storage': [
    ({ services }) => (services.storage.backend.get = () => ({ root: ELSEWHERE })),
    { holds: 'storages', path: ELSEWHERE },
    true,
  ],
  'one domain of the storage': [
    ({ ctx }) => (ctx.storageDomain.config.routes = { schedule: 'sqlite' }),
    { holds: 'storages' },
    false,
  ],
  'the attachments': [
    ({ services }) => (services.attachments.root = ELSEWHERE),
    { holds: 'attachments', path: ELSEWHERE },
    false,
  ],
  'the spill folder': [
    ({ services }) => (services.spillStore.root = ELSEWHERE),
    { holds: 'spills', path: ELSEWHERE },
    false,
  ],
  'the search database': [
    ({ services }) => (services.sessionQuery.config.path = ELSEWHERE),
    { holds: 'search', path: ELSEWHERE },
    true,
  ],
};

for (const [name, [move, store, isGranted]] of Object.entries(MOVES)) {
  test(`the library is told of a custom layout: ${name}`, async () => {
    const host = new FakeHost();
    move(host);
    await host.delete('a');
    const { stores, extraRoots } = host.requests.at(-1);
    assert.deepEqual(
      stores.findLast(({ holds }) => holds === store.holds),
      store,
    );
    assert.deepEqual(extraRoots, isGranted ? [ELSEWHERE] : []);
  });
}

test('a folder whose name only begins like the home is outside it', () => {
  const host = new FakeHost();
  host.ctx.sessionPersistence.root = `${HOME}-logs`;
  assert.deepEqual(describeHost(host.ctx).extraRoots, [`${HOME}-logs`]);
});

test('`moved` is an unknown home, or a refusal of the library', async () => {
  const [homeless, refused] = [new FakeHost(), new FakeHost()];
  delete homeless.services.profileContext;
  refused.onDelete = () => ({ ok: false, reason: 'out-of-scope', message: 'Why.' });
  for (const host of [homeless, refused]) {
    const { reason, cause } = await host.delete('a');
    assert.deepEqual([reason, cause], ['failed', 'moved']);
  }
  assert.deepEqual(homeless.requests, []);
});
