import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { FakeHost, HOME } from './support/fake-host.js';

/** `a` is open, with its sub-agent, pinned between two others, and has a reminder. */
function busyHost() {
  return Object.assign(new FakeHost(), {
    loaded: ['a', 'child', 'b'],
    pinned: ['b', 'a', 'c'],
    tasks: [{ id: 't1', sessionId: 'a' }, { id: 't2', sessionId: 'b' }],
  });
}

const fail = (message) => () => {
  throw new Error(message);
};

test('the library runs after the last writer, and the host forgets only that tree', async () => {
  const host = busyHost();
  const result = await host.delete('a', { unsharedAttachments: true });

  const checked = { erased: true, searched: { files: 1, bytes: 5 }, kept: [], failed: [], warnings: [] };
  assert.deepEqual(result, { ok: true, descendants: ['child'], bytes: 10, schedules: 1, ...checked });
  assert.deepEqual(host.requests.map(({ verify }) => verify), ['off', undefined]);
  assert.deepEqual(host.log, [
    ...['archive a', 'archive child', 'unload child', 'unload a', 'checkpoints settled', 'flush b', 'library'],
    ...['api-session/removed child', 'api-session/removed a'],
  ]);
  const others = ['b', 'c'];
  const tasks = [{ id: 't2', sessionId: 'b' }];
  assert.deepEqual(host.state(), { stored: others, members: others, archived: [], pinned: others, tasks, checkpoints: others });
  const { liveSessions, callerEdits, assumeIdle } = host.requests.at(-1);
  assert.deepEqual([liveSessions, callerEdits, assumeIdle], [['b'], ['workspace', 'schedule'], undefined]);
});

test('a dry run leaves the host alone', async () => {
  const host = busyHost();
  const before = host.state();
  assert.equal((await host.delete('a', { dryRun: true })).schedules, 1);
  assert.deepEqual([host.state(), host.log], [before, []]);
});

const REFUSALS = {
  'a turn runs': [(host) => (host.activity.a = [{ kind: 'turn' }]), 'active', 'working'],
  'a sub-agent has a job': [(host) => (host.activity.child = [{ kind: 'job' }]), 'active', 'working'],
  'work of an unknown kind runs': [(host) => (host.activity.a = [{ kind: 'new' }]), 'active', 'working'],
  'the host cannot say': [(host) => (host.ctx.waterfall = fail('no')), 'active', 'restart'],
  'the host has no teardown': [(host) => (host.ctx.registry.values = () => []), 'active', 'restart'],
  'the teardown fails': [(host) => (host.teardown = fail('no')), 'active', 'restart'],
  'the teardown does nothing': [(host) => (host.teardown = () => {}), 'active', 'restart'],
  'archiving fails': [(host) => (host.ctx.workspaceRegistry.archiveSession = fail('no')), 'failed', undefined],
  'the addon does not load': [(host) => (host.library = async () => fail('no')()), 'failed', 'addon'],
};

for (const [name, [arrange, reason, cause]] of Object.entries(REFUSALS)) {
  test(`nothing is deleted or changed when ${name}`, async () => {
    const host = busyHost();
    arrange(host);
    const before = host.state();
    const result = await host.delete('a');
    assert.deepEqual([result.ok, result.reason, result.cause], [false, reason, cause]);
    assert.deepEqual(host.state(), before);
    assert.ok(!host.log.includes('library'));
  });
}

for (const archived of [[], ['a']]) {
  test(`a turn that starts after the first check is refused (archived: ${archived.length})`, async () => {
    const host = Object.assign(new FakeHost(), { loaded: ['a'], archived });
    host.services.schedule.catalog = async () => {
      host.activity.a = [{ kind: 'turn' }];
      return [];
    };
    assert.equal((await host.delete('a')).cause, 'working');
    assert.deepEqual([host.loaded, host.archived], [['a'], archived]);
  });
}

const FROM_LIBRARY = {
  active: 'active',
  changed: 'changed',
  'wrong-host': 'wrong-host',
  partial: 'partial',
  busy: 'failed',
  internal: 'failed',
};

for (const [fromLibrary, reason] of Object.entries(FROM_LIBRARY)) {
  test(`the library's ${fromLibrary} is ${reason}, and the row, the pins and the reminder stay`, async () => {
    const host = busyHost();
    const failed = [{ path: '/x', error: 'denied' }];
    host.onDelete = () => ({ ok: false, reason: fromLibrary, message: 'Why.', failed });
    const before = host.state();
    const result = await host.delete('a');
    assert.deepEqual([result.ok, result.reason, result.message, result.failed], [false, reason, 'Why.', failed]);
    assert.deepEqual(host.state(), before);
    assert.ok(host.log.includes('api-session/added a'));
  });
}

test('it is no success while the host still finds the log', async () => {
  const host = new FakeHost();
  host.onDelete = () => ({ ok: true });
  assert.equal((await host.delete('a')).reason, 'failed');
  assert.ok(host.members.includes('a'));
});

test('a record that the host cannot drop is partial, and a retry drops it', async () => {
  const host = busyHost();
  const { schedule } = host.services;
  host.services.schedule = { ...schedule, delete: fail('disk full') };
  const { reason, erased, failed } = await host.delete('a');
  assert.deepEqual([reason, erased], ['partial', false]);
  assert.deepEqual(failed, [{ path: path.join(HOME, 'storages', 'schedule.json'), error: 'disk full' }]);

  host.services.schedule = schedule;
  const retry = await host.delete('a');
  // Nothing was left to take its words from.
  assert.deepEqual([retry.ok, retry.erased, retry.searched], [true, false, undefined]);
  assert.deepEqual(host.tasks, [{ id: 't2', sessionId: 'b' }]);
  assert.equal((await host.delete('a')).reason, 'unknown');
});

test("a retry also drops a sub-agent's record, though its parent has none left", async () => {
  const host = Object.assign(new FakeHost(), { tasks: [{ id: 't1', sessionId: 'child' }] });
  const { schedule } = host.services;
  host.services.schedule = { ...schedule, delete: fail('disk full') };
  assert.equal((await host.delete('a')).reason, 'partial');

  host.services.schedule = schedule;
  assert.equal((await host.delete('a')).ok, true);
  assert.deepEqual(host.tasks, []);
});

test('without a schedule service, the library edits that store', async () => {
  const host = new FakeHost();
  delete host.services.schedule;
  await host.delete('b');
  assert.deepEqual(host.requests.at(-1).callerEdits, ['workspace']);
});

test('a second request waits for the first', async () => {
  const host = busyHost();
  const results = await Promise.all([host.delete('a'), host.delete('a')]);
  assert.deepEqual(results.map(({ reason }) => reason), [undefined, 'unknown']);
});

test('in a batch each has its own result, and one that is refused is left as it was', async () => {
  const host = busyHost();
  host.stored.push('d');
  host.activity.b = [{ kind: 'subagent' }];
  host.onDelete = (id) => (id === 'a' ? { ok: false, reason: 'active', message: 'Held.' } : undefined);
  const results = await host.deleteMany(['a', 'b', 'c', 'nobody', 'd']);

  assert.deepEqual(results.map(({ ok, cause, reason }) => ok || (cause ?? reason)), ['locked', 'working', true, 'unknown', true]);
  assert.deepEqual(results[1].work, ['subagent']);
  assert.deepEqual(host.requests.at(-1).sessions, ['a', 'c', 'd']);
  assert.deepEqual([host.stored, host.pinned, host.archived, host.loaded], [['a', 'child', 'b'], ['b', 'a'], [], ['b']]);
});

test('a preview is made again without one that works, whose copies then stay', async () => {
  const host = busyHost();
  host.activity.b = [{ kind: 'turn' }];
  const [first] = await host.deleteMany(['a', 'b'], { dryRun: true });
  assert.deepEqual(host.requests.map(({ sessions }) => sessions), [['a', 'b'], ['a']]);
  assert.deepEqual([first.ok, first.schedules, typeof first.previewedAt], [true, 1, 'number']);
});

test('the host gets a turn between the conversations of a batch', async () => {
  const host = new FakeHost();
  const seen = new Set();
  let isOver = false;
  const look = () => isOver || (seen.add(host.members.length), setImmediate(look));
  look();
  await host.deleteMany(['a', 'b', 'c']);
  isOver = true;
  assert.deepEqual([...seen], [3, 2, 1, 0]);
});

test('arguments of the wrong type never reach the library', async () => {
  const host = new FakeHost();
  for (const id of [undefined, null, '', 1, ['a']]) assert.equal((await host.delete(id)).reason, 'invalid-id');
  const times = ['1', null, -1, 1.5, NaN].map((ifIdleSince) => ({ ifIdleSince }));
  const lists = ['child', null, [1]].map((shownDescendants) => ({ shownDescendants }));
  for (const options of [{ dryRun: 'true' }, { dryRun: null }, { unsharedAttachments: 1 }, ...times, ...lists]) {
    assert.equal((await host.delete('a', options)).reason, 'failed');
  }
  assert.deepEqual(host.requests, []);
});
