import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';

import { deleteShown, preview } from '../client/batch.js';
import { watchDrafts } from '../client/drafts.js';
import { connect } from '../client/remote.js';
import { FakeHost } from './support/fake-host.js';

const CHOICES = { unsharedAttachments: false, searchAll: false };

/** The page's Remote, on a host with these conversations. */
function remoteOf(ids) {
  const host = Object.assign(new FakeHost(), { stored: ids });
  const calls = [];
  const remote = (route, args) => (calls.push(args), host.janitor[route](args));
  return { host, remote, deletions: () => calls.filter(({ dryRun }) => !dryRun).map(({ sessionIds }) => sessionIds) };
}

const many = (length) => Array.from({ length }, (_, at) => `s${at}`);
const targetsOf = (ids) => ids.map((sessionId) => ({ sessionId, title: sessionId }));
const control = () => ({ signal: new AbortController().signal, onProgress() {} });

test('a lost connection is a failure, not a deletion', async () => {
  const refusing = await connect({ call: async () => ({ ok: false, error: { message: 'No.' } }) })('listSessions', {});
  const lost = await connect({ call: () => Promise.reject(new Error('Lost.')) })('listSessions', {});
  assert.deepEqual([refusing.ok, refusing.link, lost.ok, lost.link], [false, undefined, false, 'offline']);
});

test('a fork is deleted in the same call as its source, and a date in the future in a call of its own', async () => {
  const { host, remote, deletions } = remoteOf(many(13));
  const targets = targetsOf(many(13));
  targets[11].family = 's0';
  host.events.s5 = [Date.now() * 2];
  const outcomes = await deleteShown(remote, await preview(remote, targets, false), CHOICES, control());
  assert.deepEqual(deletions(), [['s0', 's11', 's1', 's2', 's3', 's4', 's6', 's7', 's8', 's9'], ['s10', 's12'], ['s5']]);
  assert.deepEqual([outcomes.map(({ target }) => target), host.stored], [targets, []]);
});

test('after a lost answer nothing more is sent, and each says which of the three it is', async () => {
  const { host, remote } = remoteOf(many(30));
  const previews = await preview(remote, targetsOf(many(30)), false);
  const flaky = (route, args) =>
    args.sessionIds.includes('s10') ? { ok: false, reason: 'failed', link: 'offline' } : remote(route, args);
  const outcomes = await deleteShown(flaky, previews, CHOICES, control());
  assert.deepEqual(
    [0, 10, 20].map((at) => outcomes[at].result.link ?? outcomes[at].result.ok),
    [true, 'cut', 'skipped'],
  );
  assert.equal(host.stored.length, 20);
});

test('a copy that a later call deleted is not reported, and that does not make the first erased', async () => {
  const { remote } = remoteOf(many(11));
  const previews = await preview(remote, targetsOf(many(11)), false);
  const kept = ['s10', 'survivor'].map((session) => ({ path: `/${session}`, why: 'fork', session }));
  const quoted = async (_route, { sessionIds }) => ({
    results: sessionIds.map(() => ({ ok: true, erased: false, descendants: [], kept })),
  });
  const [{ result }] = await deleteShown(quoted, previews, CHOICES, control());
  assert.deepEqual([result.kept, result.erased], [[kept[1]], false]);
});

const [GONE, THERE] = ['1', '2'].map((digit) => `session-${digit.repeat(32)}`);

function storageWith(keys) {
  const saved = new Map(keys.map((key) => [key, '{}']));
  return {
    get length() {
      return saved.size;
    },
    key: (at) => [...saved.keys()][at],
    getItem: (key) => saved.get(key) ?? null,
    setItem: (key, value) => saved.set(key, value),
    removeItem: (key) => saved.delete(key),
    ofDsh: () => [...saved.keys()].filter((key) => key.startsWith('dsh.')),
  };
}

test('a removal that was only announced keeps the draft', async () => {
  const storage = storageWith(['dsh.conversation.a', 'dsh.user-questions.drafts.v1.a', 'dsh.conversation.b.a']);
  const { host, remote } = remoteOf(['a']);
  await watchDrafts(storage, remote).removed('a');
  host.stored = [];
  await watchDrafts(storage, async () => ({ ok: false })).removed('a');
  assert.equal(storage.ofDsh().length, 3);
  await watchDrafts(storage, remote).removed('a');
  assert.deepEqual(storage.ofDsh(), ['dsh.conversation.b.a']);
});

test("on connecting, the drafts of what is gone go, unless they may be another home's", async () => {
  const keys = [GONE, THERE, 'contentWidth'].map((id) => `dsh.conversation.${id}`);
  const [own, shared] = [storageWith(keys), storageWith(keys)];
  const { remote } = remoteOf([THERE]);
  await watchDrafts(shared, async () => ({ ok: true, home: 'another', gone: [] })).connected();
  for (const storage of [own, shared, shared]) await watchDrafts(storage, remote).connected();
  assert.deepEqual([own.ofDsh(), shared.ofDsh()], [keys.slice(1), keys]);
});

test("the manual's call of the Remote deletes", async () => {
  const [, example] = fs
    .readFileSync(new URL('../../../docs/dsh-plugin.md', import.meta.url), 'utf8')
    .match(/```js\n(.*?)```/s);
  const { host, remote } = remoteOf(['b', 'c']);
  const call = async (channel, method, { args }) => {
    assert.deepEqual([channel, method], ['/api', 'sessionJanitor/deleteSession']);
    return { ok: true, value: await remote('deleteSession', args) };
  };
  const value = await runInThisContext(`async (ctx, sessionId) => { ${example} return value; }`)(
    { connection: { rpc: { call } } },
    'b',
  );
  assert.deepEqual([value.ok, host.stored], [true, ['c']]);
});
