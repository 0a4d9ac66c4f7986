// "I pasted a key": what must be true after a redaction, for any real host. It knows no home, so DSH's tests use it too.

import assert from 'node:assert/strict';
import { redact } from 'session-delete';

export const covered = (key) => '*'.repeat(key.length);

/** The places that none of `kept` names. A database's bytes are in it or in its WAL. */
export function notAmong(places, kept) {
  const names = (listed, { path, table }) =>
    listed.path === path.replace(/-wal$/, '') && (!listed.table || !table || listed.table === table);
  return places.filter((place) => !kept.some((listed) => names(listed, place)));
}

/**
 * Redacts `key`, and resolves to the reply.
 *
 * @param {{name: string, location: object}} host
 * @param {string} key
 * @param {object} expected
 * @param {(text: string) => {path: string, table?: string}[]} expected.scan the suite's own search of the disk
 * @param {RegExp[]} expected.writtenTo places, as `path` or `path#table`, that the host must have put it in
 * @param {string[]} [expected.mayKeep] the only reasons for which it may be left, and then only where the reply says
 */
export async function assertRedacts(host, key, { scan, writtenTo, mayKeep = [] }) {
  const before = scan(key).map(({ path, table }) => (table ? `${path}#${table}` : path));
  assert.notDeepEqual(before, []);
  for (const place of writtenTo) assert.match(before.join('\n'), place);

  const reply = await redact(host.name, key, host.location);

  const said = JSON.stringify(reply);
  assert.ok(reply.ok && !said.includes(key), said);
  assert.deepEqual(reply.kept.filter(({ why }) => !mayKeep.includes(why)), []);
  // A title or a preview may have only its start.
  assert.deepEqual(notAmong([key, key.slice(0, 26)].flatMap((text) => scan(text)), reply.kept), [], said);
  return reply;
}

/** `shown` is what the model was sent, as JSON, of a conversation in which one message was nothing but the key. */
export function assertShownCovered(shown, key, ...history) {
  assert.ok(shown, 'the model was not asked');
  for (const end of [key.slice(0, 16), key.slice(-16)]) assert.ok(!shown.includes(end), 'the model was sent the key');
  // OpenClaw puts the time or some lines before a message.
  assert.ok(new RegExp(`("|\\] |\\\\n)\\*{${key.length}}("|\\\\n)`).test(shown), 'the model was not sent the covered message');
  for (const text of history) assert.ok(shown.includes(text), `the model was not sent "${text}"`);
}
