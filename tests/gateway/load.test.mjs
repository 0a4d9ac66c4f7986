import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { deleteSession } from 'session-delete';
import { Gateway } from './rig/gateway.mjs';
import { indexPath, release, root, tempDir } from './rig/home.mjs';
import { DELETES, deleteUnderLoad } from './rig/load.mjs';
import { placesHolding } from './rig/scan.mjs';
import { TIMEOUT_MS } from './rig/until.mjs';

describe(`while the gateway of OpenClaw ${release} writes its index without pause`, () => {
  const gateway = new Gateway();
  before(() => gateway.start());
  after(() => gateway.stop());

  test('with rpc, no entry comes back and no other entry loses a write', async (t) => {
    const options = { root, tempDir, rpc: gateway.rpc, rpcTimeoutMs: TIMEOUT_MS };
    const { marker, writes, ...damage } = await deleteUnderLoad(gateway, (key) =>
      deleteSession('openclaw', key, options),
    );
    t.diagnostic(`${DELETES} deletes beside ${writes} writes`);
    assert.ok(writes >= DELETES, 'the gateway was not under load');
    assert.deepEqual(damage, { lostWrites: 0, cameBack: [], refused: [] });
    assert.deepEqual(
      gateway.frozen(() => placesHolding(marker)),
      [],
    );
  });

  test('the count sees both kinds of damage when an old index is put back', async () => {
    let old;
    const { lostWrites, cameBack } = await deleteUnderLoad(gateway, () => {
      old ??= readFileSync(indexPath);
      writeFileSync(`${indexPath}.old`, old);
      renameSync(`${indexPath}.old`, indexPath);
      return { ok: true };
    });
    assert.ok(lostWrites > 0);
    assert.equal(cameBack.length, DELETES);
  });
});
