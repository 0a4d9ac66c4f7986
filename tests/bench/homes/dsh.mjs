// A DeepSeek Harness home.

import fs from 'node:fs';
import path from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import { assertColumnHolds, createDatabase, insertInto } from './database.mjs';
import { THEN, jsonl, markerOf, prose, range, uuid, without } from './text.mjs';
import { TreeHome, locationIn } from './tree.mjs';

export const LOG = 'session.v4.jsonl.zstd';
const PROJECTS = 10;

const frame = (lines) => zstdCompressSync(jsonl(lines), { params: { [constants.ZSTD_c_checksumFlag]: 1 } });
const event = (type, data) => ({ type, seq: 1, time: THEN, data });
const said = (type, text) => event(type, { content: [{ type: 'text', text }] });
const PROMPT = frame([said('system/message', prose(6000, 'system')), event('request/header', { tools: prose(20_000, 'tools') })]);

/** 14 KB: a frame for the header, and one for each batch of events. */
function log({ key, marker, title, project, isLight }) {
  const header = { type: 'session', version: 4, id: key, createdAt: THEN, cwd: `/work/${project}`, isSeeded: false, delegationDepth: 0 };
  return Buffer.concat([
    frame([header]),
    frame([event('turn/start', {}), said('user/message', prose(isLight ? 300 : 3000, key))]),
    ...(isLight ? [] : [PROMPT]),
    frame([event('session/title', { title })]),
    frame([said('assistant/message', `${prose(1200, marker)} ${marker}`), event('turn/end', {})]),
  ]);
}

/** 5.6 KB: the title, and what else DSH derives from a log. */
function checkpoint({ key, title, isLight }) {
  const row = (val) => ({ ver: 1, seq: 1, val });
  const others = range(isLight ? 2 : 26).map((at) => [`projection${at}`, row({ turns: 1, at: THEN, note: prose(40, key + at) })]);
  const rows = { title: row(title), ...Object.fromEntries(others) };
  return JSON.stringify({ version: 7, record: { identity: { formatVersion: 4, createdAt: THEN }, rows } }, null, 2);
}

export class DshHome extends TreeHome {
  constructor(folder, count, { isLight = false } = {}) {
    super();
    this.location = locationIn(folder, 'dsh');
    this.sessions = path.join(this.location.root, 'sessions');
    this.folders = [this.location.root];
    this.index = path.join(this.location.root, 'storages/workspace.json');
    this.chats = range(count).map((at) => {
      const key = `session-${uuid(at)}`;
      return { key, marker: markerOf(key), title: `Conversation ${at}`, project: `app${at % PROJECTS}`, isLight };
    });
  }

  filesOf(chat) {
    const folder = `${this.sessions}/--work-${chat.project}--/${chat.key}`;
    return {
      [`${folder}/${LOG}`]: () => log(chat),
      [`${folder}/session.lock`]: () => '',
      [`${this.location.root}/storages/session_projcache/sessions/${chat.key}.json`]: () => checkpoint(chat),
    };
  }

  unlist(chats) {
    for (const chat of chats) fs.rmSync(path.dirname(Object.keys(this.filesOf(chat))[0]), { recursive: true });
  }

  indexOf(chats) {
    const workspaceIds = range(PROJECTS).map((at) => `app${at}`);
    const idsIn = (project) => chats.filter((chat) => chat.project === project).map((chat) => chat.key);
    const workspaces = workspaceIds.map((id) => [id, { path: `/work/${id}`, title: id, sessionIds: idsIn(id) }]);
    const store = {
      unit: { name: 'workspace', version: 2 },
      global: { workspaceIds, archivedSessionIds: [], pinnedSessionIds: [] },
      tables: { workspaces: Object.fromEntries(workspaces) },
    };
    return Buffer.from(JSON.stringify(store, null, 2));
  }
}

/** With the optional search database, which has 12 KB of each conversation. */
export class DshHomeWithSearch extends DshHome {
  #unindexed = this.chats;
  database = path.join(this.location.root, 'search.sqlite');

  constructor(...args) {
    super(...args);
    this.folders = [this.sessions, path.dirname(this.index)];
    createDatabase(this.database, 'dsh-search-8');
  }

  restore() {
    super.restore();
    insertInto(this.database, (insert) => {
      for (const { key, marker } of this.#unindexed) {
        insert('persisted_sessions', { id: key, version: 4, created_at: THEN, revision: '1', generation: 1 });
        for (const seq of range(12)) insert('persisted_docs', { text: `${prose(1000, key + seq)} ${marker}`, session_id: key, seq });
      }
    });
    this.#unindexed = [];
  }

  assertLacksOnly(gone) {
    super.assertLacksOnly(gone);
    assertColumnHolds(this.database, 'persisted_docs', 'session_id', without(this.chats, gone).map(({ key }) => key));
    this.#unindexed = gone;
  }
}
