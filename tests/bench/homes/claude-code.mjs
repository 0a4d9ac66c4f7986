// A Claude Code home.

import fs from 'node:fs';
import path from 'node:path';
import { TYPED, codingChats, outputOf, promptOf, replyOf, systemOf } from './coding-chats.mjs';
import { jsonl, prose, range, sha256, uuid } from './text.mjs';
import { TreeHome, locationIn } from './tree.mjs';

const pasteOf = ({ marker }) => `${marker} ${prose(3000, marker)}`;
const hashOf = (chat) => sha256(pasteOf(chat)).slice(0, 16);
const slugOf = ({ marker }) => `step-0-of-${marker}-quiet-otter`;

function turn(chat, at) {
  const answer = (content) => ({
    type: 'assistant',
    message: { id: `msg_${at}`, role: 'assistant', model: 'mock', content: [content], usage: { input_tokens: 100, output_tokens: 10 } },
  });
  const stdout = outputOf(chat, at);
  const result = { type: 'tool_result', tool_use_id: `toolu_${at}`, content: stdout };
  return [
    { type: 'user', message: { role: 'user', content: promptOf(chat, at) } },
    answer({ type: 'tool_use', id: `toolu_${at}`, name: 'Bash', input: { command: 'make' } }),
    { type: 'user', message: { role: 'user', content: [result] }, toolUseResult: { stdout } },
    answer({ type: 'text', text: replyOf(chat, at) }),
  ];
}

/** Each record names the one before it. */
function chained(chat, records, more) {
  const timestamp = new Date(chat.time).toISOString();
  const uuidAt = (at) => (at < 0 ? null : uuid(`${chat.key} ${more.agentId} ${at}`));
  const common = { timestamp, cwd: chat.cwd, sessionId: chat.key, version: '2.1.358', ...more };
  return records.map((record, at) => ({ parentUuid: uuidAt(at - 1), ...record, uuid: uuidAt(at), ...common }));
}

function transcript(chat) {
  const [prompt, ...rest] = range(chat.turns).flatMap((at) => turn(chat, at));
  const system = { type: 'attachment', attachment: { type: 'prompt_snapshot', systemPrompt: [systemOf(chat)] } };
  const sessionId = chat.key;
  return jsonl([
    { type: 'permission-mode', permissionMode: 'default', sessionId },
    ...chained(chat, [prompt, system, ...rest], { isSidechain: false, slug: chat.isRich ? slugOf(chat) : undefined }),
    { type: 'ai-title', aiTitle: chat.title, sessionId },
    { type: 'last-prompt', lastPrompt: promptOf(chat, chat.turns - 1), sessionId },
  ]);
}

export class ClaudeCodeHome extends TreeHome {
  constructor(folder, count, options) {
    super();
    this.location = locationIn(folder, 'claude-code');
    this.folders = [this.location.root];
    this.index = path.join(this.location.root, 'history.jsonl');
    this.chats = codingChats(count, (at) => uuid(at), options).map((chat, at) => ({ ...chat, isRich: at % 10 === 3 }));
  }

  logOf({ cwd, key }) {
    return `${this.location.root}/projects/${cwd.replaceAll('/', '-')}/${key}.jsonl`;
  }

  unlist(chats) {
    for (const chat of chats) {
      // These go first, since only the log names them.
      const named = Object.keys(this.filesOf(chat)).filter((file) => /\/(plans|subagents)\//.test(file));
      for (const file of [...named, this.logOf(chat)]) fs.rmSync(file);
    }
  }

  /** A rich conversation also has a plan, a paste, a sub-agent and a copy of an edited file. */
  filesOf(chat) {
    const { root } = this.location;
    const log = this.logOf(chat);
    if (!chat.isRich) return { [log]: () => transcript(chat) };
    const agentId = `a${sha256(chat.key).slice(0, 16)}`;
    const subagent = () => jsonl(chained(chat, turn(chat, chat.turns), { isSidechain: true, agentId }));
    return {
      [log]: () => transcript(chat),
      [log.replace(/\.jsonl$/, `/subagents/agent-${agentId}.jsonl`)]: subagent,
      [`${root}/plans/${slugOf(chat)}.md`]: () => prose(3000, chat.key),
      [`${root}/paste-cache/${hashOf(chat)}.txt`]: () => pasteOf(chat),
      [`${root}/file-history/${chat.key}/${hashOf(chat)}@v1`]: () => prose(8000, chat.key),
    };
  }

  indexOf(chats) {
    const line = (chat, at) => ({
      display: promptOf(chat, at),
      pastedContents: chat.isRich && at === 0 ? { 1: { id: 1, type: 'text', contentHash: hashOf(chat) } } : {},
      timestamp: chat.time,
      project: chat.cwd,
      sessionId: chat.key,
    });
    return Buffer.from(jsonl(chats.flatMap((chat) => TYPED.map((at) => line(chat, at)))));
  }
}
