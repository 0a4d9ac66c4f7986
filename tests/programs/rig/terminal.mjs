// The program's full-screen interface, in tmux. Only what is typed there reaches its prompt history.

import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { until } from '../../gateway/rig/until.mjs';
import { program, project } from './home.mjs';

export class Terminal {
  #socket = `/tmp/tmux-${randomUUID()}`;
  #env;

  constructor(args, env) {
    this.#env = env;
    this.#tmux('new-session', '-d', '-x', '160', '-y', '60', '-c', project, '--', 'env', program, ...args);
  }

  async waitFor(text) {
    await this.#until(`show "${text}"`, (screen) => screen.includes(text));
  }

  paste(text) {
    this.#tmux('set-buffer', '--', text);
    this.#tmux('paste-buffer', '-p');
  }

  /** Presses keys, by tmux's names for them, and waits until the screen `isTaken`. */
  async press(keys, isTaken) {
    this.#tmux('send-keys', ...keys);
    await this.#until(`take ${keys.join(' ')}`, isTaken);
  }

  /** Sends a line, and waits until the screen `isTaken`. An Enter that comes too soon after a paste is not taken as one. */
  async enter(text, isTaken) {
    this.paste(text);
    await this.waitFor(text);
    await this.#until(`take "${text}"`, (screen) => isTaken(screen) || void this.#tmux('send-keys', 'Enter'), 700);
  }

  /** By Ctrl-D twice, which needs an empty prompt. On a busy machine a spare Enter can have left a line there. */
  async quit() {
    const keys = ['BSpace', 'C-d', 'C-d'];
    let sent = 0;
    await this.#until('quit', (screen) => screen === '' || void this.#tmux('send-keys', keys[sent++ % keys.length]), 200);
  }

  /** Presses a key until the program exits. Unlike a command, that cannot be lost in a redraw. */
  async quitWith(key) {
    await this.#until(`exit at ${key}`, (screen) => screen === '' || void this.#tmux('send-keys', key), 400);
  }

  async #until(what, isDone, everyMs) {
    let last = '';
    const look = () => {
      const screen = this.#tmux('capture-pane', '-p', '-J');
      if (isDone(screen)) return true;
      if (screen === '') throw new Error('it exited');
      last = screen;
    };
    await until(what, look, everyMs).catch((cause) => {
      throw new Error(`the program did not ${what}:\n${last.trim()}`, { cause });
    });
  }

  #tmux(...args) {
    const command = ['-u', '-f', '/dev/null', '-S', this.#socket, ...args];
    const { stdout, error } = spawnSync('tmux', command, { env: this.#env, encoding: 'utf8' });
    if (error) throw error;
    return stdout;
  }
}
