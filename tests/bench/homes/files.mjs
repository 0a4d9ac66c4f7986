// OpenClaw homes that keep their conversations in files.

import path from 'node:path';
import { assertBytesLack, assertColumnHolds, audit, createStateDatabase, insertInto } from './database.mjs';
import { chatsNumbered, entry, messages, trajectory, transcriptHeader } from './openclaw.mjs';
import { THEN, jsonl, prose, range, uuid, without } from './text.mjs';
import { TreeHome, locationIn, write } from './tree.mjs';

const MESSAGES = 20;
/** A conversation's entry and transcript. */
const BESIDE_TRAJECTORY = 62_000;

/** The options with which so many conversations take so many bytes. */
export const filling = (count, bytes) => ({ trajectoryBytes: bytes / count - BESIDE_TRAJECTORY });

/** An index, and for each conversation a transcript of 20 KB, a trajectory and its pointer. */
export class FileHome extends TreeHome {
  #members = new Map();

  constructor(folder, count, { trajectoryBytes = 80_000, ...options } = {}) {
    super();
    this.location = locationIn(folder, 'openclaw');
    this.sessions = path.join(this.location.root, 'agents/main/sessions');
    this.folders = [this.sessions];
    this.index = path.join(this.sessions, 'sessions.json');
    this.chats = chatsNumbered(count, options);
    this.trajectoryBytes = trajectoryBytes;
    for (const chat of this.chats) {
      const alone = JSON.stringify({ [chat.key]: entry(chat, this.transcriptOf(chat)) }, null, 2);
      this.#members.set(chat, Buffer.from(`,${alone.slice(1, -2)}`));
    }
  }

  transcriptOf({ id }) {
    return `${this.sessions}/${id}.jsonl`;
  }

  filesOf(chat) {
    const runtimeFile = `${this.sessions}/${chat.id}.trajectory.jsonl`;
    const pointer = { traceSchema: 'openclaw-trajectory-pointer', schemaVersion: 1, sessionId: chat.id, runtimeFile };
    return {
      [this.transcriptOf(chat)]: () => jsonl([transcriptHeader(chat), ...messages(chat, MESSAGES)]),
      [runtimeFile]: () => jsonl(trajectory(chat, this.trajectoryBytes)),
      [`${this.sessions}/${chat.id}.trajectory-path.json`]: () => JSON.stringify(pointer, null, 2),
    };
  }

  unlist(chats) {
    write(this.index, this.indexOf(without(this.chats, chats)));
  }

  /** As `JSON.stringify(entries, null, 2)` gives it. */
  indexOf(chats) {
    const bytes = Buffer.concat([...chats.map((chat) => this.#members.get(chat)), Buffer.from('\n}')]);
    bytes.write('{');
    return bytes;
  }
}

/** The others draw on one body of prose. One conversation has words of its own, and another quotes a few of them. */
export class HomeWithQuote extends FileHome {
  quoted = this.chats[0];
  quoting = this.chats.at(-1);
  #texts = range(MESSAGES).map((at) => [...prose(200, at).replaceAll(/[^a-z]+/g, ' ').trim()].reverse().join(''));
  /** What the library looks for: the start of each of its messages. */
  samples = this.#texts.map((text) => text.slice(0, 32));

  filesOf(chat) {
    const [files, transcript] = [super.filesOf(chat), this.transcriptOf(chat)];
    const said = (text, at) => ({ type: 'message', message: { role: at % 2 === 0 ? 'user' : 'assistant', content: text } });
    if (chat === this.quoted) return { ...files, [transcript]: () => jsonl([transcriptHeader(chat), ...this.#texts.map(said)]) };
    if (chat === this.quoting) return { ...files, [transcript]: () => files[transcript]() + jsonl([said(this.#texts[0], 0)]) };
    return files;
  }
}

/** Each conversation has an upload. Before one goes, every other transcript has to be searched for its name. */
export class HomeWithUploads extends FileHome {
  /** `padding` is more text for each transcript. */
  constructor(folder, count, padding = '') {
    super(folder, count);
    this.padding = padding;
    this.uploads = path.join(this.location.root, 'media/inbound');
    this.folders.push(this.uploads);
  }

  filesOf(chat) {
    const [files, transcript] = [super.filesOf(chat), this.transcriptOf(chat)];
    const upload = `${this.uploads}/${uuid(chat.id)}.png`;
    const sent = { type: 'message', message: { role: 'user', content: this.padding, MediaPaths: [upload] } };
    return { ...files, [transcript]: () => files[transcript]() + jsonl([sent]), [upload]: () => Buffer.alloc(4096) };
  }
}

/** As under ClawX: the state database of OpenClaw 2026.7 has every message again. */
export class HomeWithStateDatabase extends FileHome {
  #unrecorded = this.chats;
  #state = createStateDatabase(this.location.root, 1);

  restore() {
    super.restore();
    insertInto(this.#state, (insert) => {
      for (const chat of this.#unrecorded) {
        const session = { session_id: chat.id, session_key: chat.key };
        audit(insert, chat);
        const times = { created_at: THEN, updated_at: THEN };
        insert('acp_replay_sessions', { ...session, ...times, cwd: '/', complete: 1, next_seq: MESSAGES });
        messages(chat, MESSAGES).forEach(({ message }, seq) => {
          insert('acp_replay_events', { ...session, seq, at: THEN, update_json: JSON.stringify(message) });
        });
      }
    });
    this.#unrecorded = [];
  }

  assertLacksOnly(gone) {
    super.assertLacksOnly(gone);
    assertBytesLack(this.#state, gone);
    const keys = without(this.chats, gone).map((chat) => chat.key);
    for (const table of ['audit_events', 'acp_replay_events']) assertColumnHolds(this.#state, table, 'session_key', keys);
    this.#unrecorded = gone;
  }
}

/** With a gateway's lock that names a live process: this one. */
export class HomeWithGateway extends FileHome {
  constructor(...args) {
    super(...args);
    const { root, tempDir } = this.location;
    const lock = { pid: process.pid, createdAt: new Date().toISOString(), configPath: `${root}/openclaw.json` };
    write(`${tempDir}/openclaw-${process.getuid()}/gateway.00000000.lock`, JSON.stringify(lock));
  }
}
