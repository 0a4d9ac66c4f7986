// A key is pasted into the real DSH, and redacted beside it. It needs neither the plugin nor a browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { after, before, test } from 'node:test';

import { assertRedacts, assertShownCovered, covered } from '../../../../tests/gateway/rig/redaction.mjs';
import { Dsh } from './rig/dsh.js';
import { Home } from './rig/home.js';
import { secretOf, startModel } from './rig/model.js';

const KEY = secretOf('PastedByMistake');
const fileWith = (key) => `USER=me\nAPI_KEY=${key}\n`;
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

let model, relay, home, dsh, id;

/** Passes the model's replies on, five letters at a time. */
async function startRelay() {
  const inPieces = (event) => {
    const [, head, text, tail] = event.match(/^([^]*"text_delta","text":")([^"]+)("[^]*)$/) ?? [];
    return text ? text.match(/.{1,5}/g).map((piece) => head + piece + tail) : event;
  };
  const server = createServer(async (request, response) => {
    const answer = await fetch(model.url + request.url, { method: 'POST', body: await readText(request).catch(() => '') });
    const events = (await answer.text()).split(/(?<=\n\n)/);
    response.writeHead(answer.status, { 'content-type': 'text/event-stream' }).end(events.flatMap(inPieces).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

const scan = (text) => home.traces(text).map((file) => ({ path: path.join(home.root, file) }));
const redacting = (expected) => assertRedacts({ name: 'dsh', location: { root: home.dsh, tempDir: home.temp } }, KEY, { scan, ...expected });

/** Each reply that the log has in pieces, put together. */
function streamedReplies() {
  const log = execFileSync('zstd', ['-dc', path.join(home.sessionFolder(id), 'session.v4.jsonl.zstd')], { encoding: 'utf8' });
  return Array.from(log.matchAll(/\["Noted",[^\]]+\]/g), ([pieces]) => JSON.parse(pieces).join(''));
}

before(async () => {
  model = await startModel();
  relay = await startRelay();
  home = new Home({ url: `http://127.0.0.1:${relay.address().port}` });
  const search = { path: path.join(home.dsh, 'search', 'sessions.db'), openAt: 'first-search' };
  home.configure([{ id: 'session-query-sqlite', config: search }]);
  dsh = new Dsh(home, model);
  await dsh.start();
  id = await dsh.create();
  await dsh.say(id, KEY);
  await dsh.say(id, `Here is more on ${secretOf('History')}`, [await dsh.upload(id, fileWith(KEY))]);
  await dsh.request('session/rename', { sessionId: id, title: `Key ${KEY}` });
});

after(async () => {
  await dsh?.stop();
  relay?.close().closeAllConnections();
  model?.stop();
  home?.remove();
});

test('while its conversation is open, the key stays and is listed', async () => {
  const { kept } = await redacting({ writtenTo: [], mayKeep: ['active', 'shared'] });
  assert.ok(kept.some(({ session, why }) => session === id && why === 'active'), JSON.stringify(kept));
});

test('once that is closed, it goes from the log, the title, the search index and the upload', async () => {
  // Only a restart makes it cold, and only a cold conversation reaches the search database.
  await dsh.restart();
  assert.equal((await dsh.request('session/search', { query: KEY })).items.length, 1);
  assert.ok(streamedReplies().includes(`Noted ${KEY}.`));

  await redacting({ writtenTo: [/jsonl\.zstd/, /session_projcache/, /sessions\.db/, /file-objects/] });

  assert.deepEqual(streamedReplies(), [`Noted ${covered(KEY)}.`, `Noted ${secretOf('History')}.`]);
  assert.deepEqual(home.traces(sha256(fileWith(KEY))), []);
});

test('it resumes with its history and with the upload under its new hash, and without the key', async () => {
  const shown = await dsh.say(id, `And now ${secretOf('Later')}`);

  assertShownCovered(shown, KEY, `Noted ${covered(KEY)}.`, `Noted ${secretOf('History')}.`);
  const [upload] = shown.match(new RegExp(`${home.dsh}/[^"\\\\]*notes\\.txt`));
  assert.ok(upload.includes(sha256(fileWith(covered(KEY)))), upload);
  assert.equal(fs.readFileSync(upload, 'utf8'), fileWith(covered(KEY)));
});

test('DSH lists and finds it, and has not written the key back', async () => {
  assert.ok(JSON.stringify(await dsh.session(id)).includes(`Key ${covered(KEY)}`));
  assert.equal((await dsh.request('session/search', { query: secretOf('History') })).items.length, 1);
  assert.equal((await dsh.request('session/search', { query: KEY })).items.length, 0);
  await dsh.stop();
  assert.deepEqual(home.traces(KEY), []);
});
