// A real Gemini CLI in the throwaway home, and what a user does with it. A conversation is `{id, marker}`.

import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newMarker } from '../../gateway/rig/model.mjs';
import { until } from '../../gateway/rig/until.mjs';
import { Child } from './child.mjs';
import { geminiContent } from './dialects.mjs';
import { environment, home, isBefore, tempDir } from './home.mjs';
import { MockModel, replyAbout } from './model.mjs';
import { Terminal } from './terminal.mjs';

const root = join(home, '.gemini');
const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  // Its own clean-up would hide what a delete left.
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, sessionRetention: { enabled: false } },
  privacy: { usageStatisticsEnabled: false },
  model: { name: 'gemini-2.5-flash' },
  tools: { useRipgrep: false, shell: { enableInteractiveShell: false } },
  experimental: { enableAgents: true },
  advanced: { autoConfigureMemory: false },
};

const holding = (pattern, text) => globSync(join(root, 'tmp/*', pattern)).find((path) => readFileSync(path, 'utf8').includes(text));
const logHolding = (marker) => holding('chats/session-*.{json,jsonl}', marker);

export class GeminiCli {
  name = 'gemini-cli';
  location = { root, tempDir };
  history = join(root, 'tmp/app/logs.json');
  settings = join(root, 'settings.json');
  unknownId = /Invalid session identifier/;
  model = new MockModel(geminiContent);
  #terminal;

  /** Without the last, it starts itself a second time. */
  get env() {
    return { ...environment, GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: this.model.url, GEMINI_CLI_NO_RELAUNCH: 'true' };
  }

  async start() {
    await this.model.start();
    mkdirSync(root);
    writeFileSync(this.settings, JSON.stringify(SETTINGS));
  }

  async stop() {
    this.model.stop();
  }

  async openTerminal() {
    this.#terminal = new Terminal(['--yolo'], this.env);
    await this.#terminal.waitFor('Type your message');
  }

  async type(text, marker) {
    await this.#terminal.enter(text, (screen) => screen.includes(replyAbout(marker)) && !screen.includes('esc to cancel'));
  }

  async typeCommand(command) {
    const isShellMode = (screen) => /shell mode enabled/i.test(screen);
    await this.#terminal.press(['!'], isShellMode);
    await this.#terminal.enter(command, (screen) => holding('shell_history', command) && !screen.includes('esc to cancel'));
    // Escape would cancel a command that still runs.
    if (!isBefore('0.36')) await until('the end of the command', () => logHolding(command));
    await this.#terminal.press(['Escape'], (screen) => !isShellMode(screen));
  }

  /** Saves the whole history in a file that has no id. */
  async saveCopy() {
    const isSaved = () => globSync(join(root, 'tmp/*/checkpoint-mine.json')).length > 0;
    await this.#terminal.enter('/chat save mine', isSaved);
  }

  /** The prompt history goes on with the first one's id. */
  async startAnother({ marker }) {
    if (!isBefore('0.36')) return this.#terminal.enter('/clear', (screen) => screen !== '' && !screen.includes(marker));
    // There, `/clear` does not start another.
    await this.close();
    await this.openTerminal();
  }

  async close() {
    await this.#terminal?.quitWith('C-c');
    this.#terminal = undefined;
  }

  async idOf(marker) {
    return readFileSync(await until('its log', () => logHolding(marker)), 'utf8').match(/"sessionId": ?"([^"]+)"/)[1];
  }

  /** A tool call whose output is long enough to get a file of its own. */
  printing(marker) {
    return { name: 'run_shell_command', input: { command: `printf '${marker} %0500d\\n' {1..90}`, description: 'Print' } };
  }

  /** The tool call that starts a sub-agent, in a release that has them. */
  delegating(task) {
    if (isBefore('0.47')) return undefined;
    this.model.callTools(task, { name: 'complete_task', input: { result: { response: 'Done.' } } });
    return { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: `Look into ${task} for me` } };
  }

  async fork(source) {
    const marker = newMarker();
    await this.#run('--session-file', logHolding(source.marker), '--prompt', `Go another way with ${marker}`);
    return { id: await this.idOf(marker), marker };
  }

  async resume({ id }, prompt) {
    await this.#run('--resume', id, '--prompt', prompt);
  }

  /** The ids that Gemini CLI itself lists. */
  async listed() {
    const { output } = await this.#run('--list-sessions');
    return Array.from(output.matchAll(/\[([\w-]{36})\]$/gm), ([, id]) => id);
  }

  #run(...args) {
    return new Child(['--yolo', ...args], this.env).finish();
  }
}
