// A throwaway user: a home, a temp directory and a project, and what is on disk there.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { zstdCompressSync } from 'node:zlib';

import { secretOf, titleOf } from './model.js';

const DIST = path.join(import.meta.dirname, '..', '..', '..', 'dist');

export const PLUGIN = 'session-delete-dsh';
export const pluginFolder = () => path.join(DIST, PLUGIN);
export const pluginTarball = () => path.join(DIST, fs.readdirSync(DIST).find((name) => name.endsWith('.tgz')));

function contentOf(file) {
  // A torn last frame is an error to zstd, but what came before it still counts.
  return file.endsWith('.zstd') ? spawnSync('zstd', ['-dc', file], { maxBuffer: Infinity }).stdout : fs.readFileSync(file);
}

export class Home {
  constructor(model) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-delete-dsh-')));
    this.dsh = path.join(this.root, '.dsh');
    this.temp = path.join(this.root, 'tmp');
    this.project = path.join(this.root, 'project');
    for (const folder of [this.dsh, this.temp, this.project]) fs.mkdirSync(folder);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.root,
      TMPDIR: this.temp,
      DSH_HOME: this.dsh,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_API_KEY: 'mock',
      pnpm_config_update_notifier: 'false',
    };
    this.configure([]);
  }

  /** Writes the home's patch file. The two disabled rows need a package that the wheel lacks. */
  configure(rows) {
    const disabled = ['directory-picker', 'office-to-pdf'].map((id) => ({ id, disabled: true }));
    fs.writeFileSync(path.join(this.dsh, 'cordis.patch.yml'), JSON.stringify([...disabled, ...rows]));
  }

  addPlugin(spec) {
    execFileSync('dsh', ['plugin', '--profile', 'web', 'add', spec], { env: this.env, cwd: this.project, stdio: 'pipe' });
  }

  /** Every path of this user whose name or content, decompressed, holds the text. */
  traces(text) {
    const found = [];
    for (const entry of fs.readdirSync(this.root, { recursive: true, withFileTypes: true })) {
      const file = path.join(entry.parentPath, entry.name);
      try {
        if (entry.name.includes(text) || (entry.isFile() && contentOf(file).includes(text))) {
          found.push(path.relative(this.root, file));
        }
      } catch (error) {
        // A running host replaces files by rename.
        if (error.code !== 'ENOENT') throw error;
      }
    }
    return found.sort();
  }

  sessionFolder(id) {
    return path.join(this.dsh, 'sessions', `--${this.project.slice(1).replaceAll('/', '-')}--`, id);
  }

  /** The files in a folder of DSH's home, at any depth. */
  files(folder) {
    const top = path.join(this.dsh, folder);
    const entries = fs.existsSync(top) ? fs.readdirSync(top, { recursive: true, withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name)).sort();
  }

  /** Takes every attachment past the hour in which it may be about to be sent. */
  ageAttachments() {
    const top = path.join(this.dsh, 'attachments');
    for (const name of fs.readdirSync(top, { recursive: true })) fs.utimesSync(path.join(top, name), 1e9, 1e9);
  }

  /** Writes a conversation as DSH left it some time ago. */
  addOldChat(name, time, padding = '') {
    const id = `session-${randomUUID()}`;
    const header = { type: 'session', version: 4, id, createdAt: time, cwd: this.project, isSeeded: false, delegationDepth: 0 };
    const content = [{ type: 'text', text: `My secret is ${secretOf(name)}${padding}` }];
    const events = [
      { type: 'user/message', data: { content, source: { kind: 'user' }, role: 'user', id: randomUUID() }, surfaceOp: 'append' },
      { type: 'session/title', data: { title: titleOf(name), messageSeqs: [], source: { kind: 'user' } } },
    ].map(({ type, ...rest }, seq) => ({ type, seq, time, ...rest }));
    const frames = [[header], events].map((lines) => zstdCompressSync(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
    const folder = this.sessionFolder(id);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'session.v4.jsonl.zstd'), Buffer.concat(frames));
    return id;
  }

  /** The archive and pin sets, as saved. */
  marks() {
    const { global } = JSON.parse(fs.readFileSync(path.join(this.dsh, 'storages', 'workspace.json'), 'utf8'));
    return { archived: global.archivedSessionIds, pinned: global.pinnedSessionIds };
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
