import assert from 'node:assert/strict';
import { test } from 'node:test';

import '../../../tests/isolation/enter.cjs';
import { en, zh } from '../client/messages/index.js';
import { ownAttachments, whatStays } from '../client/stays.js';
import { detailsOf, formatSize, outcomeOf, problemOf } from '../client/wording.js';

const t = (key, params) => en[key].replace(/\{(\w+)\}/g, (_, name) => params[name]);
const page = { t, titleOf: (id) => id, isDone: false };
const resultOf = (kept, warnings = []) => ({ kept, warnings });
const previewOf = (result, withAttachments = result) => ({ result, withAttachments });
const linesOf = (result, preview = previewOf(result)) =>
  whatStays([result], [preview], page)
    .map(({ text }) => text)
    .slice(0, -1);

test('both languages have the same messages, with the same blanks', () => {
  const blanks = (text) => text.match(/\{\w+\}/g)?.sort();
  assert.deepEqual(Object.keys(zh).sort(), Object.keys(en).sort());
  for (const key of Object.keys(en).filter((each) => !each.endsWith('.one')))
    assert.deepEqual(blanks(zh[key]), blanks(en[key]), key);
});

test('sizes', () => {
  const sizes = [0, 999, 1000, 1234, 48_213, 999_600, 5.25e9].map(formatSize);
  assert.deepEqual(sizes, ['0 B', '999 B', '1 kB', '1.2 kB', '48 kB', '1 MB', '5.3 GB']);
});

test('a session counts once however many places it has, and the original of a fork comes first', () => {
  const kept = [
    ...['One', 'One', 'Two', 'Three', 'Four'].map((session, at) => ({ path: `/log${at}`, why: 'fork', session })),
    { path: '/spill', why: 'shared', what: 'temp', session: 'One' },
    { path: '/log', why: 'origin', session: 'First' },
  ];
  assert.deepEqual(linesOf(resultOf(kept)), [
    'The earlier messages, in “First”',
    'The messages that “One” copied from it',
    'The messages that “Two” copied from it',
    'Copies in 2 more sessions',
  ]);
});

test("attachments are told apart by the library's ids, and by who else uses them", () => {
  const place = (attachment, path, session) => ({
    path,
    why: 'shared',
    what: 'attachment',
    attachment,
    ...(session && { session }),
  });
  const scaled = { path: '/scaled', why: 'unproven', what: 'attachment' };
  const plain = resultOf([place('own', '/1'), place('own', '/2'), place('used', '/3'), place('unsure', '/4'), scaled]);
  const ticked = resultOf([place('used', '/3', 'Other'), place('unsure', '/4'), scaled]);
  const preview = previewOf(plain, ticked);
  const staying = ['1 attached photo or file that “Other” also uses', en['stays.maybeUsed.one']];

  assert.deepEqual(ownAttachments([preview]), ['own']);
  assert.deepEqual(linesOf(plain, preview), [en['stays.own.one'], ...staying]);
  assert.deepEqual(linesOf(ticked, preview), [...staying, en['stays.scaled']]);
});

test('every other place and warning is in some line, and its path only in the details', () => {
  const kept = [
    { path: '/recall.db', why: 'found', table: 'heard' },
    { path: '/recall.db', why: 'found', table: 'said' },
    ...['outside', 'unreadable', 'a-later-code'].map((why) => ({ path: `/${why}`, why })),
  ];
  const warnings = ['search-incomplete', 'store-moved', 'a-later-code'].map((code) => ({
    code,
    message: `About ${code}.`,
  }));
  const result = resultOf(kept, warnings);
  const lines = whatStays([result], [previewOf(result)], page);
  assert.deepEqual(
    lines.map(({ text, details }) => [text, ...details]),
    [
      ['2 other places that mention it', '/recall.db (table heard)', '/recall.db (table said)'],
      [en['stays.outside'], '/outside'],
      [en['stays.unreadable.one'], '/unreadable'],
      [en['stays.files.one'], '/a-later-code'],
      [en['stays.unsearched']],
      [en['stays.warning'], 'About a-later-code.'],
      [en['stays.workspace']],
    ],
  );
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
    assert.deepEqual(
      [false, true].map((isDone) => outcomeOf({ ...clean, ...fields }, isDone)),
      outcomes,
    );
  }
});

test('every problem has a message of its own, and an unexpected one has details', () => {
  const problems = [
    ...['turn', 'subagent', 'job', 'a-later-kind'].map((kind) => ({ reason: 'active', cause: 'working', work: [kind] })),
    ...['locked', 'restart', 'moved', 'addon'].map((cause) => ({ reason: 'active', cause })),
    ...['unknown', 'changed', 'wrong-host', 'partial', 'failed'].map((reason) => ({ reason })),
    ...['offline', 'cut', 'skipped'].map((link) => ({ reason: 'failed', link })),
  ];
  assert.equal(new Set(problems.map((problem) => t(`problem.${problemOf(problem)}`))).size, problems.length);
  for (const reason of ['invalid-id', 'wrong-host']) assert.deepEqual(detailsOf({ reason, message: 'Why.' }), ['Why.']);
});
