// The caller has a host's database open through node:sqlite, a second copy of SQLite in our process.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { isBuiltin } = require('node:module');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');

const { deleteSession, find, listSessions, sweep } = require('session-delete');
const { Home, key } = require('./support/home.js');

const SCHEMA = path.join(__dirname, '../../../tests/it/support/schemas/openclaw-state-1.sql');
const skip = !isBuiltin('node:sqlite') && 'this Node has no node:sqlite';

/** A home whose state database the caller has open. */
function openHome(t, names) {
  const home = new Home(Object.fromEntries(names.map((name) => [name, {}])));
  const file = path.join(home.root, 'state', 'openclaw.sqlite');
  fs.mkdirSync(path.dirname(file));
  const database = new (require('node:sqlite').DatabaseSync)(file);
  t.after(() => database.close());
  database.exec('PRAGMA busy_timeout = 60000');
  database.exec(fs.readFileSync(SCHEMA, 'utf8'));
  // For the caller's own work.
  database.exec('CREATE TABLE commits (n INTEGER PRIMARY KEY)');
  const addSession = database.prepare(`INSERT INTO acp_replay_sessions
    (session_id, session_key, cwd, complete, created_at, updated_at, next_seq) VALUES (?, ?, '/', 1, 0, 0, 2)`);
  const addEvent = database.prepare(`INSERT INTO acp_replay_events
    (session_id, session_key, update_json, seq, at) VALUES (?, ?, ?, 1, 0)`);
  for (const name of names) {
    addSession.run(name, key(name));
    addEvent.run(name, key(name), `"text of ${name}"`);
  }
  return { home, file, commit: () => database.exec('INSERT INTO commits DEFAULT VALUES') };
}

/** Asks another process, which also removes the WAL if it finds the caller's locks gone. */
function askOutside(file, query) {
  const script = `
    const database = new (require('node:sqlite').DatabaseSync)(process.argv[1]);
    console.log(Object.values(database.prepare(process.argv[2]).get())[0]);
    database.close();`;
  return execFileSync(process.execPath, ['--no-warnings', '-e', script, file, query], { encoding: 'utf8' }).trim();
}

/** Commits before and after `action`, and returns how many of the two commits the world sees. */
async function commitsSeenAround({ file, commit }, action) {
  commit();
  await action();
  askOutside(file, 'SELECT count(*) FROM commits');
  commit();
  return Number(askOutside(file, 'SELECT count(*) FROM commits'));
}

const OPERATIONS = {
  delete: (options) => deleteSession('openclaw', key('a'), options),
  'dry run': (options) => deleteSession('openclaw', key('a'), { ...options, dryRun: true }),
  list: (options) => listSessions('openclaw', options),
  find: (options) => find('openclaw', 'text of a', options),
  sweep: (options) => sweep('openclaw', options),
};

for (const [name, operation] of Object.entries(OPERATIONS)) {
  test(`an idle caller loses no commit to a ${name}`, { skip }, async (t) => {
    const caller = openHome(t, ['a', 'b']);
    const action = async () => assert.equal((await operation(caller.home.options)).message, undefined);
    assert.equal(await commitsSeenAround(caller, action), 2);
    assert.equal(askOutside(caller.file, 'SELECT count(*) FROM acp_replay_events'), name === 'delete' ? '1' : '2');
  });
}

test('control: a plain open and close does lose one', { skip: skip || process.platform !== 'linux' }, async (t) => {
  const caller = openHome(t, ['a']);
  // What a second copy of SQLite would do to the caller's locks, without our care.
  const openAndClose = () => ['', '-shm'].forEach((suffix) => fs.closeSync(fs.openSync(caller.file + suffix)));
  assert.equal(await commitsSeenAround(caller, openAndClose), 1);
});

test('a caller that commits all the while loses none', { skip }, async (t) => {
  const names = Array.from({ length: 10 }, (_, n) => `s${n}`);
  const { home, file, commit } = openHome(t, [...names, 'b']);
  let commits = 0;

  for (const name of names) {
    const pending = deleteSession('openclaw', key(name), home.options);
    let reply;
    do {
      commit();
      commits += 1;
      reply = await Promise.race([pending, sleep(5)]);
    } while (!reply);
    assert.equal(reply.ok, true, reply.message);
    commit();
    commits += 1;
    assert.equal(Number(askOutside(file, 'SELECT count(*) FROM commits')), commits);
  }

  assert.equal(askOutside(file, 'PRAGMA integrity_check'), 'ok');
  assert.equal(askOutside(file, 'SELECT group_concat(session_key) FROM acp_replay_events'), key('b'));
});
