// A real opencode in the throwaway home, and what a user does with it. A conversation is `{id, marker}`.

import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newMarker } from '../../gateway/rig/model.mjs';
import { until } from '../../gateway/rig/until.mjs';
import { Child } from './child.mjs';
import { anthropicMessages } from './dialects.mjs';
import { environment, home, project, tempDir } from './home.mjs';
import { MockModel, replyAbout } from './model.mjs';
import { Terminal } from './terminal.mjs';

// The network is ours alone, so any port is free. The terminal serves the same API as `serve`.
const PORT = '4598';
const LISTEN = ['--hostname', '127.0.0.1', '--port', PORT];
const OFFLINE = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']);

function config(url) {
  const models = { mock: { limit: { context: 200_000, output: 8000 } } };
  const mock = { npm: '@ai-sdk/anthropic', options: { baseURL: `${url}/v1`, apiKey: 'made-up' }, models };
  return { model: 'mock/mock', provider: { mock }, permission: 'allow', share: 'disabled' };
}

async function api(path, body, signal) {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`http://127.0.0.1:${PORT}${path}`, { ...post, signal });
  const text = await response.text();
  if (!response.ok || !text) throw new Error(`${path}: ${response.status} ${text || 'with no body'}`);
  return JSON.parse(text);
}

const send = (id, text) => api(`/session/${id}/message`, { parts: [{ type: 'text', text }] });
const untilIdle = () => until('the end of the turn', async () => Object.keys(await api('/session/status')).length === 0);

export class Opencode {
  name = 'opencode';
  location = { root: join(home, '.local/share/opencode'), tempDir };
  history = join(home, '.local/state/opencode/prompt-history.jsonl');
  settings = join(home, '.config/opencode/opencode.json');
  // Older releases have sent the status before they look for it.
  unknownId = /NotFoundError|200 with no body/;
  model = new MockModel(anthropicMessages);
  env = { ...environment, ...Object.fromEntries(OFFLINE), PWD: project, npm_config_offline: 'true' };
  #terminal;
  #server;

  async start() {
    await this.model.start();
    // Without that folder, it tries to install packages there.
    mkdirSync(join(dirname(this.settings), 'node_modules'), { recursive: true });
    writeFileSync(this.settings, JSON.stringify(config(this.model.url)));
    // Only a git project gets snapshots.
    const git = (...args) => execFileSync('git', args, { cwd: project, env: environment, stdio: 'pipe' });
    git('init', '--template=');
    git('-c', 'user.name=User', '-c', 'user.email=user@example.invalid', 'commit', '--allow-empty', '--message=Start');
  }

  async stop() {
    await this.close();
    this.model.stop();
  }

  async openTerminal() {
    this.#terminal = new Terminal(LISTEN, this.env);
    await this.#terminal.waitFor('ctrl+p');
  }

  async type(text, marker) {
    await this.#terminal.enter(text, (screen) => screen.includes(replyAbout(marker)));
    await untilIdle();
  }

  async typeCommand(command) {
    await this.#terminal.press(['!'], (screen) => screen.includes('Shell'));
    await this.#terminal.enter(command, (screen) => screen.includes(`$ ${command}`));
    await untilIdle();
  }

  async startAnother({ marker }) {
    await this.#terminal.press(['C-x', 'n'], (screen) => !screen.includes(marker));
  }

  /** Ends the terminal or the server. */
  async close() {
    await this.#terminal?.quitWith('C-d');
    await this.#server?.terminate();
    this.#terminal = this.#server = undefined;
  }

  async idOf(marker) {
    for (const { id } of await api('/session')) {
      if (JSON.stringify(await api(`/session/${id}/message`)).includes(marker)) return id;
    }
    throw new Error(`no conversation has ${marker}`);
  }

  /** A tool call whose output is long enough to get a file of its own. */
  printing(marker) {
    // Many lines, but few bytes: past 50 KB, a race in opencode can leave a second file that nothing names.
    return { name: 'bash', input: { command: `echo ${marker}; seq 2100`, description: 'Print' } };
  }

  /** The tool call that starts a sub-agent. */
  delegating(task) {
    return { name: 'task', input: { description: 'A job', prompt: `Look into ${task} for me`, subagent_type: 'general' } };
  }

  async fork(source) {
    const fork = { id: (await api(`/session/${source.id}/fork`, {})).id, marker: newMarker() };
    await send(fork.id, `Go another way with ${fork.marker}`);
    return fork;
  }

  async resume({ id }, prompt) {
    await this.#serve();
    await send(id, prompt);
  }

  /** The ids that opencode itself lists, with those of sub-agents. */
  async listed() {
    await this.#serve();
    return (await api('/session')).map(({ id }) => id);
  }

  /** One server does until `close`, as a start takes seconds. */
  async #serve() {
    if (this.#server) return;
    this.#server = new Child(['serve', ...LISTEN], this.env);
    // A request that comes too early is never answered.
    await until('the server', () => api('/global/health', undefined, AbortSignal.timeout(2000)).catch(() => false));
  }
}
