// The test that opencode and Gemini CLI pass: a conversation is deleted, while its fork and a neighbour go on.
// The neighbour has a key redacted.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { deleteSession, listSessions } from 'session-delete';
import { newKey } from '../gateway/rig/model.mjs';
import { assertRedacts } from '../gateway/rig/redaction.mjs';
import { assertCannotResume, assertContinues, assertContinuesWithout, assertRefused } from './rig/judge.mjs';
import { unlisted } from './rig/kept.mjs';
import { replyAbout } from './rig/model.mjs';
import { filesHolding, placesHolding } from './rig/scan.mjs';
import { typeTwoConversations, workAndQuit } from './rig/sitting.mjs';

/**
 * @param {object} expected
 * @param {RegExp[]} expected.writtenTo files that the program must have put the text in, so that the test is about them
 * @param {RegExp[]} expected.keyIn the same for a key that was typed, and that a tool printed
 */
export function testSourceAndFork(host, { writtenTo, keyIn }) {
  const key = newKey();
  let neighbour, source, fork, afterFork, refusal, reply;
  const logsIn = ({ results }) => results[0].kept.filter(({ why }) => why === 'log');

  before(async () => {
    [neighbour, source] = await typeTwoConversations(host, key);
    fork = await host.fork(source);
    afterFork = await workAndQuit(host, async () => {
      refusal = assertRefused(host, source, 'active');
      await Promise.allSettled([refusal]);
    });
  });

  after(() => host.stop());

  test('it was refused while its turn was under way', () => refusal);

  test('the three are listed, and none as active', async () => {
    const { sessions } = await listSessions(host.name, host.location);
    const listed = sessions.filter(({ kind }) => kind !== 'subagent').map(({ session, active }) => [session, active]);
    assert.deepEqual(Object.fromEntries(listed), { [neighbour.id]: false, [source.id]: false, [fork.id]: false });
  });

  test("what only the deleted one had is nowhere, but in the program's log if that is listed", async () => {
    const [settings, holding] = [readFileSync(host.settings), afterFork.map(filesHolding)];
    for (const files of holding) assert.notDeepEqual(files, []);
    for (const file of writtenTo) assert.match(holding.flat().join('\n'), file);

    reply = await deleteSession(host.name, source.id, host.location);

    assert.ok(reply.ok, reply.message);
    assert.deepEqual(reply.warnings, []);
    assert.deepEqual(unlisted(afterFork.flatMap(placesHolding), logsIn(reply)), []);
    assert.ok(filesHolding(neighbour.marker).includes(host.history));
    assert.deepEqual(readFileSync(host.settings), settings);
  });

  test('what its fork copied is only where the reply says', () => {
    const { kept } = reply.results[0];
    assert.deepEqual(new Set(kept.filter(({ why }) => why === 'fork').map(({ session }) => session)), new Set([fork.id]));
    assert.deepEqual(unlisted(placesHolding(source.marker), kept), [], JSON.stringify(kept));
  });

  test('a key that was typed in the neighbour is redacted', () => assertRedacts(host, key, { scan: placesHolding, writtenTo: keyIn }));

  test('the program lists the others', async () => assert.deepEqual((await host.listed()).sort(), [neighbour.id, fork.id].sort()));

  test('the neighbour goes on with its history, and without the key', () => assertContinuesWithout(key, host, neighbour));

  test("the fork goes on with its own history, and its source's until then", () =>
    assertContinues(host, fork, async (prompt) => {
      await host.resume(fork, prompt);
      const shown = host.model.shownWith(prompt.split(' ').at(-1));
      assert.ok(shown.includes(replyAbout(source.marker)), 'the model was not shown the copied turn');
      assert.deepEqual(afterFork.filter((marker) => shown.includes(marker)), []);
    }));

  test('the deleted one cannot be resumed', async () => assert.match(await assertCannotResume(host, source), host.unknownId));

  test('the rest goes with the fork, and nothing has come back', async () => {
    await host.close();
    const last = await deleteSession(host.name, fork.id, host.location);
    assert.ok(last.ok, last.message);
    const places = [source.marker, fork.marker, ...afterFork].flatMap(placesHolding);
    assert.deepEqual(unlisted(places, [reply, last].flatMap(logsIn)), []);
    assert.ok(filesHolding(neighbour.marker).includes(host.history));
  });
}
