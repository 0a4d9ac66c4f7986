'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { deleteSession, deleteSessions } = require('session-delete');
const { createDeleter } = require('session-delete/clawx');
const { Home, key, write } = require('./support/home.js');

const WORDS = 'The spare key is under the third flowerpot from the gate.';

function say(home, name) {
  const line = { type: 'message', message: { role: 'user', content: WORDS } };
  fs.appendFileSync(home.transcriptOf(name), `${JSON.stringify(line)}\n`);
}

const copyIn = (home) => path.join(home.root, 'plugins', 'heard.txt');
const found = ({ kept }) => kept.filter(({ why }) => why === 'found').map((place) => place.path);

test('a copy in an unknown place is listed, and only the other conversation is erased', async () => {
  const home = new Home();
  say(home, 'a');
  write(copyIn(home), WORDS);

  const { results, searched } = await deleteSessions('openclaw', [key('a'), key('b')], home.options);

  const verdicts = results.map((result) => [result.ok, result.erased, found(result)]);
  assert.deepEqual(verdicts, [[true, false, [copyIn(home)]], [true, true, []]]);
  assert.ok(searched.files > 0 && searched.bytes >= WORDS.length);
  assert.deepEqual([home.listed(), fs.readFileSync(copyIn(home), 'utf8')], [[], WORDS]);
});

const DELETES = {
  deleteSession: (options) => deleteSession('openclaw', key('a'), options),
  "ClawX's deleter": async (options) => (await createDeleter(options).remove(key('a'))).reply,
};

for (const [name, deleteA] of Object.entries(DELETES)) {
  test(`${name} searches the survivors with verify: 'all', and refuses a slip`, async () => {
    const home = new Home();
    say(home, 'a');
    say(home, 'b');
    assert.equal((await deleteA({ ...home.options, verify: true })).reason, 'invalid-request');

    const [result] = (await deleteA({ ...home.options, verify: 'all' })).results;

    assert.deepEqual([result.erased, found(result)], [false, [home.transcriptOf('b')]]);
    assert.deepEqual([home.holds('a'), home.holds('b')], [false, true]);
  });
}

for (const verify of ['unclaimed', 'off']) {
  for (const copied of ['never', 'before', 'meanwhile']) {
    test(`with rpc, erased is what is true at the end (verify: ${verify}, copied: ${copied})`, async (t) => {
      const home = new Home();
      say(home, 'a');
      const stopGateway = await home.startGateway(t);
      if (copied === 'before') write(copyIn(home), WORDS);
      async function rpc() {
        home.deleteAsGateway('a');
        // The first reply warned that it runs.
        await stopGateway();
        if (copied === 'meanwhile') write(copyIn(home), WORDS);
      }

      const { results, searched } = await deleteSession('openclaw', key('a'), { ...home.options, verify, rpc });

      const searches = verify !== 'off';
      assert.deepEqual([results[0].ok, results[0].erased], [true, searches && copied === 'never']);
      assert.deepEqual(found(results[0]), searches && copied !== 'never' ? [copyIn(home)] : []);
      assert.deepEqual([searched.files > 0, home.holds('a')], [searches, false]);
    });
  }
}

test('with rpc, a copy of the words is still listed when the gateway leaves no transcript to take them from', async (t) => {
  const home = new Home();
  say(home, 'a');
  await home.startGateway(t);
  write(copyIn(home), WORDS);
  function rpc() {
    fs.rmSync(home.deleteAsGateway('a'));
  }

  const [result] = (await deleteSession('openclaw', key('a'), { ...home.options, rpc })).results;

  assert.deepEqual([result.ok, result.erased, found(result)], [true, false, [copyIn(home)]]);
  assert.deepEqual([home.listed(), home.holds('a')], [['b'], false]);
});
