// Installing into a running DSH, unloading, and unusual setups.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';

import { startBrowser } from './rig/browser.js';
import { Dsh } from './rig/dsh.js';
import { Home, PLUGIN, pluginFolder } from './rig/home.js';
import { secretOf, startModel } from './rig/model.js';
import { until } from './rig/until.js';

let model, home, dsh, browser, tab, folder, early, keep;

before(async () => {
  model = await startModel();
  home = new Home(model);
  folder = path.join(home.root, 'plugin');
  fs.cpSync(pluginFolder(), folder, { recursive: true });
  dsh = new Dsh(home, model);
  await dsh.start();
  early = await dsh.chat('Early');
  keep = await dsh.chat('Keep');
  browser = await startBrowser();
  tab = await browser.open(dsh);
  await tab.dismissWelcome();
});

after(async () => {
  await browser?.stop();
  await dsh?.stop();
  model?.stop();
  home?.remove();
});

test('a folder installs into a running host, and the row appears in the open page', async () => {
  await assert.rejects(dsh.deleteSession(early), /404/);
  await tab.view('Early');
  await tab.openMenu('Early');
  assert.equal(await tab.deleteRow.count(), 0);
  await dsh.call('pluginManager/installBundle', { spec: folder });
  await tab.deleteRow.waitFor();
  await tab.page.keyboard.press('Escape');
});

test('without an addon for this platform the dialog says so; with it, an earlier conversation is deleted', async () => {
  const prebuilds = path.join(folder, 'node', 'prebuilds');
  fs.renameSync(prebuilds, `${prebuilds}-away`);
  await tab.ask('Early');
  assert.match(await tab.alert.innerText(), /does not run on this computer/);
  assert.match(String(await tab.details()), new RegExp(process.platform));
  await tab.audit('no-addon');

  fs.renameSync(`${prebuilds}-away`, prebuilds);
  await tab.answer('Check again');
  await tab.deletes();
  assert.deepEqual(home.traces(secretOf('Early')), []);
});

test('unloading withdraws the Remote, the row, the page and the styles', async () => {
  const styles = () => tab.page.locator('style').evaluateAll((all) => all.filter((one) => /sessdel/.test(one.textContent)).length);
  await tab.openMenu('Keep');
  await tab.deleteRow.waitFor();
  assert.equal(await styles(), 1);

  await dsh.call('pluginManager/setBundleEnabled', { name: PLUGIN, enabled: false });
  await tab.deleteRow.waitFor({ state: 'detached' });
  await tab.page.getByRole('button', { name: 'Clean up' }).waitFor({ state: 'detached' });
  await until('the styles to go', async () => (await styles()) === 0);
  await assert.rejects(dsh.deleteSession(keep), /404/);

  await dsh.call('pluginManager/setBundleEnabled', { name: PLUGIN, enabled: true });
  assert.equal((await dsh.deleteSession(keep, { dryRun: true })).ok, true);
  assert.deepEqual(tab.errors, []);
  await tab.close();
});

test('a search database outside the home is cleaned too', async () => {
  const searched = await dsh.chat('Searched');
  await dsh.stop();
  const config = { path: path.join(home.root, 'index', 'search.db'), openAt: 'first-search' };
  home.configure([{ id: 'session-query-sqlite', config }]);
  await dsh.start();
  await dsh.request('session/search', { query: secretOf('Searched') });
  assert.match(home.traces(secretOf('Searched')).join('\n'), /^index\/search\.db/m);

  assert.equal((await dsh.deleteSession(searched)).ok, true);
  assert.deepEqual(home.traces(secretOf('Searched')), []);
  assert.equal((await dsh.request('session/search', { query: secretOf('Keep') })).items.length, 1);
});

/** Moves a store by a patch on the command line, which only the running host knows of. */
async function startWithMoved(row, config) {
  await dsh.stop();
  const patch = path.join(home.root, 'moved.patch.yml');
  fs.writeFileSync(patch, JSON.stringify([{ id: row, config }]));
  await dsh.start('--patch', patch);
}

for (const [store, row, name] of [['sessions', 'session-persistence-jsonl', 'Logs'], ['storages', 'storage-json', 'Records']]) {
  test(`with ${store}/ moved by a patch, it is cleaned there and in the stale copy`, async () => {
    await dsh.restart();
    const id = await dsh.chat(name);
    await dsh.stop();
    const root = path.join(home.root, 'elsewhere', store);
    fs.cpSync(path.join(home.dsh, store), root, { recursive: true });
    await startWithMoved(row, { root });
    const others = home.traces(secretOf('Keep'));

    const result = await dsh.deleteSession(id);
    assert.equal(result.erased, true, JSON.stringify(result));
    assert.deepEqual([...home.traces(secretOf(name)), ...home.traces(id)], []);
    assert.deepEqual(home.traces(secretOf('Keep')), others);
    fs.rmSync(root, { recursive: true });
  });
}

test('attachments that a patch moved stay, and the result says where', async () => {
  const dshHome = path.join(home.root, 'elsewhere');
  await startWithMoved('attachment-local', { dshHome });
  const id = await dsh.chat('Attached', { files: ['movedfile7f3a'] });

  const { ok, erased, kept } = await dsh.deleteSession(id, { unsharedAttachments: true });
  assert.deepEqual([ok, erased, kept.map(({ path: place, why }) => [place, why])], [true, false, [[dshHome, 'outside']]]);
  assert.deepEqual(home.traces(secretOf('Attached')), []);
  assert.notDeepEqual(home.traces('movedfile7f3a'), []);
});
