// The real `dsh` web profile, driven through its own Remotes.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';

import { secretOf, titleOf } from './model.js';
import { until } from './until.js';

const SHIM = path.join(import.meta.dirname, 'picker-shim.cjs');

export class Dsh {
  output = '';

  constructor(home, model) {
    this.home = home;
    this.model = model;
  }

  async start(...options) {
    const env = { ...this.home.env, NODE_OPTIONS: `--require ${JSON.stringify(SHIM)}` };
    const args = ['--profile', 'web', ...options, '--no-open', '--port', '0'];
    this.output = '';
    this.process = spawn('dsh', args, { env, cwd: this.home.project, stdio: ['ignore', 'pipe', 'pipe'] });
    this.exited = once(this.process, 'exit');
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (chunk) => (this.output += chunk));

    this.url = await until('DSH to print its address', () => {
      if (this.process.exitCode !== null) throw new Error(`DSH exited:\n${this.output}`);
      return this.output.match(/http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]+(?=\s)/)?.[0];
    });
    const login = await fetch(this.url, { redirect: 'manual' });
    this.cookie = login.headers.getSetCookie().map((cookie) => cookie.split(';')[0]).join('; ');
    this.workspaceId = (await this.request('workspace/create', { path: this.home.project })).workspace.workspaceId;
  }

  async stop() {
    this.process?.kill();
    await this.exited;
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  async post(route, contentType, body) {
    // A kept connection can be closed by the host just as it is reused.
    const headers = { cookie: this.cookie, 'content-type': contentType, connection: 'close' };
    const response = await fetch(new URL(`/api/${route}`, this.url), { method: 'POST', headers, body });
    if (!response.ok) throw new Error(`${route}: HTTP ${response.status}`);
    return response.json();
  }

  async call(method, args) {
    const envelope = { type: 'client-request', rpcId: randomUUID(), method, payload: { args } };
    const { result } = await this.post(method, 'application/json', JSON.stringify(envelope));
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
    return result.value;
  }

  request(method, request) {
    return this.call(method, { request });
  }

  deleteSession(sessionId, options) {
    return this.call('sessionJanitor/deleteSession', { sessionId, ...options });
  }

  async sessions() {
    return (await this.call('session/list', { _request: {} })).items;
  }

  async session(id) {
    return (await this.sessions()).find(({ sessionId }) => sessionId === id);
  }

  async upload(sessionId, text) {
    const query = new URLSearchParams({ sessionId, name: 'notes.txt' });
    const { value } = await this.post(`session/uploadFileBinary?${query}`, 'application/octet-stream', text);
    return { type: 'file', receiptId: value.receiptId };
  }

  prompt(sessionId, text, parts = []) {
    const content = [{ type: 'text', text }, ...parts];
    return this.request('session/prompt', { requestId: randomUUID(), sessionId, mode: 'queue', content });
  }

  /** Prompts, waits for the end of the turn, and returns the history that the model was sent. */
  async say(sessionId, text, parts) {
    const before = this.model.answered.length;
    await this.prompt(sessionId, text, parts);
    const isReply = ({ history, content }) => history.includes(text) && String(content).startsWith('Noted');
    const { history } = await until(`the reply to ${text}`, () => this.model.answered.slice(before).find(isReply));
    await this.quiet();
    return history;
  }

  /** Several looks in a row, because a sub-agent's end wakes its parent a moment later. */
  async quiet() {
    let calm = 0;
    await until('every turn to end', async () => {
      calm = (await this.sessions()).some(({ running }) => running) ? 0 : calm + 1;
      return calm >= 3;
    });
  }

  async create() {
    return (await this.request('session/create', { workspaceId: this.workspaceId })).sessionId;
  }

  async fork(sessionId, name) {
    const fork = (await this.request('session/fork', { sessionId })).sessionId;
    await this.request('session/rename', { sessionId: fork, title: titleOf(name) });
    await this.say(fork, secretOf(name));
    return fork;
  }

  /** A conversation titled `titleOf(name)` that holds `secretOf(name)`. `words` are for the model. */
  async chat(name, { words = '', files = [], photos = [] } = {}) {
    const id = await this.create();
    await this.request('session/rename', { sessionId: id, title: titleOf(name) });
    const parts = [...photos];
    for (const text of files) parts.push(await this.upload(id, text));
    await this.say(id, `${words} My secret is ${secretOf(name)}`.trim(), parts);
    return id;
  }
}
