// Prints how often a delete is undone, or undoes another write, beside a file-based gateway under steady load.

import { readFile, rename, writeFile } from 'node:fs/promises';
import { deleteSession, deleteSessions } from 'session-delete';
import { Gateway } from './rig/gateway.mjs';
import { indexPath, release, root, tempDir } from './rig/home.mjs';
import { DELETES, deleteUnderLoad } from './rig/load.mjs';

const ROUNDS = Number(process.argv[2] ?? 5);
const gateway = new Gateway();
const viaRpc = { root, tempDir, rpc: gateway.rpc };

/** The reference: no lock, and no second look. */
async function readEditRename(key) {
  const index = JSON.parse(await readFile(indexPath, 'utf8'));
  delete index[key];
  await writeFile(`${indexPath}.edit`, JSON.stringify(index, null, 2));
  await rename(`${indexPath}.edit`, indexPath);
  return { ok: true };
}

const ways = {
  'read, edit, rename': readEditRename,
  'without rpc': (key) => deleteSession('openclaw', key, { root, tempDir }),
  'with rpc': (key) => deleteSession('openclaw', key, viaRpc),
};

async function measure(remove) {
  const total = { deletes: 0, refused: 0, 'came back': 0, writes: 0, 'lost writes': 0 };
  for (let round = 0; round < ROUNDS; round += 1) {
    const { refused, cameBack, writes, lostWrites } = await deleteUnderLoad(gateway, remove);
    total.deletes += DELETES;
    total.refused += refused.length;
    total['came back'] += cameBack.length;
    total.writes += writes;
    total['lost writes'] += lostWrites;
    for (const { reason, message } of refused) console.error(`${reason}: ${message}`);
    // Every round starts with an index of the same size.
    await deleteSessions('openclaw', [...cameBack, ...refused.map(({ results }) => results[0].session)], viaRpc);
  }
  return total;
}

try {
  await gateway.start();
  const table = {};
  for (const [name, remove] of Object.entries(ways)) table[name] = await measure(remove);
  console.log(`OpenClaw ${release}, ${ROUNDS} rounds`);
  console.table(table);
} finally {
  await gateway.stop();
}
