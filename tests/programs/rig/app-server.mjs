// `codex app-server`: the JSON-RPC interface that Codex's desktop app and editor extension use.

import { Child } from './child.mjs';

export class AppServer extends Child {
  #requests = 0;

  static async start(env) {
    const server = new AppServer(['app-server'], env);
    await server.call('initialize', { clientInfo: { name: 'tests', version: '1' }, capabilities: { experimentalApi: true } });
    server.send({ method: 'initialized' });
    return server;
  }

  async call(method, params) {
    const id = ++this.#requests;
    this.send({ id, method, params });
    const { result, error } = await this.take((message) => message.id === id && !message.method);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async turn(threadId, text) {
    await this.call('turn/start', { threadId, input: [{ type: 'text', text }] });
    await this.take(({ method, params }) => method === 'turn/completed' && params.threadId === threadId);
  }
}
