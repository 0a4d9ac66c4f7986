// A home whose conversations are files of their own, and members of one shared file.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { without } from './text.mjs';

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

export function locationIn(folder, host) {
  const location = { host, root: path.join(folder, 'root'), tempDir: path.join(folder, 'tmp') };
  fs.mkdirSync(location.root, { recursive: true });
  fs.mkdirSync(location.tempDir);
  return location;
}

export function filesUnder(folder) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

/**
 * A subclass gives `chats`, `index`, `indexOf(chats)`, and `filesOf(chat)`: each path with a function for its content.
 * Every kind of home also has `unlist(chats)`, which takes away what makes the host list them, and leaves the rest.
 */
export class TreeHome {
  #gone;

  /** Writes whatever is missing. */
  restore() {
    const missing = this.#gone ?? this.chats;
    for (const chat of missing) {
      for (const [file, content] of Object.entries(this.filesOf(chat))) write(file, content());
    }
    if (missing.length > 0) write(this.index, this.indexOf(this.chats));
    this.#gone = [];
  }

  /** The index is the survivors', byte for byte, and `folders` hold their files and no others. */
  assertLacksOnly(gone) {
    const survivors = without(this.chats, gone);
    assert.ok(fs.readFileSync(this.index).equals(this.indexOf(survivors)), `${this.index} is not as it should be`);
    const expected = [this.index, ...survivors.flatMap((chat) => Object.keys(this.filesOf(chat)))];
    const difference = new Set([this.index, ...this.folders.flatMap(filesUnder)]).symmetricDifference(new Set(expected));
    assert.deepEqual([...difference], []);
    this.#gone = gone;
  }

  get indexBytes() {
    this.restore();
    return fs.statSync(this.index).size;
  }
}
