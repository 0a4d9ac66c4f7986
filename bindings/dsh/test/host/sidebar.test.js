// One user's day with the real DSH and its real page. The tests run in order, on one home.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { after, before, test } from 'node:test';

import { en } from '../../client/messages/index.js';
import { startBrowser } from './rig/browser.js';
import { Dsh } from './rig/dsh.js';
import { Home, pluginTarball } from './rig/home.js';
import { secretOf, startModel, titleOf } from './rig/model.js';
import { until } from './rig/until.js';

const FILE = 'attachedtoone7f3a';
const DELETED = ['Cold', 'Open', 'Parent', 'Copied', 'Archived', 'Stubborn', 'Damaged', 'Torn', 'Retried', 'Grown', 'Queued'];

const ids = {};
let model, home, dsh, browser, tab, otherBrowser;

async function seed() {
  // A long tool result spills into the temp directory.
  const long = path.join(home.project, 'long.txt');
  fs.writeFileSync(long, `${secretOf('Cold')}\n`.repeat(500));
  ids.Cold = await dsh.chat('Cold', { words: 'SPILL' });
  fs.rmSync(long);

  for (const name of ['Archived', 'Damaged', 'Torn', 'Held', 'Stubborn', 'Open']) ids[name] = await dsh.chat(name);
  ids.Keep = await dsh.chat('Keep', { words: 'REMIND', files: [FILE] });
  ids.Source = await dsh.chat('Source', { words: 'SPAWN REMIND', files: ['forked file'] });
  ids.Fork = await dsh.fork(ids.Source, 'Fork');
  await dsh.request('workspace/archiveSession', { sessionId: ids.Archived });
}

before(async () => {
  model = await startModel();
  home = new Home(model);
  const search = { path: path.join(home.dsh, 'search', 'sessions.db'), openAt: 'first-search' };
  home.configure([{ id: 'session-query-sqlite', config: search }]);
  home.addPlugin(pluginTarball());
  dsh = new Dsh(home, model);
  await dsh.start();
  await seed();

  // Only a restart makes them cold, and only cold conversations reach the search database.
  await dsh.restart();
  await dsh.request('session/search', { query: secretOf('Cold') });
  ids.Parent = await dsh.chat('Parent', { words: 'SPAWN REMIND' });

  browser = await startBrowser();
  tab = await browser.open(dsh);
  await tab.dismissWelcome();
  await tab.showAll();
  otherBrowser = await browser.open(dsh);
  await otherBrowser.showAll();
});

after(async () => {
  await browser?.stop();
  await dsh?.stop();
  model?.stop();
  home?.remove();
});

async function rowsGone(name) {
  for (const each of [tab, otherBrowser]) await each.row(name).waitFor({ state: 'detached' });
}

async function startHangingTurn(name) {
  await dsh.prompt(ids[name], 'HANG');
  await until('the turn to start', model.isHolding);
}

test('the search for traces sees every kind of place', () => {
  const cold = home.traces(secretOf('Cold')).join('\n');
  for (const place of [/session\.v4\.jsonl\.zstd/, /session_projcache/, /sessions\.db/, /dsh-spill-/]) {
    assert.match(cold, place);
  }
  assert.match(home.traces(secretOf('Parent')).join('\n'), /schedule\.json/);
  assert.match(home.traces(FILE).join('\n'), /attachments/);
});

test('the row comes last, under a hairline', async () => {
  await tab.openMenu('Keep');
  const items = tab.page.getByRole('menu').locator('[role=menuitem], [role=separator]');
  const [hairline, row] = (await items.all()).slice(-2);
  assert.equal(await hairline.getAttribute('role'), 'separator');
  assert.equal(await row.innerText(), 'Delete…');
  await tab.page.keyboard.press('Escape');
});

test('a cold conversation is deleted', async () => {
  assert.equal((await dsh.session(ids.Cold)).agentAvailable, false);
  await tab.ask('Cold');
  await tab.dialog.getByText(en.noCopy).waitFor();
  await tab.audit('plain');
  assert.equal(await tab.answer('Delete'), 'Erased and checked');
  await tab.audit('erased');
  assert.equal(await tab.focused(), 'Close');
  await tab.page.keyboard.press('Enter');
  await tab.closed();
  await rowsGone('Cold');
  assert.deepEqual(home.traces(secretOf('Cold')), []);
});

test('a copy in a place that no rule knows is in the preview and the result, with its path under “Details”', async () => {
  ids.Copied = await dsh.chat('Copied');
  const copy = path.join(home.dsh, '<b>recall.db');
  const database = new DatabaseSync(copy);
  database.exec('CREATE TABLE heard (words)');
  database.prepare('INSERT INTO heard VALUES (?)').run(ids.Copied);
  database.close();
  const bytes = fs.readFileSync(copy);
  const stays = ['1 other place that mentions it', 'Files in your workspace'];

  await tab.ask('Copied');
  assert.deepEqual(await tab.stays(), stays);
  assert.ok(!(await tab.dialog.innerText()).includes(home.dsh));
  assert.equal(await tab.answer('Delete'), 'Deleted, but some of it stays');
  assert.deepEqual(await tab.stays(), stays);
  assert.deepEqual(await tab.details(), [`${copy} (table heard)`]);
  await tab.audit('found');
  await tab.press('Close');

  assert.deepEqual(fs.readFileSync(copy), bytes);
  fs.rmSync(copy);
});

test('a pinned conversation that is open in two browsers is deleted, with their drafts', async () => {
  await dsh.request('workspace/pinSession', { sessionId: ids.Open });
  await tab.view('Keep');
  await tab.composer.fill('a draft to keep');
  await until('the draft to be saved', async () => (await tab.saved('a draft to keep')).length);
  for (const each of [tab, otherBrowser]) {
    await each.view('Open');
    await each.composer.fill('an unsent thought');
    await until('the draft to be saved', async () => (await each.saved('an unsent thought')).length);
  }
  await until('it to be loaded', async () => (await dsh.session(ids.Open)).agentAvailable);

  await tab.ask('Open');
  await tab.deletes();
  await rowsGone('Open');
  for (const each of [tab, otherBrowser]) {
    await each.reply('Open').waitFor({ state: 'detached' });
    await until('the draft to go', async () => (await each.saved('an unsent thought')).length === 0);
  }
  assert.deepEqual(await tab.saved('a draft to keep'), [`dsh.conversation.${ids.Keep}`]);
  assert.deepEqual(home.traces(ids.Open), []);
});

test('a sub-agent and a reminder go with their conversation', async () => {
  ids.Child = (await dsh.sessions()).find((session) => session.parentSessionId === ids.Parent).sessionId;
  await tab.view('Parent');
  await tab.ask('Parent');
  assert.deepEqual(await tab.goes(), ['Chat Parent', 'with 1 subagent that worked on it', 'with 1 reminder']);
  await tab.deletes();
  await rowsGone('Parent');

  assert.deepEqual([...home.traces(ids.Parent), ...home.traces(ids.Child)], []);
  const tasks = await dsh.call('schedule/catalog', {});
  assert.deepEqual(tasks.map((task) => task.sessionId).sort(), [ids.Keep, ids.Source].sort());
});

test('“Check again” shows a new preview, with the sub-agent that came meanwhile, and Enter twice deletes nothing', async () => {
  ids.Retried = await dsh.chat('Retried');
  await tab.ask('Retried');
  await startHangingTurn('Retried');
  await tab.answer('Delete');
  assert.equal(await tab.alert.innerText(), 'It is still writing a reply.');
  assert.equal((await dsh.deleteSession(ids.Retried)).reason, 'active');
  model.release();
  await dsh.quiet();
  await dsh.say(ids.Retried, 'SPAWN');

  await tab.button('Check again').press('Enter');
  await tab.ready();
  assert.deepEqual(await tab.goes(), ['Chat Retried', 'with 1 subagent that worked on it']);
  // The second half of a double click, which lands where “Check again” was.
  await tab.button('Delete').evaluate((button) => button.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 2 })));
  await tab.page.keyboard.press('Enter');
  await tab.closed();
  assert.notDeepEqual(home.traces(secretOf('Retried')), []);

  await tab.view('Retried');
  await tab.page.getByText('Finished.').last().waitFor();
  await tab.ask('Retried');
  await tab.deletes();
  assert.deepEqual(home.traces(secretOf('Retried')), []);
});

test('a message or a sub-agent that came after the preview is not deleted unseen', async () => {
  ids.Grown = await dsh.chat('Grown');
  await tab.view('Grown');
  await tab.ask('Grown');
  for (const [words, extras] of Object.entries({ 'One more thing': [], SPAWN: ['with 1 subagent that worked on it'] })) {
    await dsh.say(ids.Grown, words);
    await tab.answer('Delete');
    assert.notDeepEqual(home.traces(secretOf('Grown')), []);
    assert.match(await tab.alert.innerText(), /used after you saw the preview/);
    assert.ok(await tab.reply('Grown').isVisible());
    if (extras.length === 0) await tab.audit('changed');
    await tab.answer('Check again');
    assert.deepEqual(await tab.goes(), ['Chat Grown', ...extras]);
  }
  await tab.deletes();
  await rowsGone('Grown');
});

test('what unloading adds to the log is not a change', async () => {
  ids.Queued = await dsh.chat('Queued');
  // A stopped turn leaves its queue, and unloading logs that the queue was dropped.
  await startHangingTurn('Queued');
  await dsh.prompt(ids.Queued, 'Waiting in line');
  await dsh.request('session/cancel', { sessionId: ids.Queued });
  model.release();
  await dsh.quiet();

  await tab.ask('Queued');
  await tab.deletes();
  assert.deepEqual(home.traces(secretOf('Queued')), []);
});

test('a conversation that another process holds is refused, and keeps its place among the pins', async (t) => {
  for (const name of ['Fork', 'Held', 'Source']) await dsh.request('workspace/pinSession', { sessionId: ids[name] });
  const marks = home.marks();
  const holder = spawn('flock', [path.join(home.sessionFolder(ids.Held), 'session.lock'), 'sh', '-c', 'echo; cat']);
  t.after(() => holder.stdin.end());
  await once(holder.stdout, 'data');

  await tab.ask('Held');
  await tab.button('Delete').click();
  assert.match(await tab.alert.innerText(), /in use/);
  await tab.audit('locked');
  await tab.press('Cancel');
  assert.deepEqual(home.marks(), marks);
  for (const each of [tab, otherBrowser]) await each.row('Held').waitFor();
});

test('a partial deletion names the path and keeps the row, and a retry finishes it', async (t) => {
  await otherBrowser.view('Stubborn');
  await otherBrowser.composer.fill('not yet deleted');
  await until('the draft to be saved', async () => (await otherBrowser.saved('not yet deleted')).length);
  await until('it to be loaded', async () => (await dsh.session(ids.Stubborn)).agentAvailable);
  await dsh.request('workspace/pinSession', { sessionId: ids.Stubborn });
  const marks = home.marks();

  // A mount point is a file that not even root can remove.
  const backup = path.join(home.dsh, 'storages', 'session_projcache', 'sessions', `${ids.Stubborn}.json.bak.202601010000`);
  fs.writeFileSync(backup, secretOf('Stubborn'));
  execFileSync('mount', ['--bind', backup, backup]);
  t.after(() => fs.existsSync(backup) && spawnSync('umount', [backup]));

  await tab.ask('Stubborn');
  await tab.button('Delete').click();
  assert.match(await tab.alert.innerText(), /could not be removed/);
  assert.ok(String(await tab.details()).includes(backup));
  await tab.audit('partial');
  assert.deepEqual(home.marks(), marks);
  await otherBrowser.reply('Stubborn').waitFor({ state: 'detached' });
  await otherBrowser.view('Stubborn');
  await otherBrowser.composer.getByText('not yet deleted').waitFor();
  await until('it to be loaded again', async () => (await dsh.session(ids.Stubborn)).agentAvailable);

  execFileSync('umount', [backup]);
  await tab.answer('Check again');
  await tab.deletes();
  await rowsGone('Stubborn');
});

test('a conversation that DSH shows but cannot load is deleted, and its view closes', async () => {
  const log = path.join(home.sessionFolder(ids.Torn), 'session.v4.jsonl.zstd');
  const bytes = fs.readFileSync(log);
  fs.writeFileSync(log, bytes.fill(0xff, bytes.length >> 1, (bytes.length >> 1) + 64));
  const mentions = tab.page.getByText(titleOf('Torn'), { exact: true });
  await tab.row('Torn').click();
  await until('its view', async () => (await mentions.count()) > 1);

  await tab.ask('Torn');
  assert.match(await tab.answer('Delete'), /^(Erased|Deleted)/);
  await tab.press('Close');
  await until('its view to close', async () => (await mentions.count()) === 0);
});

test('the Remote deletes an archived conversation, and one with a damaged log header', async () => {
  fs.writeFileSync(path.join(home.sessionFolder(ids.Damaged), 'session.v4.jsonl.zstd'), 'not a log');
  for (const name of ['Archived', 'Damaged']) {
    const result = await dsh.deleteSession(ids[name]);
    assert.equal(result.ok, true, result.message);
    assert.deepEqual(home.traces(ids[name]), []);
  }
});

test('the Remote answers bad arguments with a result, and deletes nothing', async () => {
  const reasonOf = async (...args) => (await dsh.deleteSession(...args)).reason;
  for (const id of [undefined, '', 7, '..', 'a/b']) assert.equal(await reasonOf(id), 'invalid-id');
  assert.equal(await reasonOf(ids.Cold), 'unknown');
  assert.equal(await reasonOf(ids.Held, { dryRun: 'yes' }), 'failed');
  await assert.rejects(dsh.deleteSession(ids.Held, { dryrun: true }), /dryrun/);
  for (const sessionIds of [ids.Held, [ids.Held, ids.Held], [ids.Held, 7]]) {
    assert.equal((await dsh.call('sessionJanitor/deleteSessions', { sessionIds })).reason, 'invalid-id');
  }
  assert.ok(await dsh.session(ids.Held));
});

test('a title is shown as text', async () => {
  const name = '<img src=x> {n} $& <b>';
  await dsh.request('session/rename', { sessionId: ids.Source, title: titleOf(name) });
  await tab.ask(name);
  assert.equal((await tab.goes())[0], titleOf(name));
  assert.equal(await tab.answer('Delete'), 'Deleted, but some of it stays');
  assert.ok((await tab.dialog.innerText()).includes(`“${titleOf(name)}”`));
  assert.deepEqual([...tab.errors, ...otherBrowser.errors], []);
});

test('after a restart the others work, and what was deleted is nowhere on disk', async () => {
  for (const each of [tab, otherBrowser]) await each.close();
  await dsh.restart();

  const listed = (await dsh.sessions()).filter(({ blank }) => !blank).map(({ sessionId }) => sessionId);
  assert.deepEqual(listed.sort(), [ids.Keep, ids.Held, ids.Fork].sort());
  const { items } = await dsh.request('session/search', { query: secretOf('Held') });
  assert.deepEqual(items.map(({ sessionId }) => sessionId), [ids.Held]);
  for (const [name, earlier] of Object.entries({ Keep: 'Keep', Held: 'Held', Fork: 'Source' })) {
    assert.ok((await dsh.say(ids[name], `Still there, ${name}?`)).includes(secretOf(earlier)));
  }

  // Shutting down flushes every late writer.
  await dsh.stop();
  for (const name of DELETED) {
    assert.deepEqual([...home.traces(secretOf(name)), ...home.traces(ids[name])], [], name);
  }
  assert.deepEqual(home.traces(ids.Child), []);
});
