// DSH's page in Chromium.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { chromium, errors } from 'playwright-core';

import { en } from '../../../client/messages/index.js';
import { audit } from './audit.js';
import { secretOf, titleOf } from './model.js';
import { PATIENCE_MS, until } from './until.js';

/** A row can move from under the pointer, which hides its buttons and closes its menu. The caller then starts over. */
async function clickIfItStays(locator) {
  try {
    await locator.click({ timeout: 10_000 });
  } catch (error) {
    if (!(error instanceof errors.TimeoutError)) throw error;
  }
}

/** The browser has a home of its own, so that DSH's can be searched whole. */
export async function startBrowser() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'session-delete-chromium-'));
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    env: { PATH: process.env.PATH, HOME: home },
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  return {
    /** A tab with storage of its own, as in another browser. */
    async open(dsh, { platform, ...options } = {}) {
      const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1100, height: 760 }, ...options });
      context.setDefaultTimeout(PATIENCE_MS);
      // With loopback as its only interface Chromium says that it is offline, and DSH then never connects.
      await context.addInitScript(() => Object.defineProperty(Navigator.prototype, 'onLine', { value: true }));
      if (platform)
        await context.addInitScript((value) => Object.defineProperty(Navigator.prototype, 'platform', { value }), platform);
      const tab = new Tab(await context.newPage(), dsh);
      await tab.page.goto(dsh.url);
      return tab;
    },
    async stop() {
      await browser.close();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

class Tab {
  errors = [];

  constructor(page, dsh) {
    this.dsh = dsh;
    this.page = page;
    this.dialog = page.getByRole('dialog');
    this.alert = this.dialog.getByRole('alert');
    this.deleteRow = page.getByRole('menuitem', { name: /^(Delete|删除)…/ });
    this.messageBox = page.locator('[data-composer-input]');
    this.composer = page.locator('[contenteditable="true"]');
    page.on('pageerror', (error) => this.errors.push(error.message));
  }

  /** Once in each home. */
  async dismissWelcome() {
    await this.page.getByRole('button', { name: 'Continue' }).click();
    await this.closed();
  }

  row(name) {
    return this.page.getByRole('treeitem').filter({ has: this.page.getByText(titleOf(name), { exact: true }) });
  }

  /** The sidebar shows only a workspace's first few conversations. */
  async showAll() {
    await this.page.getByRole('button', { name: /^(Show \d+ more|展开其余)/ }).click();
  }

  reply(name) {
    return this.page.getByText(`Noted ${secretOf(name)}.`).last();
  }

  async view(name) {
    await this.row(name).click();
    await this.reply(name).waitFor();
  }

  async openMenu(name) {
    await until(`the menu of ${name}`, async () => {
      if (await this.page.getByRole('menu').isVisible()) return true;
      await this.row(name).hover();
      await clickIfItStays(this.row(name).getByRole('button').first());
    });
  }

  async openDialog(name) {
    await until(`the dialog for ${name}`, async () => {
      if (await this.dialog.isVisible()) return true;
      await this.openMenu(name);
      await clickIfItStays(this.deleteRow);
    });
  }

  /** Opens the dialog and waits for its dry run. */
  async ask(name) {
    await this.openDialog(name);
    await this.ready();
  }

  ready() {
    return this.dialog.locator('[data-busy="false"]').waitFor({ state: 'attached' });
  }

  button(name) {
    return this.dialog.locator('.sessdel-foot').getByRole('button', { name, exact: true });
  }

  heading() {
    return this.dialog.getByRole('heading', { level: 2 }).innerText();
  }

  /** The lines of the dialog's list under this heading, without sizes. */
  lines(heading) {
    return this.dialog.getByRole('list', { name: heading, exact: true }).locator('bdi, p').allTextContents();
  }

  goes() {
    return this.lines(en.goes);
  }

  stays() {
    return this.dialog.getByRole('list', { name: en.stays }).locator('bdi').allTextContents();
  }

  /** Opens "Details", and gives its lines. */
  async details() {
    await this.dialog.locator('summary').click();
    return (await this.dialog.locator('pre').innerText()).split('\n');
  }

  /** Presses a button that makes the dialog wait for the host, and gives the heading that follows. */
  async answer(label) {
    await this.button(label).click();
    await this.ready();
    return this.heading();
  }

  async press(label) {
    await this.button(label).click();
    await this.closed();
  }

  /** Deletes, and closes the result, which must have this heading. */
  async deletes(heading = 'Erased and checked') {
    assert.equal(await this.answer('Delete'), heading, await this.dialog.innerText());
    await this.press('Close');
  }

  closed() {
    return this.dialog.waitFor({ state: 'detached' });
  }

  focused() {
    return this.page.evaluate(() => {
      const element = document.activeElement;
      return element.ariaLabel ?? (element.closest('label') ?? element).textContent;
    });
  }

  /** The localStorage keys whose name or value holds the text. */
  saved(text) {
    return this.page.evaluate(
      (wanted) => Object.entries(localStorage).flatMap(([key, value]) => (`${key} ${value}`.includes(wanted) ? [key] : [])),
      text,
    );
  }

  audit(state) {
    return audit(this.page, this.dsh, state);
  }

  /** Presses Tab until the control has the focus. */
  async tabTo(control) {
    for (let presses = 0; presses < 60; presses += 1) {
      if (await control.evaluate((element) => element === document.activeElement)) return;
      await this.page.keyboard.press('Tab');
    }
    assert.fail(`Tab does not reach ${control}.`);
  }

  /** Waits until the element has the focus. */
  async hasFocusOn(element) {
    await element.and(this.page.locator(':focus')).waitFor();
  }

  /** Presses “Save a copy first”, and gives the download. */
  async saveCopy(press = () => this.button(en.save).click()) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), press()]);
    await this.ready();
    return { name: download.suggestedFilename(), file: await download.path() };
  }

  /** Reloads the page with a socket to the host that can be cut. */
  async tapConnection() {
    let sockets = [];
    await this.page.routeWebSocket(/./, (socket) => {
      if (!sockets) return socket.close();
      return sockets.push(socket, socket.connectToServer());
    });
    await this.page.reload();
    return {
      cut() {
        const open = sockets;
        sockets = undefined;
        return Promise.all(open.map((socket) => socket.close()));
      },
      mend: () => (sockets = []),
    };
  }

  /** Keeps the page's deletions, but not its previews, from the host until `pass` lets one through. */
  async holdDeletions() {
    const held = [];
    const pattern = '**/sessionJanitor/deleteSessions';
    await this.page.route(pattern, (route) =>
      route.request().postDataJSON().payload.args.dryRun ? route.continue() : held.push(route),
    );
    const next = () => until('a deletion', () => held.shift());
    return { next, pass: async () => (await next()).continue(), end: () => this.page.unroute(pattern) };
  }

  close() {
    return this.page.context().close();
  }
}
