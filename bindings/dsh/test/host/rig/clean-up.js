// The page "Clean up" in a tab.
import { titleOf } from './model.js';
import { until } from './until.js';

export class CleanUp {
  constructor(tab) {
    this.tab = tab;
    this.view = tab.page.locator('.sessdel-page');
    this.list = this.view.getByRole('listbox');
    this.search = this.view.getByRole('searchbox');
    this.selection = this.view.locator('.sessdel-selection').getByRole('status');
    this.leftovers = this.view.getByRole('region', { name: 'Leftovers' });
  }

  /** By way of a new session, so that it starts afresh. */
  async open() {
    if (await this.view.isVisible()) await this.leave();
    await this.tab.page.getByRole('button', { name: 'Clean up' }).click();
    await this.list.waitFor();
  }

  async leave() {
    await this.tab.page.getByRole('button', { name: 'New session' }).first().click();
    await this.view.waitFor({ state: 'detached' });
  }

  button(name) {
    return this.view.getByRole('button', { name, exact: true });
  }

  row(name) {
    return this.list.getByRole('option').filter({ has: this.tab.page.getByText(titleOf(name), { exact: true }) });
  }

  /** Waits until the rows, or only the selected ones, are those of these chats, in this order. */
  async shows(names, state = '') {
    let titles;
    const look = async () => (titles = await this.list.locator(`[role="option"]${state} bdi`).allInnerTexts());
    await until(
      () => `${names}, and not ${titles}`,
      async () => String(await look()) === String(names.map(titleOf)),
    );
  }

  hasSelected(names) {
    return this.shows(names, '[aria-selected="true"]');
  }

  selectAll() {
    return this.view.getByRole('checkbox').check();
  }

  async ask() {
    await this.button('Delete…').click();
    await this.tab.ready();
  }
}
