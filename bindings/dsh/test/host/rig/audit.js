// Judges a state of the dialog or the page with axe-core, in both themes.
import assert from 'node:assert/strict';
import path from 'node:path';

import axe from 'axe-core';

/** An absolute folder, to also save each state in both languages and themes. */
const FOLDER = process.env.SCREENSHOTS;

/** Of the dialog if one is open, and otherwise of the page. The rest is DSH's. */
export async function violations(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    // A colour is not yet its own while it fades in.
    const fades = document.getAnimations().filter((animation) => animation instanceof CSSTransition);
    await Promise.allSettled(fades.map(({ finished }) => finished));
    const view = document.querySelector('.sessdel-dialog') ?? document.querySelector('.sessdel-page');
    const { violations: all } = await window.axe.run(view, { resultTypes: ['violations'] });
    const grave = all.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    return grave.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  });
}

async function inBothThemes(page, look) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await page.waitForFunction((wanted) => getComputedStyle(document.documentElement).colorScheme === wanted, colorScheme);
    await look(colorScheme);
  }
}

/** For every tab of that host. */
export async function speak(page, dsh, language) {
  await dsh.call('settings/update', { ns: 'locale', patch: { preference: language } });
  await page.waitForFunction((wanted) => document.documentElement.lang.startsWith(wanted), language);
}

export async function audit(page, dsh, state) {
  const save = (language, theme) =>
    page.screenshot({ path: path.join(FOLDER, `${state}-${language}-${theme}.png`), animations: 'disabled' });
  await inBothThemes(page, async (theme) => {
    if (FOLDER) await save('en', theme);
    assert.deepEqual(await violations(page), [], `${state}, ${theme}`);
  });
  if (!FOLDER) return;
  await speak(page, dsh, 'zh');
  await inBothThemes(page, (theme) => save('zh', theme));
  await speak(page, dsh, 'en');
}
