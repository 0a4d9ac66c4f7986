// A real Codex in the throwaway home, and what a user does with it. A conversation is `{id, marker}`.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newMarker } from '../../gateway/rig/model.mjs';
import { until } from '../../gateway/rig/until.mjs';
import { AppServer } from './app-server.mjs';
import { Child } from './child.mjs';
import { openAiResponses } from './dialects.mjs';
import { environment, home, isBefore, project, tempDir } from './home.mjs';
import { MockModel, replyAbout } from './model.mjs';
import { Terminal } from './terminal.mjs';

const root = join(home, '.codex');
const env = { ...environment, MOCK_KEY: 'made-up' };

// The name of a real model would make the terminal offer a newer one.
const config = (url) => `model = "mock-model"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects."${project}".trust_level = "trusted"
`;

const shell = (cmd) =>
  isBefore('0.100') ? { name: 'shell', input: { command: ['bash', '-c', cmd] } } : { name: 'exec_command', input: { cmd } };

export class Codex {
  name = 'codex';
  location = { root, tempDir };
  history = join(root, 'history.jsonl');
  settings = join(root, 'config.toml');
  unknownId = /no rollout found|No saved session/;
  model = new MockModel(openAiResponses);

  async start() {
    await this.model.start();
    mkdirSync(root);
    writeFileSync(this.settings, config(this.model.url));
  }

  stop() {
    this.model.stop();
  }

  async resume({ id }, prompt) {
    await new Child(['exec', '--json', '--skip-git-repo-check', 'resume', id, prompt], env).finish();
  }

  /** A new conversation, typed in the terminal. `whileOpen` gets it before the user quits. A `key` is its first message. */
  async type(whileOpen = async () => {}, key) {
    const marker = newMarker();
    const terminal = new Terminal([], env);
    await terminal.waitFor('mock-model');
    if (key) await terminal.enter(key, (screen) => screen.includes(replyAbout(key)));
    await terminal.enter(`Please remember ${marker} for me`, (screen) => screen.includes(replyAbout(marker)));
    const lines = readFileSync(this.history, 'utf8').trim().split('\n');
    const chat = { id: JSON.parse(lines.find((line) => line.includes(marker))).session_id, marker };
    await whileOpen(chat);
    await terminal.quit();
    return chat;
  }

  /** Codex writes its log database in batches, seconds after a turn. */
  async flushLog({ id }) {
    if (isBefore('0.145')) return;
    const parts = ['', '-wal'].map((suffix) => join(root, `logs_2.sqlite${suffix}`));
    await until('its log rows', () => parts.filter(existsSync).some((part) => readFileSync(part).includes(id)));
  }

  /** The terminal leaves a daemon behind, which keeps its conversations open. */
  async stopDaemon() {
    if (!isBefore('0.145')) await new Child(['app-server', 'daemon', 'stop'], env).finish();
  }

  /** Has the conversation run a command and a sub-agent, and resolves to the markers that this adds. */
  async work(chat) {
    const task = newMarker();
    const spawn = { namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: `Look into ${task} for me` } };
    const hasSubagents = !isBefore('0.145');
    // The sub-agent would end with its parent's turn.
    const wait = shell(`until grep -rqE 'Reply.about.${task}' ${root}/sessions; do sleep 0.1; done`);
    this.model.callTools(chat.marker, shell(`echo Printed ${chat.marker}`), ...(hasSubagents ? [spawn, wait] : []));
    await this.resume(chat, `Now work on ${chat.marker}`);
    if (hasSubagents && !this.model.shownWith(task)) throw new Error('no sub-agent ran');
    return hasSubagents ? [task] : [];
  }

  /** A new conversation that stays open, as in the desktop app: it also has `pid`, `say(prompt)` and `close()`. */
  async open() {
    const server = await AppServer.start(env);
    const { id } = (await server.call('thread/start', { cwd: project })).thread;
    const chat = { id, marker: newMarker(), pid: server.pid, say: (text) => server.turn(id, text), close: () => server.finish() };
    await chat.say(`Please remember ${chat.marker} for me`);
    return chat;
  }

  /** New conversations, in each of which a command runs. They also have the `path` of their rollout. */
  async chatMany(count) {
    const server = await AppServer.start(env);
    const chats = [];
    while (chats.length < count) {
      const { id, path } = (await server.call('thread/start', { cwd: project })).thread;
      const marker = newMarker();
      this.model.callTools(marker, shell(`echo Printed ${marker}`));
      await server.turn(id, `Please remember ${marker} for me`);
      chats.push({ id, marker, path });
    }
    await this.flushLog(chats.at(-1));
    await server.finish();
    return chats;
  }

  async fork(source) {
    const server = await AppServer.start(env);
    const { id, path } = (await server.call('thread/fork', { threadId: source.id })).thread;
    const marker = newMarker();
    await server.turn(id, `Go another way with ${marker}`);
    await server.finish();
    return { id, marker, path };
  }

  /** The ids that Codex itself lists. */
  async listed() {
    const server = await AppServer.start(env);
    const { data } = await server.call('thread/list', { sourceKinds: ['cli', 'vscode', 'exec', 'appServer', 'subAgent', 'unknown'] });
    await server.finish();
    return data.map(({ id }) => id);
  }
}
