// What OpenClaw records of a conversation, with the fields and proportions of its real records.

import { THEN, markerOf, prose, range, sha256, uuid } from './text.mjs';

export function chatsNumbered(count) {
  return range(count).map((at) => {
    const id = uuid(at);
    return { key: `agent:main:session-${100_000 + at}`, id, marker: markerOf(id) };
  });
}

function skill(at) {
  const baseDir = `/usr/lib/node_modules/openclaw/skills/skill-${at}`;
  const [filePath, source] = [`${baseDir}/SKILL.md`, 'openclaw-bundled'];
  const sourceInfo = { path: filePath, source, scope: 'project', origin: 'top-level', baseDir };
  const description = prose(200, `skill ${at}`);
  return { name: `skill-${at}`, description, filePath, baseDir, source, sourceInfo, disableModelInvocation: false };
}

function skillInPrompt({ name, description, filePath }) {
  const fields = Object.entries({ name, description, location: filePath });
  return `  <skill>\n${fields.map(([tag, text]) => `    <${tag}>${text}</${tag}>\n`).join('')}  </skill>\n`;
}

const SKILLS = range(27).map(skill);
const SKILLS_SNAPSHOT = {
  prompt: SKILLS.map(skillInPrompt).join(''),
  skills: SKILLS.map(({ name }) => ({ name })),
  resolvedSkills: SKILLS,
  version: 0,
};
const PROMPT_REPORT = {
  source: 'run',
  generatedAt: THEN,
  sandbox: { mode: 'off', sandboxed: false },
  systemPrompt: { chars: 14688, projectContextChars: 757, nonProjectContextChars: 13931 },
  injectedWorkspaceFiles: range(6).map((at) => {
    const name = `NOTE-${at}.md`;
    return { name, path: `/home/user/.openclaw/workspace/${name}`, missing: false, rawChars: 900, injectedChars: 900, truncated: false };
  }),
  skills: { promptChars: SKILLS_SNAPSHOT.prompt.length, entries: SKILLS.map(({ name }) => ({ name, blockChars: 380 })) },
  tools: {
    listChars: 0,
    schemaChars: 22506,
    entries: range(22).map((at) => ({ name: `tool_${at}`, summaryChars: 298, schemaChars: 304, propertiesCount: 3 })),
  },
};

/** 42 KB in an index. The host repeats its list of skills and its report on the prompt in every entry. */
export function entry({ key, id, marker }, sessionFile) {
  return {
    sessionId: id,
    updatedAt: THEN,
    label: `About ${marker}`,
    systemSent: true,
    abortedLastRun: false,
    chatType: 'direct',
    deliveryContext: { channel: 'webchat' },
    lastChannel: 'webchat',
    origin: { provider: 'webchat', surface: 'webchat', chatType: 'direct' },
    sessionFile,
    skillsSnapshot: SKILLS_SNAPSHOT,
    modelProvider: 'provider',
    model: 'model',
    contextTokens: 200_000,
    systemPromptReport: { sessionId: id, sessionKey: key, ...PROMPT_REPORT },
    status: 'done',
    startedAt: THEN,
    endedAt: THEN,
    inputTokens: 12_000,
    outputTokens: 800,
    estimatedCostUsd: 0.0125,
  };
}

export function messages({ id, marker }, count) {
  return range(count).map((at) => {
    const isUser = at % 2 === 0;
    const text = `${prose(isUser ? 200 : 1400, id + at)} ${at === count - 1 ? marker : ''}`;
    const message = { role: isUser ? 'user' : 'assistant', content: [{ type: 'text', text }], timestamp: THEN };
    return { type: 'message', id: sha256(id + at).slice(0, 8), timestamp: new Date(THEN).toISOString(), message };
  });
}

export function transcriptHeader({ id }) {
  return { type: 'session', version: 3, id, timestamp: new Date(THEN).toISOString(), cwd: '/home/user' };
}

/** About `bytes` of events, most of which is the prompt, over and over. */
export function trajectory({ key, id, marker }, bytes) {
  const event = (type, data) => ({ traceSchema: 'openclaw-trajectory', schemaVersion: 1, type, sessionId: id, sessionKey: key, data });
  const steps = range(Math.round(bytes / 4000)).map((at) => event('context.compiled', { prompt: prose(3750, `${id} step ${at}`) }));
  return [event('session.started', { trigger: 'user' }), ...steps, event('model.completed', { text: marker })];
}
