// DSH's page in Chromium.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { chromium, errors } from 'playwright-core';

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
    async open(dsh, options) {
      const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1100, height: 760 }, ...options });
      context.setDefaultTimeout(PATIENCE_MS);
      // With loopback as its only interface Chromium says that it is offline, and DSH then never connects.
      await context.addInitScript(() => Object.defineProperty(Navigator.prototype, 'onLine', { value: true }));
      const tab = new Tab(await context.newPage());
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

  constructor(page) {
    this.page = page;
    this.dialog = page.getByRole('dialog');
    this.alert = this.dialog.getByRole('alert');
    this.deleteRow = page.getByRole('menuitem', { name: /^(Delete|删除)…$/ });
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

  /** Opens the dialog and waits for its dry run. */
  async ask(name) {
    await until(`the dialog for ${name}`, async () => {
      if (await this.dialog.isVisible()) return true;
      await this.openMenu(name);
      await clickIfItStays(this.deleteRow);
    });
    await this.ready();
  }

  ready() {
    return this.dialog.locator('footer:not(:has([aria-disabled="true"]))').waitFor();
  }

  button(name) {
    return this.dialog.locator('footer').getByRole('button', { name, exact: true });
  }

  /** The dialog's summary, by label. */
  async summary() {
    const labels = await this.dialog.locator('dt').allInnerTexts();
    const values = await this.dialog.locator('dd').allInnerTexts();
    return Object.fromEntries(labels.map((label, index) => [label, values[index].replace(/\n+/g, '\n')]));
  }

  async press(label) {
    await this.button(label).click();
    await this.closed();
  }

  /** Presses Delete, and waits for the result, whose heading it gives. */
  async confirm(label = 'Delete') {
    await this.button(label).click();
    await this.dialog.locator('footer').getByRole('button', { name: /^(Close|关闭)$/ }).waitFor();
    return this.dialog.getByRole('heading').innerText();
  }

  /** Deletes, and closes the result, which must have this heading. */
  async deletes(heading = 'Erased and checked') {
    assert.equal(await this.confirm(), heading, await this.dialog.innerText());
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

  /** Only when SCREENSHOTS names a folder. */
  async screenshot(name) {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name}.png`), animations: 'disabled' });
  }

  close() {
    return this.page.context().close();
  }
}
