// One user's day with the real DSH and its real page. The tests run in order, on one home.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { after, before, test } from 'node:test';

import { en, zh } from '../../client/messages.js';
import { startBrowser } from './rig/browser.js';
import { Dsh } from './rig/dsh.js';
import { Home, pluginTarball } from './rig/home.js';
import { secretOf, startModel, titleOf } from './rig/model.js';
import { until } from './rig/until.js';

const OWN_FILE = 'attachedtoone7f3a';
const SHARED_FILE = 'attachedtotwo7f3a';
const DELETED = ['Cold', 'Open', 'Parent', 'Files', 'Archived', 'Stubborn', 'Damaged', 'Retried', 'Grown', 'Queued'];

const ids = {};
let model, home, dsh, browser, tab, otherBrowser;

async function seed() {
  // A long tool result spills into the temp directory.
  const long = path.join(home.project, 'long.txt');
  fs.writeFileSync(long, `${secretOf('Cold')}\n`.repeat(500));
  ids.Cold = await dsh.chat('Cold', { words: 'SPILL' });
  fs.rmSync(long);

  for (const name of ['Archived', 'Damaged', 'Held', 'Stubborn', 'Open']) ids[name] = await dsh.chat(name);
  ids.Keep = await dsh.chat('Keep', { words: 'REMIND', files: [SHARED_FILE] });
  ids.Files = await dsh.chat('Files', { files: [OWN_FILE, SHARED_FILE] });
  ids.Source = await dsh.chat('Source', { words: 'SPAWN REMIND', files: ['forked file'] });
  ids.Fork = (await dsh.request('session/fork', { sessionId: ids.Source })).sessionId;
  await dsh.request('session/rename', { sessionId: ids.Fork, title: titleOf('Fork') });
  await dsh.say(ids.Fork, secretOf('Fork'));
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
  assert.match(home.traces(OWN_FILE).join('\n'), /attachments/);
});

test('the row comes last, under a hairline', async () => {
  await tab.openMenu('Keep');
  const items = tab.page.getByRole('menu').locator('[role=menuitem], [role=separator]');
  const [hairline, row] = (await items.all()).slice(-2);
  assert.equal(await hairline.getAttribute('role'), 'separator');
  assert.equal(await row.innerText(), 'Delete…');
  await tab.page.keyboard.press('Escape');
});

test('the keyboard reaches the dialog and stays in it, and cancelling changes nothing', async () => {
  const { keyboard, mouse } = tab.page;
  const onDisk = home.traces(secretOf('Cold'));
  await tab.openMenu('Cold');
  await keyboard.press('End');
  assert.equal(await tab.focused(), 'Delete…');
  await keyboard.press('Enter');
  await tab.ready();

  const stops = [await tab.focused()];
  for (const key of ['Tab', 'Tab', 'Tab', 'Shift+Tab', 'Shift+Tab']) {
    await keyboard.press(key);
    stops.push(await tab.focused());
  }
  const checkbox = 'Also delete attachments that no other session uses';
  assert.deepEqual(stops, ['Cancel', 'Delete', 'Close', checkbox, 'Close', 'Delete']);
  await keyboard.press('Escape');
  await tab.closed();

  await tab.ask('Cold');
  await keyboard.press('Enter');
  await tab.closed();
  await tab.ask('Cold');
  await mouse.click(900, 700);
  await tab.closed();

  assert.deepEqual(home.traces(secretOf('Cold')), onDisk);
  assert.ok(await tab.row('Cold').isVisible());
});

test('the dialog shows a dry run, in both languages and both themes', async () => {
  const expected = {
    'en-US': {
      Subagents: '1',
      Reminders: '1',
      Outcome: 'Will be deleted, with places left',
      'What stays': `The copy in “Chat Fork”\nTo remove it, delete that session too.\n1 attachment\n${en['advice.attachments']}\nFiles in your workspace`,
    },
    'zh-CN': {
      子智能体: '1',
      定时提醒: '1',
      结果: '将删除，但仍有残留',
      将会保留: `会话“Chat Fork”中的副本\n如需移除，请一并删除该会话。\n1 个附件\n${zh['advice.attachments']}\n工作区中的文件`,
    },
  };
  for (const [locale, facts] of Object.entries(expected)) {
    const visitor = await browser.open(dsh, { locale, deviceScaleFactor: process.env.SCREENSHOTS ? 2 : 1 });
    await visitor.showAll();
    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark']) {
      await visitor.page.emulateMedia({ colorScheme });
      await visitor.openMenu('Source');
      await visitor.deleteRow.hover();
      await visitor.screenshot(`menu-${locale}-${colorScheme}`);
      await visitor.deleteRow.click();
      await visitor.ready();
      await visitor.screenshot(`dialog-${locale}-${colorScheme}`);

      const { Size, 大小: size = Size, ...rest } = await visitor.summary();
      assert.match(size, /^[\d.]+ kB$/);
      assert.deepEqual(rest, facts);
      assert.match(await visitor.dialog.innerText(), /“Chat Source”/);
      backgrounds.add(await visitor.dialog.evaluate((dialog) => getComputedStyle(dialog).backgroundColor));
      await visitor.page.keyboard.press('Escape');
      await visitor.closed();
    }
    assert.equal(backgrounds.size, 2);
    await visitor.close();
  }
});

test('a cold conversation is deleted', async () => {
  assert.equal((await dsh.session(ids.Cold)).agentAvailable, false);
  await tab.ask('Cold');
  assert.equal((await tab.summary()).Outcome, 'Will be erased and checked', await tab.dialog.innerText());
  assert.equal(await tab.confirm(), 'Erased and checked');
  await tab.screenshot('erased');
  assert.equal(await tab.focused(), 'Close');
  await tab.page.keyboard.press('Enter');
  await tab.closed();
  await rowsGone('Cold');
  assert.deepEqual(home.traces(secretOf('Cold')), []);
});

test('a copy in a place that no rule knows is in the preview and the result, in both languages', async () => {
  for (const [locale, words] of Object.entries({ 'en-US': en, 'zh-CN': zh })) {
    const name = `Copied${locale.slice(-2)}`;
    ids[name] = await dsh.chat(name);
    const copy = path.join(home.dsh, `<b>${locale}.db`);
    const database = new DatabaseSync(copy);
    database.exec('CREATE TABLE heard (words)');
    database.prepare('INSERT INTO heard VALUES (?)').run(ids[name]);
    database.close();
    const bytes = fs.readFileSync(copy);
    const place = words['stays.table'].replace('{path}', copy).replace('{table}', 'heard');
    const visitor = await browser.open(dsh, { locale });
    async function shows(screenshot, ...texts) {
      const shown = await visitor.dialog.innerText();
      for (const text of [words['advice.byHand'], ...texts]) assert.ok(shown.includes(text), shown);
      assert.deepEqual(await visitor.dialog.locator('code').allInnerTexts(), [place]);
      await visitor.screenshot(`${screenshot}-${locale}`);
    }

    await visitor.showAll();
    await visitor.ask(name);
    await shows('found', words['outcome.left']);
    assert.equal(await visitor.confirm(words.delete), words['done.left']);
    await shows('left');

    await visitor.close();
    assert.deepEqual(fs.readFileSync(copy), bytes);
    fs.rmSync(copy);
    assert.deepEqual([...home.traces(secretOf(name)), ...home.traces(ids[name])], []);
  }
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
  const { Subagents, Reminders } = await tab.summary();
  assert.deepEqual({ Subagents, Reminders }, { Subagents: '1', Reminders: '1' });
  await tab.deletes();
  await rowsGone('Parent');

  assert.deepEqual([...home.traces(ids.Parent), ...home.traces(ids.Child)], []);
  const tasks = await dsh.call('schedule/catalog', {});
  assert.deepEqual(tasks.map((task) => task.sessionId).sort(), [ids.Keep, ids.Source].sort());
});

test('the checkbox removes the attachment that no other conversation uses', async () => {
  await tab.ask('Files');
  assert.match((await tab.summary())['What stays'], /^2 attachments$/m);
  await tab.dialog.getByRole('checkbox').check();
  await tab.ready();
  assert.match((await tab.summary())['What stays'], /^1 attachment$/m);
  await tab.deletes('Deleted, with places left');
  await rowsGone('Files');
  assert.deepEqual(home.traces(OWN_FILE), []);
  assert.notDeepEqual(home.traces(SHARED_FILE), []);
});

test('a running conversation is refused, its turn goes on, and Enter twice on “Check again” deletes nothing', async () => {
  await tab.ask('Keep');
  await startHangingTurn('Keep');
  await tab.button('Delete').click();
  assert.match(await tab.alert.innerText(), /still working/);
  await tab.press('Cancel');

  await tab.ask('Keep');
  assert.match(await tab.alert.innerText(), /still working/);
  assert.equal(await tab.button('Delete').count(), 0);
  await tab.screenshot('running');
  assert.equal((await dsh.deleteSession(ids.Keep)).reason, 'active');

  model.release();
  await dsh.quiet();
  await tab.button('Check again').press('Enter');
  await tab.button('Delete').waitFor();
  await tab.ready();
  await tab.page.keyboard.press('Enter');
  await tab.closed();
  assert.notDeepEqual(home.traces(secretOf('Keep')), []);
  await tab.view('Keep');
  await tab.page.getByText('Finished.').last().waitFor();
});

/** Presses “Try again”, and gives the preview that follows, or nothing if the dialog closed. */
async function tryAgain() {
  await tab.button('Try again').click();
  await until('the next step', async () => (await tab.button('Delete').isVisible()) || !(await tab.dialog.isVisible()));
  return tab.summary();
}

test('a retry shows a new preview, with the sub-agent that came meanwhile', async () => {
  ids.Retried = await dsh.chat('Retried');
  await tab.ask('Retried');
  await startHangingTurn('Retried');
  await tab.button('Delete').click();
  assert.match(await tab.alert.innerText(), /still working/);
  model.release();
  await dsh.quiet();
  await dsh.say(ids.Retried, 'SPAWN');

  assert.equal((await tryAgain()).Subagents, '1');
  assert.equal(await tab.focused(), 'Cancel');
  // The second half of a double click, which lands where “Try again” was.
  await tab.button('Delete').evaluate((button) => button.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 2 })));
  assert.ok(await tab.button('Delete').isVisible());
  assert.equal((await dsh.deleteSession(ids.Retried, { dryRun: true })).ok, true);

  await tab.deletes();
  assert.deepEqual(home.traces(secretOf('Retried')), []);
});

test('a message or a sub-agent that came after the preview is not deleted unseen', async () => {
  ids.Grown = await dsh.chat('Grown');
  await tab.view('Grown');
  await tab.ask('Grown');
  for (const [words, subagents] of Object.entries({ 'One more thing': '0', SPAWN: '1' })) {
    await dsh.say(ids.Grown, words);
    await tab.button('Delete').click();
    await until('the answer', async () => (await tab.alert.isVisible()) || !(await tab.dialog.isVisible()));
    assert.notDeepEqual(home.traces(secretOf('Grown')), []);
    assert.match(await tab.alert.innerText(), /has changed/);
    assert.ok(await tab.reply('Grown').isVisible());
    await tab.screenshot('changed');
    assert.equal((await tryAgain()).Subagents, subagents);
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
  assert.ok((await tab.alert.innerText()).includes(backup));
  await tab.screenshot('partial');
  assert.deepEqual(home.marks(), marks);
  await otherBrowser.reply('Stubborn').waitFor({ state: 'detached' });
  await otherBrowser.view('Stubborn');
  await otherBrowser.composer.getByText('not yet deleted').waitFor();
  await until('it to be loaded again', async () => (await dsh.session(ids.Stubborn)).agentAvailable);

  execFileSync('umount', [backup]);
  await tryAgain();
  await tab.deletes();
  await rowsGone('Stubborn');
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
  assert.ok(await dsh.session(ids.Held));
});

test('a title is shown as text', async () => {
  const name = '<img src=x> {n} $& <b>';
  await dsh.request('session/rename', { sessionId: ids.Source, title: titleOf(name) });
  await tab.ask(name);
  assert.ok((await tab.dialog.innerText()).includes(`“${titleOf(name)}”`));
  await tab.deletes('Deleted, with places left');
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
