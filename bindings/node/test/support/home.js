// Throwaway OpenClaw homes. Loading this file also moves the process's default home to a throwaway folder.
'use strict';

const { spawn } = require('node:child_process');
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');

const { throwawayHome } = require('../../../../tests/isolation/enter.cjs');
const { enterHome, environmentOf } = require('../../../../tests/isolation/environment.cjs');

const REPOSITORY = path.join(__dirname, '..', '..', '..', '..');

const key = (name) => `agent:main:${name}`;
const newFolder = () => fs.mkdtempSync(path.join(throwawayHome, 'é '));

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

/** Every file beneath a folder, by its relative path. */
function readTree(folder) {
  const names = fs.readdirSync(folder, { recursive: true });
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name.replaceAll('\\', '/'), fs.readFileSync(path.join(folder, name))]));
}

function transcript(name) {
  const message = { role: 'assistant', content: `text of ${name}`, usage: { totalTokens: 100 } };
  return `${JSON.stringify({ type: 'session', id: `id-${name}` })}\n${JSON.stringify({ type: 'message', message })}\n`;
}

class Home {
  /** `entries` gives each conversation's name, and any further fields of its index entry. */
  constructor(entries = { a: {}, b: {} }) {
    this.folder = newFolder();
    this.root = path.join(this.folder, '.openclaw');
    this.tempDir = path.join(this.folder, 'tmp');
    this.sessions = path.join(this.root, 'agents', 'main', 'sessions');
    this.index = path.join(this.sessions, 'sessions.json');
    this.options = { root: this.root, tempDir: this.tempDir };

    fs.mkdirSync(this.tempDir);
    const index = {};
    for (const [name, fields] of Object.entries(entries)) {
      index[key(name)] = { sessionId: `id-${name}`, updatedAt: 1000, ...fields };
      write(this.transcriptOf(name), transcript(name));
      fs.utimesSync(this.transcriptOf(name), 1, 1);
    }
    write(this.index, JSON.stringify(index, null, 2));
  }

  transcriptOf(name) {
    return path.join(this.sessions, `id-${name}.jsonl`);
  }

  /** The names of the conversations in the index. */
  listed() {
    return Object.keys(JSON.parse(fs.readFileSync(this.index, 'utf8'))).map((name) => name.slice(key('').length));
  }

  /** Whether any file has the conversation's text. */
  holds(name) {
    return Object.values(readTree(this.folder)).some((content) => content.includes(`text of ${name}"`));
  }

  /** The variables that make this the home that the library finds by itself. */
  environment() {
    return environmentOf(this.folder);
  }

  /** Starts a process that stands for the gateway until the test ends, with the gateway's lock. Gives a way to stop it. */
  async startGateway(test) {
    const script = 'console.log(); process.stdin.resume()';
    const gateway = spawn(process.execPath, ['-e', script, 'openclaw', 'gateway']);
    test.after(() => gateway.kill());
    await once(gateway.stdout, 'data');

    this.owner = { pid: gateway.pid, createdAt: new Date().toISOString() };
    const configPath = path.join(this.root, 'openclaw.json');
    const hash = createHash('sha256').update(configPath).digest('hex').slice(0, 8);
    const folder = process.getuid ? `openclaw-${process.getuid()}` : 'openclaw';
    write(path.join(this.tempDir, folder, `gateway.${hash}.lock`), JSON.stringify({ ...this.owner, configPath }));
    return () => gateway.kill() && once(gateway, 'exit');
  }

  /** Has the gateway lock a file. Returns the function that releases it. */
  lock(file) {
    write(`${file}.lock`, JSON.stringify(this.owner));
    return () => fs.unlinkSync(`${file}.lock`);
  }

  /** Does what the gateway's `sessions.delete` does: drops the entry, and only renames the transcript, to the result. */
  deleteAsGateway(name) {
    const index = JSON.parse(fs.readFileSync(this.index, 'utf8'));
    delete index[key(name)];
    write(this.index, JSON.stringify(index, null, 2));
    const archive = `${this.transcriptOf(name)}.deleted.2026-01-31T09-05-00.123Z`;
    fs.renameSync(this.transcriptOf(name), archive);
    return archive;
  }
}

const defaultHome = new Home();
enterHome(defaultHome.folder);

module.exports = { Home, REPOSITORY, defaultHome, key, newFolder, readTree, transcript, write };
