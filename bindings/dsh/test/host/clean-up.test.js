// The page "Clean up": many conversations at once, and the leftovers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { after, afterEach, before, test } from 'node:test';

import { en } from '../../client/messages/index.js';
import { startBrowser } from './rig/browser.js';
import { CleanUp } from './rig/clean-up.js';
import { Dsh } from './rig/dsh.js';
import { Home, pluginTarball } from './rig/home.js';
import { secretOf, startModel, titleOf } from './rig/model.js';
import { until } from './rig/until.js';

/** Newest first, as the page begins. Each was last used on the first of a month in 2024. */
const OLD = ['Tax', 'Garden', 'Recipes', 'Lisbon trip', 'Oslo trip', 'Bike'];
const BATCH = Array.from({ length: 25 }, (_, at) => `Batch ${String.fromCharCode(97 + at)}`);

const ids = {};
let model, home, dsh, browser, tab, page;

before(async () => {
  model = await startModel();
  home = new Home(model);
  home.addPlugin(pluginTarball());
  OLD.forEach((name, at) => {
    const padding = ` ${randomBytes(name === 'Recipes' ? 90_000 : 1000 * (at + 1)).toString('base64')}`;
    ids[name] = home.addOldChat(name, Date.UTC(2024, 5 - at, 1, 12), padding);
  });
  dsh = new Dsh(home, model);
  await dsh.start();
  await dsh.request('workspace/archiveSession', { sessionId: ids['Oslo trip'] });
  await dsh.request('workspace/pinSession', { sessionId: ids.Tax });
  browser = await startBrowser();
  tab = await browser.open(dsh, { timezoneId: 'UTC' });
  await tab.dismissWelcome();
  page = new CleanUp(tab);
});

afterEach(async () => {
  await tab.page.unrouteAll();
  if (await tab.dialog.isVisible()) await tab.page.reload();
  assert.deepEqual(tab.errors.splice(0), []);
});

after(async () => {
  await browser?.stop();
  await dsh?.stop();
  model?.stop();
  home?.remove();
});

const onDisk = (names) => names.filter((name) => fs.existsSync(home.sessionFolder(ids[name])));

test('it lists archived conversations too, and searches, sorts and selects', async () => {
  await page.open();
  await page.shows(OLD);
  assert.match(await page.row('Oslo trip').innerText(), /Archived\s+Feb 1, 2024\s+[\d.]+ kB$/);
  await page.leftovers.getByText('Nothing to clear').waitFor();
  await tab.audit('page');

  await page.button('Sort by: Title').click();
  await page.shows(OLD.toSorted());
  await page.button('Sort by: Size').click();
  await page.shows(['Recipes', 'Bike', 'Oslo trip', 'Lisbon trip', 'Garden', 'Tax']);
  await page.button('Sort by: Last used').click();
  await page.button('Sorted by: Last used, descending').click();
  await page.shows(OLD.toReversed());

  await page.row('Oslo trip').click();
  await page.row('Recipes').click({ modifiers: ['Shift'] });
  await page.row('Tax').click();
  await page.hasSelected(['Oslo trip', 'Lisbon trip', 'Recipes', 'Tax']);
  await tab.audit('selected');
  await tab.page.setViewportSize({ width: 400, height: 760 });
  await tab.audit('page-narrow');
  await tab.page.setViewportSize({ width: 1100, height: 760 });

  await page.search.fill('TRIP chat');
  await page.shows(['Oslo trip', 'Lisbon trip']);
  assert.match(await page.selection.innerText(), /^4 selected, [\d.]+ kB \(2 not shown\)$/);
  await page.view.getByRole('combobox').selectOption('Archived');
  await page.shows(['Oslo trip']);
  await page.search.fill('nothing like it');
  await page.view.getByText('No session matches.').waitFor();
  await tab.audit('no-match');
});

test('the keyboard alone reaches the page, selects a range, saves a copy and deletes', async () => {
  const { keyboard } = tab.page;
  await tab.page.reload();
  await tab.tabTo(tab.page.getByRole('button', { name: 'Clean up' }));
  await keyboard.press('Enter');
  await tab.tabTo(page.list);
  for (const key of ['ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowUp', 'End', 'Space', 'Space'])
    await keyboard.press(key);
  await page.hasSelected(['Garden', 'Recipes']);

  await keyboard.press('Delete');
  await tab.ready();
  assert.deepEqual(await tab.goes(), ['Chat Garden', 'Chat Recipes']);
  await keyboard.press('Shift+Tab');
  const { file } = await tab.saveCopy(() => keyboard.press('Enter'));
  const saved = execFileSync('unzip', ['-p', file], { encoding: 'utf8' });
  assert.deepEqual(
    OLD.filter((name) => saved.includes(secretOf(name))),
    ['Garden', 'Recipes'],
  );

  await tab.tabTo(tab.button('Delete'));
  await keyboard.press('Enter');
  await tab.ready();
  assert.equal(await tab.heading(), '2 of 2 sessions deleted');
  await keyboard.press('Enter');
  await tab.hasFocusOn(page.list);
  const rest = ['Tax', 'Lisbon trip', 'Oslo trip', 'Bike'];
  await page.shows(rest);
  assert.deepEqual(onDisk(OLD), rest);
});

test('all that are older than a date go, archived or not', async () => {
  await page.open();
  await page.view.getByLabel('Last used before').fill('2024-03-01');
  await page.shows(['Oslo trip', 'Bike']);
  await page.selectAll();
  await page.ask();
  await tab.deletes('2 of 2 sessions deleted');
  assert.deepEqual(onDisk(['Tax', 'Lisbon trip', 'Oslo trip', 'Bike']), ['Tax', 'Lisbon trip']);
  assert.deepEqual([home.traces(ids['Oslo trip']), home.traces(ids.Bike)], [[], []]);
  assert.deepEqual(home.marks(), { archived: [], pinned: [ids.Tax] });
});

test('one that works, or was used after the preview, stops no other and stays selected with its reason', async (t) => {
  t.after(model.release);
  for (const name of ['MixedUsed', 'MixedBusy']) ids[name] = await dsh.chat(name);
  ids.MixedSource = await dsh.chat('MixedSource', { words: 'SPAWN', files: ['mixedfile7f3a'] });
  ids.MixedFork = await dsh.fork(ids.MixedSource, 'MixedFork');
  await dsh.prompt(ids.MixedBusy, 'HANG');
  await until('the turn to start', model.isHolding);
  await page.open();
  await page.search.fill('mixed');
  await page.view.getByText('Select all 4 shown').click();

  await page.ask();
  assert.equal(await tab.heading(), 'Delete 3 sessions?');
  assert.deepEqual(await tab.lines('1 cannot be deleted right now'), ['Chat MixedBusy', en['problem.turn']]);
  await tab.dialog.getByRole('checkbox').check();
  await tab.audit('many');
  await dsh.prompt(ids.MixedUsed, 'One more thing');
  await until('the reply', async () => model.answered.some(({ history }) => history.includes('One more thing')));
  await until('its turn to end', async () => !(await dsh.session(ids.MixedUsed)).running);

  assert.equal(await tab.answer('Delete'), '2 of 4 sessions deleted');
  assert.equal(await tab.dialog.getByText('Erased and checked').count(), 2);
  await tab.audit('many-result');
  await tab.press('Close');
  await page.hasSelected(['MixedUsed', 'MixedBusy']);
  await page.row('MixedUsed').getByText(en['problem.changed']).waitFor();
  await page.row('MixedBusy').getByText(en['problem.turn']).waitFor();
  await tab.audit('reasons');
  assert.deepEqual(onDisk(['MixedUsed', 'MixedBusy']), ['MixedUsed', 'MixedBusy']);
  assert.deepEqual(
    [secretOf('MixedSource'), secretOf('MixedFork'), 'mixedfile7f3a'].flatMap((text) => home.traces(text)),
    [],
  );

  await page.ask();
  await tab.dialog.getByRole('button', { name: 'Stop it' }).click();
  await tab.ready();
  await tab.deletes('2 of 2 sessions deleted');
  assert.deepEqual(onDisk(['MixedUsed', 'MixedBusy']), []);
});

test('a long batch shows its progress, and the rest can be skipped', async () => {
  for (const name of BATCH) ids[name] = home.addOldChat(name, Date.UTC(2023, 0));
  await page.open();
  await page.search.fill('batch');
  await page.view.getByText('Select all 25 shown').click();
  await page.ask();
  await tab.audit('many-long');
  const deletions = await tab.holdDeletions();
  await tab.button('Delete').click();
  await deletions.pass();
  await tab.dialog.getByText('10 of 25 done').waitFor();
  await tab.audit('progress');
  await tab.button('Skip the rest').click();
  await deletions.pass();
  await tab.ready();
  assert.equal(await tab.heading(), '20 of 25 sessions deleted');
  await tab.press('Close');

  const left = await page.list.locator('[aria-selected="true"] bdi').allInnerTexts();
  assert.deepEqual([left.length, left.sort()], [5, onDisk(BATCH).map(titleOf)]);
});

test('the leftovers are what earlier deletes left, and no attachment that is used, waiting or new', async () => {
  const user = await dsh.chat('User', { files: ['inuse7f3a'] });
  await dsh.upload(user, 'waiting7f3a');
  await dsh.deleteSession(await dsh.chat('Earlier', { files: ['leftbehind7f3a'] }));
  home.ageAttachments();
  await dsh.deleteSession(await dsh.chat('Lately', { files: ['justadded7f3a'] }));
  const checkpoint = home.files('storages/session_projcache').find((file) => file.includes(user));
  fs.writeFileSync(checkpoint.replace(user, 'session-removed-by-hand'), JSON.stringify({ title: 'staletitle7f3a' }));
  const present = () =>
    ['inuse', 'waiting', 'justadded', 'leftbehind', 'staletitle'].filter((text) => home.traces(`${text}7f3a`).length);

  await page.open();
  assert.equal(await page.leftovers.getByText('that no session needs').innerText(), '40 B that no session needs');
  await page.button('Clear…').click();
  await tab.ready();
  assert.deepEqual((await tab.goes()).sort(), [en['leftovers.attachments'], en['leftovers.remains']]);
  await tab.dialog.getByText(en['leftovers.recent.one']).waitFor();
  await tab.audit('leftovers');
  assert.equal(present().length, 5);

  assert.equal(await tab.answer('Clear'), 'Leftovers cleared');
  await tab.audit('leftovers-cleared');
  await tab.press('Close');
  await tab.hasFocusOn(page.button('Clear…'));
  await page.leftovers.getByText('Nothing to clear').waitFor();
  assert.deepEqual(present(), ['inuse', 'waiting', 'justadded']);
});

test('without a connection the page says so, and can try again', async () => {
  if (await page.view.isVisible()) await page.leave();
  await tab.page.route('**/sessionJanitor/*', (route) => route.abort());
  await tab.page.getByRole('button', { name: 'Clean up' }).click();
  assert.equal(await page.view.getByRole('alert').innerText(), en['problem.offline']);
  await tab.audit('page-offline');
  await page.button('Clear…').click();
  assert.equal(await tab.alert.innerText(), en['problem.offline']);
  await tab.audit('leftovers-offline');
  await tab.page.unrouteAll();
  assert.equal(await tab.answer('Check again'), 'Nothing to clear');
  await tab.press('Close');
  await page.button('Check again').click();
  await page.row('Tax').waitFor();
});

test('where a quick search cannot reach everything, a box asks for a full one', async () => {
  ids.Small = home.addOldChat('Small', Date.UTC(2024, 0));
  ids.Huge = home.addOldChat('Huge', Date.UTC(2024, 1), ` ${randomBytes(17 << 20).toString('base64')}`);
  await page.open();
  await page.search.fill('small');
  await page.row('Small').click();
  await page.ask();
  assert.deepEqual(await tab.stays(), [en['stays.unsearched'], 'Files in your workspace']);
  await tab.audit('unsearched');
  await tab.dialog.getByRole('checkbox', { name: en.searchAll }).check();
  await tab.ready();
  await tab.deletes();
  assert.deepEqual(onDisk(['Small', 'Huge']), ['Huge']);
  fs.rmSync(home.sessionFolder(ids.Huge), { recursive: true });
});

test('of 2,000 conversations few rows are drawn, and the host answers while a batch of them goes', async (t) => {
  const names = Array.from({ length: 2000 }, (_, at) => `${at % 40 === 0 ? 'Doomed' : 'Spared'} ${at}`);
  names.forEach((name, at) => (ids[name] = home.addOldChat(name, Date.UTC(2020, 0) - at * 60_000)));
  await page.open();
  await page.list.press('End');
  await page.row('Spared 1999').waitFor();
  assert.ok((await page.list.getByRole('option').count()) < 50);

  await page.search.fill('doomed');
  await page.view.getByText('Select all 50 shown').click();
  await page.ask();
  await tab.button('Delete').click();
  // Each count is how far the batch had come when the host answered something else.
  const [counts, doomed] = [new Set(), names.filter((name) => name.startsWith('Doomed'))];
  await until('the batch to end', async () => {
    await dsh.call('schedule/catalog', {});
    counts.add(onDisk(doomed).length);
    return counts.has(0);
  });
  t.diagnostic(`The host answered at ${counts.size} points of the batch.`);
  assert.ok(counts.size > 3, String([...counts]));
  await tab.ready();
  assert.equal(await tab.heading(), '50 of 50 sessions deleted');
  assert.equal(onDisk(names).length, 1950);
});
