// One user's day with one gateway: the tests run in order, and the last ones look back at every delete.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { deleteSession, sweep } from 'session-delete';
import { createDeleter } from 'session-delete/clawx';
import { chatWithAttachment, chatWithMemorySearch, chatWithSubagent, conversation } from './rig/conversations.mjs';
import { Gateway } from './rig/gateway.mjs';
import { release, root, sessionsInFiles, tempDir } from './rig/home.mjs';
import { newKey, newMarker } from './rig/model.mjs';
import { assertRedacts, assertShownCovered, covered, notAmong } from './rig/redaction.mjs';
import { placesHolding } from './rig/scan.mjs';
import { TIMEOUT_MS, until } from './rig/until.mjs';

const gateway = new Gateway();
const direct = { root, tempDir };
const viaRpc = { ...direct, rpc: gateway.rpc, rpcTimeoutMs: TIMEOUT_MS };

const survivor = conversation('survivor');
const plain = conversation('plain');
const parent = conversation('parent');
const main = conversation('main');
const quiet = conversation('quiet');
const pasted = conversation('pasted');
const apiKey = newKey();
let subagent, redaction;

/** Each deleted conversation, with the `kept` of its reply. */
const deleted = [];

const scan = (marker) => gateway.frozen(() => placesHolding(marker));

/** Of all that a reply lists, only the host's log may still have the text. */
function textLeft({ marker, kept }) {
  const logs = kept.filter(({ why }) => why === 'log').map(({ path }) => path);
  return scan(marker).filter(({ path }) => !logs.includes(path));
}

/** Where the reply warned of the indexer and it has struck, its rows and their database's bytes do not count. */
function withoutLateIndex(places, kept) {
  const index = kept.find(({ table }) => table === 'memory_index_chunks');
  if (!index || !places.some(({ table }) => table === index.table)) return places;
  return places.filter(({ path, table }) => !path.startsWith(index.path) || (table && !table.startsWith(index.table)));
}

function assertDeleted(reply, ...conversations) {
  assert.equal(reply.ok, true, JSON.stringify(reply));
  const unexpected = reply.results[0].kept.filter(({ why }) => why !== 'log' && why !== 'in-memory');
  assert.deepEqual(unexpected, []);
  for (const { key, marker } of conversations) {
    const { kept } = reply.results[0];
    deleted.push({ key, marker, kept });
    assert.deepEqual(withoutLateIndex(textLeft(deleted.at(-1)), kept), [], `the text of ${key} is still on disk`);
  }
}

async function assertUnlisted(...conversations) {
  const keys = await gateway.keys();
  assert.ok(keys.includes(survivor.key));
  for (const { key } of conversations) assert.ok(!keys.includes(key), `${key} is still listed`);
}

async function assertSurvivorContinues() {
  const marker = newMarker();
  await gateway.chat(survivor.key, `And now ${marker}`);
  assert.ok(gateway.model.promptAbout(marker).includes(survivor.marker), 'the model was not shown the first turn');
  assert.ok((await gateway.history(survivor.key)).includes(`Reply about ${marker}`));
}

/** Starts a turn, and waits until the model has it. It answers once it is released. */
async function startTurn({ key, marker }) {
  const hold = gateway.model.hold(marker);
  const runId = await gateway.send(key, `Take your time over ${marker}`);
  await until('the turn to reach the model', () => hold.reached);
  return runId;
}

describe(`beside the gateway of OpenClaw ${release}`, () => {
  before(async () => {
    await gateway.start();
    await gateway.chat(main.key, `Hello ${main.marker}`);
    await gateway.chat(quiet.key, `Hello ${quiet.marker}`);
    await gateway.chat(pasted.key, apiKey);
    await gateway.chat(pasted.key, `That was for ${pasted.marker}`);
    await gateway.rpc('sessions.patch', { key: pasted.key, label: `Key ${apiKey}` });
    await chatWithAttachment(gateway, plain);
    assert.ok(scan(plain.marker).some(({ path }) => path.includes('/media/')));
    subagent = await chatWithSubagent(gateway, parent);
    await chatWithMemorySearch(gateway, survivor);
    const isIndexed = ({ marker }) => scan(marker).some(({ table }) => table === 'memory_index_chunks');
    await until('the memory index', () => [plain, parent, main, { marker: apiKey }].every(isIndexed), 1000);
  });

  afterEach((t) => {
    gateway.model.release();
    const output = gateway.takeOutput();
    if (!t.passed) t.diagnostic(output);
  });

  after(() => gateway.stop());

  test('without rpc, a conversation and its attachment are deleted, with a warning', async () => {
    const reply = await deleteSession('openclaw', plain.key, direct);
    assertDeleted(reply, plain);
    assert.ok(reply.warnings.some(({ code }) => code === 'host-running'));
    // A SQLite gateway may list it from memory until it restarts.
    if (sessionsInFiles) await assertUnlisted(plain);
  });

  test('with rpc, a conversation and its sub-agent are deleted, the sub-agent first', async () => {
    const calls = [];
    const rpc = async (method, params) => {
      const answer = await gateway.rpc(method, params);
      calls.push([method, params.key, answer.deleted]);
      return answer;
    };
    const reply = await deleteSession('openclaw', parent.key, { ...viaRpc, rpc });
    assertDeleted(reply, parent, subagent);
    assert.deepEqual(reply.results[0].descendants, [subagent.key]);
    assert.deepEqual(calls, [
      ['sessions.delete', subagent.key, true],
      ['sessions.delete', parent.key, true],
    ]);
    await assertUnlisted(parent, subagent);
  });

  test("only a gateway with files writes that sub-agent's record back, as the reply said", async () => {
    await chatWithSubagent(gateway, conversation('another-parent'));
    const isRecord = ({ table }) => table === 'subagent_runs';
    assert.equal(deleted.at(-1).kept.some(isRecord), sessionsInFiles);
    assert.equal(scan(subagent.marker).some(isRecord), sessionsInFiles);
  });

  test('a conversation in mid-run is active, and its turn goes on', async () => {
    const busy = conversation('busy');
    const runId = await startTurn(busy);
    for (const options of [direct, viaRpc]) {
      assert.equal((await deleteSession('openclaw', busy.key, options)).reason, 'active');
    }
    gateway.model.release();
    await gateway.finish(runId);
    await gateway.idle();
    assert.ok((await gateway.history(busy.key)).includes(`Reply about ${busy.marker}`));
  });

  test('with rpc and stopActive, a conversation in mid-run is deleted', async () => {
    const stopped = conversation('stopped');
    await startTurn(stopped);
    const reply = await deleteSession('openclaw', stopped.key, { ...viaRpc, stopActive: true });
    assertDeleted(reply, stopped);
    await assertUnlisted(stopped);
  });

  test("createDeleter with rpc deletes the main session in mid-run, which the host's own delete refuses", async () => {
    await assert.rejects(gateway.rpc('sessions.delete', { key: main.key }), /Cannot delete the main session/);
    await startTurn(main);
    const { body, reply } = await createDeleter(viaRpc).remove(main.key);
    assertDeleted(reply, main);
    assert.deepEqual(body, { success: true });
    assert.ok(!(await gateway.history(main.key)).includes(main.marker));
  });

  test('a key is redacted from a conversation, its label and the memory index, with a warning', async () => {
    const stores = sessionsInFiles ? [/sessions\.json$/m, /\.jsonl$/m] : [/#session_nodes/, /#transcript_events/];
    const expected = { scan, writtenTo: [...stores, /#memory_index_chunks/] };
    redaction = await assertRedacts({ name: 'openclaw', location: direct }, apiKey, expected);
    assert.ok(redaction.warnings.some(({ code }) => code === 'host-running'));
  });

  test('the same gateway continues another conversation', assertSurvivorContinues);

  test('after a restart nothing deleted is listed, and another conversation continues', async () => {
    await gateway.restart();
    await assertUnlisted(...deleted);
    await assertSurvivorContinues();
  });

  test('the redacted conversation keeps its label, and continues without the key', async () => {
    assert.equal((await gateway.sessions()).find(({ key }) => key === pasted.key).label, `Key ${covered(apiKey)}`);
    const marker = newMarker();
    await gateway.chat(pasted.key, `And now ${marker}`);
    const replies = [covered(apiKey), pasted.marker].map((about) => `Reply about ${about}.`);
    assertShownCovered(gateway.model.promptAbout(marker), apiKey, ...replies);
    assert.ok((await gateway.history(pasted.key)).includes(`Reply about ${marker}`));
    assert.deepEqual(notAmong(scan(apiKey), redaction.kept), []);
  });

  test('a deleted key starts empty when it is used again', async () => {
    const marker = newMarker();
    await gateway.chat(main.key, `Hello again ${marker}`);
    assert.ok(!gateway.model.promptAbout(marker).includes(main.marker));
  });

  test('once the gateway has stopped and the home is swept, the deleted text is only in its log', async () => {
    await gateway.stop();
    assert.equal((await sweep('openclaw', direct)).ok, true);
    assert.equal(deleted.length, 5);
    assert.deepEqual(deleted.flatMap(textLeft), []);
    assert.notDeepEqual(scan(survivor.marker), []);
  });

  test('without a gateway, a conversation that its log does not name is erased', async () => {
    const { results } = await deleteSession('openclaw', quiet.key, direct);
    assert.deepEqual([results[0].erased, results[0].kept], [true, []]);
    assert.deepEqual(scan(quiet.marker), []);
  });

  test("the schemas that the other tests use have all of this release's statements", () => {
    execFileSync('python3', [join(import.meta.dirname, '../it/support/schemas/dump.py'), '--check', root]);
  });
});
