import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { runInThisContext } from 'node:vm';

import '../../../tests/isolation/enter.cjs';
import { forgetDraftIfDeleted } from '../client/drafts.js';
import { en, zh } from '../client/messages.js';
import { connect } from '../client/remote.js';
import { explain, formatSize, outcomeOf, whatStays } from '../client/wording.js';

const t = (key, params) => en[key].replace(/\{(\w+)\}/g, (_, name) => params[name]);
const linesOf = (...args) => whatStays(...args).map(({ text }) => text);

test('both languages have the same messages, with the same blanks', () => {
  const blanks = (messages) => Object.entries(messages).map(([key, text]) => [key, text.match(/\{\w+\}/g)]);
  assert.deepEqual(blanks(zh), blanks(en));
});

test('sizes', () => {
  const sizes = [0, 999, 1000, 1234, 48_213, 999_600, 5.25e9].map(formatSize);
  assert.deepEqual(sizes, ['0 B', '999 B', '1 kB', '1.2 kB', '48 kB', '1 MB', '5.3 GB']);
});

test('what stays counts a copy or an attachment once, however many paths it has', () => {
  const hash = 'ab'.repeat(32);
  const kept = [
    ...['f1', 'f1', 'f2', 'f3', 'f4', 'f5'].map((session, index) => ({ path: `/log${index}`, why: 'fork', session })),
    { path: `C:\\h\\attachments\\v1\\file-objects\\ab\\${hash}`, why: 'shared' },
    { path: `C:\\h\\attachments\\v1\\files\\ab\\${hash}\\a.txt`, why: 'shared' },
    { path: '/tmp/dsh-spill-x/session-1', why: 'shared', session: 'f1' },
    { path: '/other', why: 'a-later-code' },
  ];
  const warnings = [{ code: 'mentions-unchecked' }, { code: 'store-moved' }];
  assert.deepEqual(linesOf({ kept, warnings }, t, (id) => ({ f1: 'One', f2: 'Two' })[id]), [
    'The copy in “One”',
    'The copy in “Two”',
    'The copy in “Untitled session”',
    'The copies in 2 more sessions',
    'Any quotes of it in other sessions',
    'Anything in a store that was moved or linked elsewhere',
    '1 attachment',
    '2 files that may be shared',
    'Files in your workspace',
  ]);
});

test('what stays names the original of a fork first, and does not call the unreadable or the moved shared', () => {
  const kept = [
    { path: '/log1', why: 'fork', session: 'f1' },
    { path: '/log2', why: 'origin', session: 'o' },
    { path: '/cache2', why: 'origin', session: 'o' },
    { path: '/log3', why: 'unreadable', session: 'f2' },
    { path: '/search.db', why: 'unreadable' },
    { path: '/elsewhere/storages', why: 'outside' },
    { path: '/elsewhere/attachments', why: 'outside' },
  ];
  for (const warnings of [[], [{ code: 'store-moved' }]]) {
    assert.deepEqual(linesOf({ kept, warnings }, t, (id) => ({ f1: 'One', o: 'First' })[id]), [
      'The original in “First”',
      'The copy in “One”',
      'Anything in a store that was moved or linked elsewhere',
      '2 places that could not be read and may hold some of it',
      'Files in your workspace',
    ]);
  }
});

test('a place that the search found is named with its table, and everything left has its advice', () => {
  const kept = [
    { path: '/h/plugins/heard.txt', why: 'found' },
    { path: '/h/recall.db', why: 'found', table: 'heard' },
    { path: '/h/recall.db', why: 'found', table: 'said' },
    { path: `/h/attachments/v1/objects/ab/${'ab'.repeat(32)}`, why: 'shared' },
    ...['unreadable', 'outside', 'shared', 'fork', 'origin'].map((why) => ({ path: `/${why}`, why, session: why })),
  ];
  const codes = ['search-incomplete', 'mentions-unchecked', 'a-later-code'];
  const warnings = codes.map((code) => ({ code, message: `About ${code}.` }));
  for (const isDone of [false, true]) {
    const lines = whatStays({ kept, warnings }, t, (id) => id, isDone);
    assert.deepEqual(lines[2], {
      text: '3 places where the search found its words or id',
      details: ['/h/plugins/heard.txt', '/h/recall.db (table heard)', '/h/recall.db (table said)'],
      advice: en['advice.byHand'],
    });
    assert.equal(lines[3].text, en['stays.incomplete']);
    assert.deepEqual(lines.slice(3).flatMap(({ details }) => details), ['/outside', 'About a-later-code.', '/unreadable', '/shared']);
    assert.deepEqual(lines.filter(({ advice }) => !advice).map(({ text }) => text), ['Files in your workspace']);
    assert.equal(lines.some(({ advice }) => advice?.includes('box below')), !isDone);
  }
});

test('only the library can call a deletion erased, and only a search can foretell it', () => {
  const clean = { erased: false, searched: { files: 1, bytes: 1 }, kept: [], warnings: [] };
  const cases = [
    [{}, 'erased', 'unchecked'],
    [{ erased: true }, 'erased', 'erased'],
    [{ searched: undefined }, 'unchecked', 'unchecked'],
    [{ warnings: [{ code: 'search-incomplete' }] }, 'unchecked', 'unchecked'],
    [{ kept: [{ path: '/x', why: 'found' }] }, 'left', 'left'],
  ];
  for (const [fields, ...outcomes] of cases) {
    assert.deepEqual([false, true].map((isDone) => outcomeOf({ ...clean, ...fields }, isDone)), outcomes);
  }
});

test('every problem has a headline of its own, and an unexpected one shows its message', () => {
  const problems = [
    ...['working', 'locked', 'restart', 'moved', 'addon'].map((cause) => ({ reason: 'active', cause })),
    ...['unknown', 'changed', 'wrong-host', 'partial', 'failed'].map((reason) => ({ reason })),
  ];
  assert.equal(new Set(problems.map((problem) => explain(problem, t).headline)).size, problems.length);
  for (const reason of ['invalid-id', 'wrong-host']) assert.equal(explain({ reason, message: 'Why.' }, t).detail, 'Why.');
});

test('a lost connection is a failure, not a deletion', async () => {
  const calls = [async () => ({ ok: false, error: { message: 'Lost.' } }), () => Promise.reject(new Error('Lost.'))];
  for (const call of calls) {
    const { ok, reason, message } = await connect({ call })('a', {});
    assert.deepEqual([ok, reason, message], [false, 'failed', 'Lost.']);
  }
});

test('a removal that was only announced keeps the draft', async () => {
  const saved = new Map(['dsh.conversation.a', 'dsh.sidebar-right.v1.a', 'dsh.conversation.b.a'].map((key) => [key, '{}']));
  const storage = { getItem: (key) => saved.get(key) ?? null, removeItem: (key) => saved.delete(key) };
  const answering = (result) => async (_id, options) => {
    assert.deepEqual(options, { dryRun: true });
    return result;
  };

  for (const result of [{ ok: true }, { reason: 'active' }, { reason: 'failed' }]) {
    await forgetDraftIfDeleted(storage, answering(result), 'a');
    assert.equal(saved.size, 3);
  }
  await forgetDraftIfDeleted(storage, answering({ reason: 'unknown' }), 'a');
  assert.deepEqual([...saved.keys()], ['dsh.conversation.b.a']);
});

test("the manual's call of the Remote is the one that the dialog makes", async () => {
  const [, example] = fs.readFileSync(new URL('../../../docs/dsh-plugin.md', import.meta.url), 'utf8').match(/```js\n(.*?)```/s);
  const calls = [];
  const rpc = { call: async (...call) => (calls.push(call), { ok: true, value: 'result' }) };

  const value = await runInThisContext(`async (ctx, sessionId) => { ${example} return value; }`)({ connection: { rpc } }, 'a');

  assert.equal(value, await connect(rpc)('a'));
  assert.deepEqual(calls[0], calls[1]);
});
