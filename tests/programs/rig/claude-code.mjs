// A real Claude Code in the throwaway home, and what a user does with it. A conversation is `{id, marker}`.

import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { newMarker } from '../../gateway/rig/model.mjs';
import { until } from '../../gateway/rig/until.mjs';
import { Child } from './child.mjs';
import { anthropicMessages } from './dialects.mjs';
import { environment, home, isBefore, project, tempDir } from './home.mjs';
import { MockModel, replyAbout } from './model.mjs';
import { Terminal } from './terminal.mjs';

const KEY = 'made-up';
// In the settings, it would make the terminal offer another mode.
const MODE = ['--permission-mode', 'acceptEdits'];
const root = join(home, '.claude');

function transcriptHolding(marker) {
  const transcripts = globSync(join(root, 'projects/*/*-*-*-*-*.jsonl'));
  return transcripts.find((path) => readFileSync(path, 'utf8').includes(marker));
}

export class ClaudeCode {
  name = 'claude-code';
  location = { root, tempDir };
  history = join(root, 'history.jsonl');
  settings = join(root, 'settings.json');
  unknownId = /No conversation found/;
  model = new MockModel(anthropicMessages);

  get #env() {
    return { ...environment, ANTHROPIC_BASE_URL: this.model.url, ANTHROPIC_API_KEY: KEY, DISABLE_AUTOUPDATER: '1' };
  }

  async start() {
    await this.model.start();
    mkdirSync(root);
    const answered = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY] },
      projects: { [project]: { hasTrustDialogAccepted: true, allowedTools: [], history: [] } },
    };
    writeFileSync(join(home, '.claude.json'), JSON.stringify(answered));
    writeFileSync(this.settings, JSON.stringify({ permissions: { allow: ['Bash', 'Agent', 'Task'] } }));
  }

  stop() {
    this.model.stop();
  }

  async resume({ id }, prompt) {
    await new Child([...MODE, '--print', prompt, '--resume', id], this.#env).finish();
  }

  /**
   * A new conversation, typed in the terminal with a long paste. `whileOpen` gets it before the user quits.
   * A `key` is its first message, and is in the paste.
   */
  async type(whileOpen = async () => {}, key) {
    const marker = newMarker();
    const terminal = new Terminal(MODE, this.#env);
    await terminal.waitFor('accept edits');
    if (key) await terminal.enter(key, (screen) => screen.includes(replyAbout(key)));
    terminal.paste(`A pasted line about ${key ?? marker}\n`.repeat(60));
    await terminal.waitFor('Pasted text');
    await terminal.enter(`Please remember ${marker} for me`, (screen) => screen.includes(replyAbout(marker)));
    const chat = { id: basename(await until('its transcript', () => transcriptHolding(marker)), '.jsonl'), marker };
    if (key) await until('its history line', () => existsSync(this.history) && readFileSync(this.history, 'utf8').includes(marker));
    await whileOpen(chat);
    await terminal.quit();
    return chat;
  }

  /** Has the conversation run commands and a sub-agent, and resolves to the markers that this adds. */
  async work(chat) {
    const task = newMarker();
    const job = { description: 'A job', prompt: `Look into ${task} for me`, subagent_type: 'general-purpose' };
    this.model.callTools(
      chat.marker,
      // Output this long gets a file of its own, and so does that of a command in the background.
      { name: 'Bash', input: { command: `yes ${chat.marker} | head -n 3000` } },
      { name: 'Bash', input: { command: `echo Printed ${chat.marker}`, run_in_background: true } },
      { name: isBefore('2.1.63') ? 'Task' : 'Agent', input: job },
    );
    await this.resume(chat, `Now work on ${chat.marker}`);
    if (!this.model.shownWith(task)) throw new Error('no sub-agent ran');
    return [task];
  }

  /** A new conversation that stays open, as under an editor: it also has `pid`, `say(prompt)` and `close()`. */
  async open() {
    const child = new Child([...MODE, '--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json'], this.#env);
    function say(content) {
      child.send({ type: 'user', message: { role: 'user', content } });
      return child.take(({ type }) => type === 'result');
    }
    const marker = newMarker();
    const { session_id: id } = await say(`Please remember ${marker} for me`);
    await until('its transcript', () => transcriptHolding(marker));
    return { id, marker, pid: child.pid, say, close: () => child.finish() };
  }
}
