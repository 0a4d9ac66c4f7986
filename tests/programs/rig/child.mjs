// A process of the program under test, which reads and prints JSON lines.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { until } from '../../gateway/rig/until.mjs';
import { program, project } from './home.mjs';

export class Child {
  #process;
  #closed;
  #hasEnded = false;
  #unread = [];
  #output = '';

  constructor(args, env) {
    this.#process = spawn(program, args, { cwd: project, env });
    this.#closed = once(this.#process, 'close').finally(() => (this.#hasEnded = true));
    this.#process.stderr.on('data', (text) => (this.#output += text));
    createInterface(this.#process.stdout).on('line', (line) => {
      this.#output += `${line}\n`;
      if (line.startsWith('{')) this.#unread.push(JSON.parse(line));
    });
  }

  get pid() {
    return this.#process.pid;
  }

  /** All that it has printed. */
  get output() {
    return this.#output;
  }

  send(message) {
    this.#process.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Takes the first message that `isWanted`. */
  take(isWanted) {
    const look = () => {
      const at = this.#unread.findIndex(isWanted);
      if (at < 0 && this.#hasEnded) throw new Error(`it exited:\n${this.#output}`);
      return at >= 0 && this.#unread.splice(at, 1)[0];
    };
    return until(`an answer of ${program}`, look, 20);
  }

  async terminate() {
    this.#process.kill();
    await this.#closed;
  }

  /** Ends its input, and waits for it to exit. It throws what was printed if that is a failure. */
  async finish() {
    this.#process.stdin.end();
    const [status] = await this.#closed;
    if (status !== 0) throw new Error(`it failed:\n${this.#output}`);
    return this;
  }
}
