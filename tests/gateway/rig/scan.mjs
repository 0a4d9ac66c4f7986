// Finds a text on the disk without the library's help: in files, in zstd frames, and in every cell of a database.

import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { zstdDecompressSync } from 'node:zlib';
import { home, tempDir } from './home.mjs';

const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const SQLITE_MAGIC = Buffer.from('SQLite format 3\0');

/**
 * Every place in the home and the host's temp folders that holds `marker`: `{path}` for a file's
 * bytes (a database's free pages and its WAL among them), `{path, table}` for a live row.
 */
export function placesHolding(marker) {
  // A search index drops the prefix that a word shares with the one before it.
  const needle = marker.slice(-16);
  const places = [];
  for (const path of everyFile()) {
    const bytes = unlessGone(() => readFileSync(path));
    if (!bytes) continue;
    if (holds(bytes, needle)) places.push({ path });
    if (isDatabase(bytes)) {
      places.push(...tablesHolding(path, needle).map((table) => ({ path, table })));
    }
  }
  return places;
}

/** `{path, table}` for each table of each database there, without those that SQLite makes for itself. */
export function everyTable() {
  const query = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'";
  const tables = (path) => inCopy(path, (database) => database.prepare(query).all());
  const databases = everyFile().filter((path) => isDatabase(readFileSync(path)));
  return databases.flatMap((path) => tables(path).map(({ name }) => ({ path, table: name })));
}

function isDatabase(bytes) {
  return bytes.subarray(0, SQLITE_MAGIC.length).equals(SQLITE_MAGIC);
}

function everyFile() {
  const hostTemp = readdirSync(tempDir).filter((name) => name.startsWith('openclaw'));
  return [home, ...hostTemp.map((name) => join(tempDir, name))].flatMap(filesUnder);
}

function filesUnder(folder) {
  const entries = unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return entry.isFile() ? [path] : [];
  });
}

/** A running gateway's temp and lock files come and go. */
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    return undefined;
  }
}

/** Looks inside a zstd frame wherever one starts, so also in a database's free pages. */
function holds(bytes, needle) {
  if (bytes.includes(needle)) return true;
  for (let at = bytes.indexOf(ZSTD_MAGIC); at >= 0; at = bytes.indexOf(ZSTD_MAGIC, at + 1)) {
    try {
      if (zstdDecompressSync(bytes.subarray(at)).includes(needle)) return true;
    } catch {
      // Not a whole frame. One that spans pages is read through its row.
    }
  }
  return false;
}

function tablesHolding(path, needle) {
  return inCopy(path, (database) => {
    // A virtual table keeps its content in ordinary ones.
    const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0").all();
    const cells = (table) => database.prepare(`SELECT * FROM "${table}"`).all().flatMap(Object.values);
    const asBytes = (cell) => Buffer.from(cell instanceof Uint8Array ? cell : String(cell));
    return tables.map(({ name }) => name).filter((table) => cells(table).some((cell) => holds(asBytes(cell), needle)));
  });
}

/** Reads a copy: opening the real database would checkpoint it, and hide what its WAL held. */
function inCopy(path, list) {
  const scratch = mkdtempSync(join(tempDir, 'scan-'));
  const copy = join(scratch, 'copy');
  try {
    for (const suffix of ['', '-wal']) unlessGone(() => copyFileSync(path + suffix, copy + suffix));
    if (!existsSync(copy)) return [];
    using database = new DatabaseSync(copy, { readBigInts: true });
    return list(database);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
