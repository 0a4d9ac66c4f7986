// The dialog as someone meets it who is no programmer, or has no mouse. Each test makes its own conversations.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { after, afterEach, before, test } from 'node:test';

import { en, zh } from '../../client/messages/index.js';
import { speak, violations } from './rig/audit.js';
import { startBrowser } from './rig/browser.js';
import { CleanUp } from './rig/clean-up.js';
import { Dsh } from './rig/dsh.js';
import { Home, pluginTarball } from './rig/home.js';
import { secretOf, startModel, titleOf } from './rig/model.js';
import { photo } from './rig/photo.js';
import { until } from './rig/until.js';

const IMAGES = 'attachments/v1/objects';
const SCALED = 'cache/attachments/request-images';

let model, home, dsh, browser, tab;

before(async () => {
  model = await startModel();
  home = new Home(model);
  home.addPlugin(pluginTarball());
  dsh = new Dsh(home, model);
  await dsh.start();
  await dsh.chat('Bystander');
  browser = await startBrowser();
  // In a browser on Linux, DSH allows no shortcut of this kind.
  tab = await browser.open(dsh, { platform: 'Win32' });
  await tab.dismissWelcome();
});

afterEach(async () => {
  await tab.page.unrouteAll();
  if (await tab.dialog.isVisible()) await tab.page.reload();
  assert.deepEqual(tab.errors.splice(0), []);
  assert.notDeepEqual(home.traces(secretOf('Bystander')), []);
});

after(async () => {
  await browser?.stop();
  await dsh?.stop();
  model?.stop();
  home?.remove();
});

const assertGone = (name) => assert.deepEqual(home.traces(secretOf(name)), []);
const assertThere = (name) => assert.notDeepEqual(home.traces(secretOf(name)), []);

async function clearLeftovers() {
  home.ageAttachments();
  const page = new CleanUp(tab);
  await page.open();
  await page.button('Clear…').click();
  await tab.ready();
  assert.equal(await tab.answer('Clear'), 'Leftovers cleared');
  await tab.press('Close');
  await page.leave();
}

test('the audit notices pale text', async () => {
  await tab.ask('Bystander');
  assert.deepEqual(await violations(tab.page), []);
  await tab.button('Cancel').evaluate((button) => (button.style.color = '#aaa'));
  assert.match(String(await violations(tab.page)), /^color-contrast/);
  await tab.press('Cancel');
});

test('each way out gives the focus back to the row, and a finished delete to the message box', async () => {
  await dsh.chat('Focus');
  const { keyboard, mouse } = tab.page;
  const waysOut = [
    () => keyboard.press('Enter'),
    () => keyboard.press('Escape'),
    () => tab.dialog.getByLabel('Close', { exact: true }).click(),
    () => mouse.click(1000, 700),
  ];
  for (const leave of waysOut) {
    await tab.ask('Focus');
    await leave();
    await tab.closed();
    await tab.hasFocusOn(tab.row('Focus'));
  }
  assertThere('Focus');

  await tab.ask('Focus');
  await tab.deletes();
  await tab.hasFocusOn(tab.messageBox);
  assertGone('Focus');
});

test('a shortcut and the keyboard alone delete the open conversation', async () => {
  await dsh.chat('Keys');
  const { keyboard } = tab.page;
  await tab.openMenu('Keys');
  assert.equal(await tab.deleteRow.getAttribute('aria-keyshortcuts'), 'Control+Alt+Backspace');
  await keyboard.press('Escape');
  await tab.view('Keys');
  await tab.composer.focus();

  await keyboard.press('Control+Alt+Backspace');
  await tab.ready();
  const stops = [await tab.focused()];
  for (const key of ['Tab', 'Tab', 'Shift+Tab', 'Shift+Tab', 'Shift+Tab']) {
    await keyboard.press(key);
    stops.push(await tab.focused());
  }
  assert.deepEqual(stops, ['Cancel', 'Delete', 'Close', 'Delete', 'Cancel', 'Save a copy first']);
  await keyboard.press('Escape');
  await tab.hasFocusOn(tab.messageBox);

  await keyboard.press('Control+Alt+Backspace');
  await tab.ready();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await tab.ready();
  assert.equal(await tab.heading(), 'Erased and checked');
  await keyboard.press('Enter');
  await tab.hasFocusOn(tab.messageBox);
  assertGone('Keys');
});

test('a chat with a photo, a sub-agent and a fork says what goes, then what stays and why', async () => {
  const id = await dsh.chat('Holiday', { words: 'SPAWN REMIND', photos: [photo(10)] });
  await dsh.fork(id, 'Packing');
  await dsh.say(id, `And ${secretOf('Holiday')}`, [await dsh.upload(id, 'ticket7f3a')]);
  const images = home.files(IMAGES);
  const goes = ['Chat Holiday', 'with 1 subagent that worked on it', 'with 1 reminder'];
  const [fork, own, used, workspace] = [
    'The messages that “Chat Packing” copied from it',
    '1 attached photo or file that no other session uses',
    '1 attached photo or file that “Chat Packing” also uses',
    'Files in your workspace',
  ];

  await tab.ask('Holiday');
  assert.deepEqual(await tab.goes(), goes);
  assert.deepEqual(await tab.stays(), [fork, own, used, workspace]);
  assert.ok(!(await tab.dialog.innerText()).includes(home.root));
  await tab.audit('preview');

  await speak(tab.page, dsh, 'zh');
  const chinese = await tab.dialog.innerText();
  assert.ok(chinese.includes(zh['stays.used.advice']), chinese);
  assert.deepEqual(chinese.replace(/Chat \w+|[kM]B|DSH/g, '').match(/[a-z]+/gi), null);
  await speak(tab.page, dsh, 'en');

  await tab.dialog.getByRole('checkbox').check();
  assert.deepEqual(await tab.goes(), [...goes, 'with 1 attachment']);
  assert.ok(!(await tab.stays()).includes(own));
  await tab.page.setViewportSize({ width: 360, height: 640 });
  await tab.audit('preview-narrow');
  await tab.page.setViewportSize({ width: 1100, height: 760 });
  assert.equal(await tab.answer('Delete'), 'Deleted, but some of it stays');
  assert.deepEqual((await tab.stays()).slice(0, 2), [fork, used]);
  await tab.audit('left');
  await tab.press('Close');
  assert.deepEqual([home.traces('ticket7f3a'), home.files(IMAGES)], [[], images]);
});

test('the box is there only if it would delete something', async () => {
  await dsh.chat('Sharer', { files: ['inboth7f3a'] });
  await dsh.chat('Other', { files: ['inboth7f3a'] });
  for (const [name, stays] of Object.entries({
    Sharer: ['1 attached photo or file that “Chat Other” also uses'],
    Other: [],
  })) {
    await tab.ask(name);
    assert.equal(await tab.dialog.getByRole('checkbox').count(), stays.length === 0 ? 1 : 0);
    if (stays.length === 0) await tab.dialog.getByRole('checkbox').check();
    assert.deepEqual(await tab.stays(), [...stays, 'Files in your workspace']);
    await tab.deletes(stays.length === 0 ? 'Erased and checked' : 'Deleted, but some of it stays');
  }
  assert.deepEqual(home.traces('inboth7f3a'), []);

  await dsh.chat('Bare');
  await tab.ask('Bare');
  assert.equal(await tab.dialog.getByRole('checkbox').count(), 0);
  await tab.deletes();
});

test('a file that is attached and not sent goes with the box, unless it also waits in another session', async () => {
  const waiting = await dsh.chat('Waiting');
  const receipt = await dsh.upload(waiting, 'waitsintwo7f3a');
  await dsh.chat('Unsent', { files: ['waitsintwo7f3a'] });
  await tab.view('Unsent');
  await tab.page
    .locator('input[type="file"]')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('unsent7f3a') });
  await until('the upload', () => home.traces('unsent7f3a').some((file) => file.endsWith('a.txt')));

  await tab.ask('Unsent');
  const used = '1 attached photo or file that “Chat Waiting” also uses';
  assert.deepEqual(await tab.stays(), [
    '1 attached photo or file that no other session uses',
    used,
    'Files in your workspace',
  ]);
  await tab.dialog.getByRole('checkbox').check();
  await tab.deletes('Deleted, but some of it stays');
  assert.deepEqual(home.traces('unsent7f3a'), []);

  await dsh.say(waiting, 'Here it is', [receipt]);
  assert.notDeepEqual(home.traces('waitsintwo7f3a'), []);
});

test('the scaled copy of a photo whose upload failed is named, and goes with the leftovers', async () => {
  const [images, earlier] = [home.files(IMAGES), home.files(SCALED)];
  // The mock model takes no uploads.
  await dsh.chat('Photo', { photos: [photo(200)] });
  assert.equal(home.files(SCALED).length, earlier.length + 1);

  await tab.ask('Photo');
  assert.deepEqual(await tab.stays(), ['1 attached photo or file that no other session uses', 'Files in your workspace']);
  await tab.dialog.getByRole('checkbox').check();
  assert.equal(await tab.answer('Delete'), 'Deleted, but some of it stays');
  assert.deepEqual((await tab.lines(en.stays)).slice(0, 2), [en['stays.scaled'], en['stays.scaled.advice']]);
  await tab.audit('scaled');
  await tab.press('Close');
  assert.deepEqual(home.files(IMAGES), images);

  await clearLeftovers();
  assert.deepEqual([home.files(IMAGES), home.files(SCALED)], [images, []]);
});

const WORK = {
  turn: ['HANG', () => model.isHolding()],
  subagent: ['DELEGATE', async (id) => model.isHolding() && !(await dsh.session(id)).running],
  waiting: ['QUESTION', async () => /waiting|answer/i.test(await tab.row('Busywaiting').textContent())],
  job: [
    'BACKGROUND',
    async (id) => model.answered.at(-1).history.includes('sleep 900') && !(await dsh.session(id)).running,
  ],
};

for (const [kind, [word, hasBegun]] of Object.entries(WORK)) {
  test(`work is named, and “Stop it” ends it and leads to a preview: ${kind}`, async (t) => {
    const name = `Busy${kind}`;
    const id = await dsh.chat(name, { words: 'REMIND' });
    // If it fails, the next test still needs every turn to end.
    t.after(() => dsh.request('session/cancel', { sessionId: id }).then(model.release, model.release));
    await tab.view(name);
    await dsh.prompt(id, word);
    await until('the work to begin', () => hasBegun(id));

    await tab.ask(name);
    assert.equal(await tab.alert.innerText(), en[`problem.${kind}`]);
    assert.equal(await tab.button('Delete').count(), 0);
    await tab.audit(`working-${kind}`);
    assert.equal(await tab.answer('Stop it'), 'Delete this session?', await tab.dialog.innerText());
    assert.ok((await tab.goes()).includes('with 1 reminder'));
    assert.equal(await tab.focused(), 'Cancel');
    assertThere(name);
    await tab.deletes();
    assertGone(name);
  });
}

test('the second of two tabs that confirm has one message', async () => {
  await dsh.chat('Twice');
  const second = await browser.open(dsh);
  for (const each of [tab, second]) await each.ask('Twice');
  await tab.deletes();
  await second.answer('Delete');
  const lines = (await second.dialog.innerText()).split(/\n+/);
  assert.deepEqual(lines, ['Already deleted', 'Chat Twice', en['problem.unknown'], 'Close']);
  await second.audit('already');
  await second.close();
  assertGone('Twice');
});

test('a connection that is cut is explained, before and during a deletion', async () => {
  await dsh.chat('Cut');
  await tab.page.route('**/sessionJanitor/*', (route) => route.abort());
  await tab.ask('Cut');
  assert.equal(await tab.alert.innerText(), en['problem.offline']);
  assert.doesNotMatch(await tab.dialog.innerText(), /fetch/);
  await tab.audit('offline');
  await tab.page.unrouteAll();

  await tab.answer('Check again');
  const deletions = await tab.holdDeletions();
  await tab.button('Delete').click();
  // The host deletes it, and only its answer is lost.
  const route = await deletions.next();
  await dsh.call('sessionJanitor/deleteSessions', route.request().postDataJSON().payload.args);
  await route.abort();
  assert.equal(await tab.alert.innerText(), en['problem.cut']);
  await tab.audit('cut');
  assert.equal(await tab.answer('Check again'), 'Already deleted');
  await tab.press('Close');
  assertGone('Cut');
});

test('a connection that hangs leaves a way out, before and during a deletion', async () => {
  await dsh.chat('Hung');
  await tab.page.route('**/sessionJanitor/*', () => {});
  await tab.openDialog('Hung');
  await tab.audit('checking');
  await tab.press('Cancel');
  await tab.page.unrouteAll();

  await tab.ask('Hung');
  await tab.holdDeletions();
  await tab.button('Delete').click();
  await tab.dialog.getByText(en.slow).waitFor();
  await tab.audit('slow');
  await tab.page.keyboard.press('Escape');
  await tab.closed();
  assertThere('Hung');
});

test('a browser that was offline drops the drafts of what is gone, and nothing else', async () => {
  const ids = { Offline: await dsh.chat('Offline'), Drafted: await dsh.chat('Drafted') };
  const second = await browser.open(dsh);
  const line = await second.tapConnection();
  for (const name of ['Drafted', 'Offline']) {
    await second.view(name);
    await second.composer.fill(`a draft in ${name}`);
    await until('the draft to be saved', async () => (await second.saved(`a draft in ${name}`)).length);
  }
  await second.page.evaluate(() => localStorage.setItem('dsh.conversation.contentWidth', '700'));

  await line.cut();
  assert.equal((await dsh.deleteSession(ids.Offline)).ok, true);
  assert.equal((await second.saved('a draft in Offline')).length, 1);
  line.mend();

  await second.row('Offline').waitFor({ state: 'detached' });
  await until('the draft to go', async () => (await second.saved('a draft in Offline')).length === 0);
  assert.deepEqual(await second.saved('a draft in'), [`dsh.conversation.${ids.Drafted}`]);
  assert.equal((await second.saved('contentWidth')).length, 1);
  await second.close();
});

test('“Save a copy first” downloads the conversation, with its attachments if it has any', async () => {
  await dsh.chat('Saved');
  await tab.ask('Saved');
  const document = await tab.saveCopy();
  assert.equal(document.name, 'Chat Saved.md');
  assert.ok(fs.readFileSync(document.file, 'utf8').includes(`Noted ${secretOf('Saved')}.`));
  await tab.audit('saved');
  assertThere('Saved');
  await tab.deletes();
  assertGone('Saved');

  const name = '../行程: a/b';
  const id = await dsh.chat('Zipped', { words: 'SPAWN', files: ['zipped7f3a'] });
  await dsh.request('session/rename', { sessionId: id, title: titleOf(name) });
  await tab.ask(name);
  await tab.page.route('**/exportSession', (route) => route.abort(), { times: 1 });
  await tab.answer('Save a copy first');
  assert.equal(await tab.alert.innerText(), en['save.offline']);
  await tab.audit('not-saved');

  const { file } = await tab.saveCopy();
  const safe = 'Chat .._行程_ a_b';
  const unzip = (...args) => execFileSync('unzip', args, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C.UTF-8' } });
  assert.deepEqual(unzip('-Z1', file).trim().split('\n'), [`1 ${safe}/${safe}.md`, `1 ${safe}/notes.txt`]);
  assert.equal(unzip('-p', file, '*/notes.txt'), 'zipped7f3a');
  assert.ok(unzip('-p', file, '*.md').includes(`Look into ${secretOf('Zipped')}`));
  await tab.press('Cancel');
});
