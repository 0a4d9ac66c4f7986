// A real OpenClaw gateway in the throwaway home, and what a user does with it.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from './client.mjs';
import { home, install, writeConfig } from './home.mjs';
import { MockModel } from './model.mjs';
import { TIMEOUT_MS, until } from './until.mjs';

const PORT = 18789;
const TOKEN = 'throwaway-token';
const STOP_GRACE_MS = 30_000;

export class Gateway {
  model = new MockModel();
  #output = '';
  #process;
  #client;
  #hasChannels = false;

  /** In the shape that the binding takes. */
  rpc = (method, params) => this.#client.call(method, params);

  /** `sections` are added to the config. */
  async start(sections = {}) {
    await this.model.start();
    writeConfig(this.model.url, sections);
    this.#hasChannels = 'channels' in sections;
    await this.#launch();
  }

  /** Stops the gateway, until a `restart`. */
  async pause() {
    await this.#terminate();
  }

  async restart() {
    await this.#terminate();
    await this.#launch();
  }

  async stop() {
    this.model.stop();
    await this.#terminate();
  }

  /** What the gateway printed since the last call. */
  takeOutput() {
    const output = this.#output;
    this.#output = '';
    return output;
  }

  /** Starts a turn, and resolves to its run id. */
  async send(sessionKey, message, extra = {}) {
    const { runId } = await this.rpc('chat.send', { sessionKey, message, idempotencyKey: randomUUID(), ...extra });
    return runId;
  }

  async finish(runId) {
    const outcome = await this.rpc('agent.wait', { runId, timeoutMs: TIMEOUT_MS });
    if (outcome.status !== 'ok') throw new Error(`the turn failed: ${JSON.stringify(outcome)}`);
  }

  /** One whole turn. */
  async chat(sessionKey, message, extra) {
    await this.finish(await this.send(sessionKey, message, extra));
    await this.idle();
  }

  /** Waits until no conversation is in mid-run. */
  async idle() {
    const isBusy = (row) => row.hasActiveRun || row.status === 'running';
    await until('every run to end', async () => !(await this.sessions()).some(isBusy), 250);
  }

  async sessions() {
    return (await this.rpc('sessions.list', { limit: 1000 })).sessions;
  }

  async keys() {
    return (await this.sessions()).map(({ key }) => key);
  }

  /** The conversation as the gateway shows it to a user. */
  async history(sessionKey) {
    return JSON.stringify((await this.rpc('chat.history', { sessionKey })).messages);
  }

  /** Runs `look` while the gateway is frozen, so that it sees a database and its WAL at one moment. */
  frozen(look) {
    this.#signalAll('SIGSTOP');
    try {
      return look();
    } finally {
      this.#signalAll('SIGCONT');
    }
  }

  #signalAll(signal) {
    if (this.#running) process.kill(-this.#process.pid, signal);
  }

  get #running() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  async #launch() {
    const program = join(install, 'node_modules/openclaw/openclaw.mjs');
    this.#process = spawn(process.execPath, [program, 'gateway', 'run', '--port', String(PORT)], {
      cwd: home,
      // In a process group of its own, as the launcher starts the gateway as a child.
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: {
        HOME: home,
        PATH: process.env.PATH,
        TZ: 'UTC',
        NO_COLOR: '1',
        NODE_COMPILE_CACHE: join(install, 'compile-cache'),
        OPENCLAW_DISABLE_BONJOUR: '1',
        OPENCLAW_EXEC_SHELL_SNAPSHOT: '0',
        OPENCLAW_GATEWAY_TOKEN: TOKEN,
        OPENCLAW_NO_RESPAWN: '1',
        ...(!this.#hasChannels && { OPENCLAW_SKIP_CHANNELS: '1' }),
        npm_config_offline: 'true',
      },
    });
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        this.#output += text;
      });
    }
    this.#client = await until('the gateway to start', () => this.#tryConnect(), 500);
  }

  async #tryConnect() {
    if (!this.#running) throw new Error(`the gateway exited:\n${this.#output}`);
    return await Client.connect(PORT, TOKEN).catch(() => undefined);
  }

  async #terminate() {
    this.#client?.close();
    if (!this.#running) return;
    const timer = setTimeout(() => this.#signalAll('SIGKILL'), STOP_GRACE_MS);
    this.#process.kill('SIGTERM');
    await once(this.#process, 'exit');
    clearTimeout(timer);
  }
}
