import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { locate } from '../host/location.js';
import { FakeHost, HOME } from './support/fake-host.js';

const ELSEWHERE = path.resolve('/elsewhere');

const MOVES = {
  'the logs': ({ ctx }) => (ctx.sessionPersistence.root = ELSEWHERE),
  'logs that are not files': ({ ctx }) => delete ctx.sessionPersistence.root,
  'the storage': ({ services }) => (services.storage.backend.get = () => ({ root: ELSEWHERE })),
  'one domain of the storage': ({ ctx }) => (ctx.storageDomain.config.routes = { session_projcache: 'sqlite' }),
  'the attachments': ({ services }) => (services.attachments.root = ELSEWHERE),
  'the spill folder': ({ services }) => (services.spillStore.root = path.join(ELSEWHERE, 'dsh-spill-abc')),
  'an unknown home': ({ services }) => delete services.profileContext,
};

for (const [name, move] of Object.entries(MOVES)) {
  test(`a custom layout is refused before the library is asked: ${name}`, async () => {
    const host = new FakeHost();
    move(host);
    const { reason, cause } = await host.delete('a');
    assert.deepEqual([reason, cause, host.requests], ['failed', 'moved', []]);
  });
}

test('the search database is named to the library where it would not look', () => {
  const extraRootsFor = (file) => {
    const host = new FakeHost();
    host.services.sessionQuery.config.path = file;
    return locate(host.ctx).extraRoots;
  };
  assert.deepEqual(extraRootsFor(':memory:'), []);
  assert.deepEqual(extraRootsFor(path.join(HOME, 'search', 'x.db')), []);
  assert.deepEqual(extraRootsFor(path.join(HOME, 'a', 'b', 'x.db')), [path.join(HOME, 'a', 'b', 'x.db')]);
  assert.deepEqual(extraRootsFor(path.join(ELSEWHERE, 'x.db')), [path.join(ELSEWHERE, 'x.db')]);
});
