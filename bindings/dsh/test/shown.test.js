import assert from 'node:assert/strict';
import { afterEach, beforeEach, mock, test } from 'node:test';

import { FakeHost } from './support/fake-host.js';

const START = 1_800_000_000_000;

let clock;
beforeEach(() => {
  clock = START;
  // Each reading is later than the last.
  mock.method(Date, 'now', () => (clock += 1));
});
afterEach(() => mock.restoreAll());

const openHost = () => Object.assign(new FakeHost(), { loaded: ['a', 'child', 'b'], pinned: ['b', 'a'] });
const previewOf = (host) => host.delete('a', { dryRun: true });

/** Has `action` run just before the method does. */
function before(object, method, action) {
  const original = object[method];
  object[method] = (...args) => {
    action(...args);
    return original(...args);
  };
}

const CHANGES = {
  'a message is on disk': (host) => (host.events.a = [Date.now()]),
  'a message is not on disk yet': (host) => host.append('a'),
  'a sub-agent was used': (host) => host.append('child'),
  'a turn passes while the library reads': (host) => (host.onDryRun = () => host.append('a')),
  'a sub-agent arrived with an old date': (host) => host.subagents.a.push('c'),
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`it stays open until it is previewed again when ${name}`, async () => {
    const host = openHost();
    const preview = await previewOf(host);
    change(host);
    const state = host.state();

    const { ok, reason } = await host.confirm('a', preview);
    assert.deepEqual([ok, reason], [false, 'changed']);
    assert.deepEqual([host.state(), host.loaded], [state, ['a', 'child', 'b']]);
    assert.ok(!host.log.includes('archive a'));

    host.onDryRun = undefined;
    assert.equal((await host.confirm('a', await previewOf(host))).ok, true);
    assert.ok(!host.stored.includes('a'));
  });

  test(`a caller that names no preview deletes it when ${name}`, async () => {
    const host = openHost();
    await previewOf(host);
    change(host);
    assert.equal((await host.delete('a')).ok, true);
    assert.ok(!host.stored.includes('a'));
  });
}

test('a turn that began after the preview and still runs is reported as work', async () => {
  const host = openHost();
  const preview = await previewOf(host);
  host.append('a');
  host.activity.a = [{ kind: 'turn' }];
  assert.equal((await host.confirm('a', preview)).cause, 'working');
});

const NO_CHANGES = {
  'unloading writes to the log': (host) => before(host, 'teardown', (id) => host.append(id)),
  'archiving writes to the log': (host) => before(host.ctx.workspaceRegistry, 'archiveSession', (id) => host.append(id)),
  'another conversation is in use': (host) => (host.onDryRun = () => host.append('b')),
  'its last event is dated in the future': (host) => (host.events.child = [START * 2]),
  "another conversation's log cannot be saved": (host) =>
    before(host.ctx.sessions, 'flush', ({ id }) => assert.notEqual(id, 'b')),
};

for (const [name, arrange] of Object.entries(NO_CHANGES)) {
  test(`it is no change when ${name}`, async () => {
    const host = openHost();
    host.append('a');
    arrange(host);
    const result = await host.confirm('a', await previewOf(host));
    assert.equal(result.ok, true, result.message);
    assert.deepEqual(host.stored, ['b', 'c']);
  });
}

for (const loaded of [[], ['a']]) {
  test(`another process that writes just before the deletion stops it (loaded: ${loaded.length})`, async () => {
    const host = Object.assign(new FakeHost(), { loaded, pinned: ['b', 'a'] });
    const preview = await previewOf(host);
    // It can write only while this DSH does not hold the log.
    if (loaded.length === 0) host.onDryRun = () => host.append('a');
    else before(host.ctx.storageDomain, 'get', () => host.append('a'));
    const state = host.state();
    assert.equal((await host.confirm('a', preview)).reason, 'changed');
    assert.deepEqual(host.state(), state);
  });
}

test('closing one conversation of a batch does not excuse a use of another', async () => {
  const host = openHost();
  const [{ previewedAt }] = await host.deleteMany(['a', 'c'], { dryRun: true });
  before(host, 'teardown', (id) => [id, 'c'].forEach((each) => host.append(each)));
  const results = await host.deleteMany(['a', 'c'], { ifIdleSince: previewedAt });
  assert.deepEqual(results.map(({ reason }) => reason), [undefined, 'changed']);
  assert.deepEqual(host.stored, ['b', 'c']);
});

test("one conversation's date in the future is not the others' time of preview", async () => {
  const host = openHost();
  host.events.child = [START * 2];
  const [ahead, usual] = await host.deleteMany(['a', 'c'], { dryRun: true });
  assert.deepEqual([ahead.previewedAt, usual.previewedAt <= clock], [START * 2, true]);
});

test('records that outlived their files are previewed and deleted in the same way', async () => {
  const host = Object.assign(new FakeHost(), { stored: ['b', 'c'] });
  const preview = await previewOf(host);
  assert.ok(preview.previewedAt > START);
  assert.equal((await host.confirm('a', preview)).ok, true);
  assert.deepEqual(host.members, ['b', 'c']);
});
