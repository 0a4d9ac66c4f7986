// What OpenClaw records of a conversation, with the fields and proportions of its real records.

import { THEN, markerOf, prose, range, sha256, uuid } from './text.mjs';

/** The user's skills and tools change after every `sameSetup` conversations. A light one has no skills, and little text. */
export function chatsNumbered(count, { sameSetup = 10, isLight = false } = {}) {
  return range(count).map((at) => {
    const id = uuid(at);
    return { key: `agent:main:session-${100_000 + at}`, id, marker: markerOf(id), setup: Math.floor(at / sameSetup), isLight };
  });
}

function skill(at, setup) {
  const baseDir = `/usr/lib/node_modules/openclaw/skills/skill-${at}`;
  const [filePath, source] = [`${baseDir}/SKILL.md`, 'openclaw-bundled'];
  const sourceInfo = { path: filePath, source, scope: 'project', origin: 'top-level', baseDir };
  const description = prose(200, `skill ${at} ${setup}`);
  return { name: `skill-${setup % 100}-${at}`, description, filePath, baseDir, source, sourceInfo, disableModelInvocation: false };
}

function skillInPrompt({ name, description, filePath }) {
  const fields = Object.entries({ name, description, location: filePath });
  return `  <skill>\n${fields.map(([tag, text]) => `    <${tag}>${text}</${tag}>\n`).join('')}  </skill>\n`;
}

function skillsSnapshot(setup) {
  const skills = range(27).map((at) => skill(at, setup));
  const prompt = skills.map(skillInPrompt).join('');
  return { prompt, skills: skills.map(({ name }) => ({ name })), resolvedSkills: skills, version: THEN + setup };
}

function promptReport({ key, id, setup }, { prompt, skills }) {
  const file = (name) => ({ name, path: `/home/user/.openclaw/workspace/${name}`, missing: false, rawChars: setup, truncated: false });
  const tool = (at) => ({ name: `tool_${at}`, summaryChars: 298, schemaChars: 300 + setup, propertiesCount: 3 });
  return {
    source: 'run',
    generatedAt: THEN,
    sessionId: id,
    sessionKey: key,
    sandbox: { mode: 'off', sandboxed: false },
    systemPrompt: { chars: 14688, projectContextChars: 757, nonProjectContextChars: 13931 },
    injectedWorkspaceFiles: range(6).map((at) => file(`NOTE-${at}.md`)),
    skills: { promptChars: prompt.length, entries: skills.map(({ name }) => ({ name, blockChars: 380 })) },
    tools: { listChars: 0, schemaChars: 22506, entries: range(22).map(tool) },
  };
}

/** 42 KB in an index. The host repeats its list of skills and its report on the prompt in every entry. */
export function entry(chat, sessionFile) {
  const { id, marker, setup, isLight } = chat;
  const skills = isLight ? undefined : skillsSnapshot(setup);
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
    skillsSnapshot: skills,
    modelProvider: 'provider',
    model: 'model',
    contextTokens: 200_000,
    systemPromptReport: skills && promptReport(chat, skills),
    status: 'done',
    startedAt: THEN,
    endedAt: THEN,
    inputTokens: 12_000,
    outputTokens: 800,
    estimatedCostUsd: 0.0125,
  };
}

export function messages({ id, marker, isLight }, most) {
  const count = isLight ? 2 : most;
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
export function trajectory({ key, id, marker, isLight }, bytes) {
  const event = (type, data) => ({ traceSchema: 'openclaw-trajectory', schemaVersion: 1, type, sessionId: id, sessionKey: key, data });
  const steps = range(isLight ? 0 : Math.round(bytes / 4000)).map((at) => event('context.compiled', { prompt: prose(3750, `${id} step ${at}`) }));
  return [event('session.started', { trigger: 'user' }), ...steps, event('model.completed', { text: marker })];
}
