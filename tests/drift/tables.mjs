// We know the tables of the schemas that the library's tests build their homes from.

import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { everyTable } from '../gateway/rig/scan.mjs';

const SCHEMAS = join(import.meta.dirname, '../it/support/schemas');

/** The tables in the home that no schema of this host has. */
export function unknownTables(hostName) {
  const schemas = globSync(join(SCHEMAS, `${hostName}-*.sql`)).map((file) => readFileSync(file, 'utf8'));
  const created = schemas.join('').matchAll(/(?:CREATE (?:VIRTUAL )?TABLE (?:IF NOT EXISTS )?)["`]?(\w+)/g);
  const known = new Set(created.map(([, name]) => name));
  return everyTable().filter(({ table }) => !known.has(table));
}
