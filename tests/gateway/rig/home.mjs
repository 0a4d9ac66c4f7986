// The throwaway home that `isolate` made, and the OpenClaw release under test.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { enterHome } from '../../isolation/environment.cjs';

export const home = '/tmp/throwaway-home';
if (process.env.HOME !== home) throw new Error('start this through .ci/gateway: it deletes conversations in HOME');

export const root = join(home, '.openclaw');
export const tempDir = '/tmp';
export const indexPath = join(root, 'agents/main/sessions/sessions.json');

export const release = process.env.OPENCLAW_RELEASE;
export const install = join(process.env.SESSION_DELETE_CACHE, `openclaw-${release}`);
// Only now, as it clears OPENCLAW_RELEASE too.
enterHome(home, tempDir);

const isBefore = (other) => release.localeCompare(other, 'en', { numeric: true }) < 0;
export const sessionsInFiles = isBefore('2026.8');

/**
 * One agent on the mock model, with nothing that needs the network. The opt-in session index is on.
 * `sections` are added to that, and each of their `channels` is allowed as a plugin.
 */
export function writeConfig(baseUrl, sections = {}) {
  const model = { id: 'echo', name: 'echo', input: ['text', 'image'], contextWindow: 200_000, maxTokens: 4096 };
  const search = {
    provider: 'openai-compatible',
    model: 'embed',
    remote: { baseUrl, apiKey: 'mock' },
    sources: ['memory', 'sessions'],
    experimental: { sessionMemory: true },
  };
  const config = {
    gateway: { mode: 'local', bind: 'loopback', auth: { mode: 'token' }, controlUi: { enabled: false } },
    update: { checkOnStart: false },
    // By default the host dreams at 03:00 and resets conversations at 04:00, which a run could cross.
    plugins: { allow: ['memory-core'], entries: { 'memory-core': { config: { dreaming: { enabled: false } } } } },
    session: { reset: { mode: 'idle', idleMinutes: 7 * 24 * 60 } },
    models: {
      mode: 'replace',
      providers: { mock: { baseUrl, apiKey: 'mock', api: 'openai-completions', models: [model] } },
    },
    agents: { defaults: { model: { primary: 'mock/echo' }, skipBootstrap: true, heartbeat: { every: '0m' } } },
    ...sections,
  };
  config.plugins.allow.push(...Object.keys(sections.channels ?? {}));
  if (isBefore('2026.5')) {
    // Its plugins install their dependencies from the network when they start.
    config.plugins = { enabled: false };
  } else if (sessionsInFiles) {
    config.models.pricing = { enabled: false };
    config.agents.defaults.memorySearch = search;
  } else {
    config.models.catalogRefresh = { enabled: false };
    config.memory = { search };
    config.tools = { toolSearch: false };
  }
  mkdirSync(root, { mode: 0o700 });
  writeFileSync(join(root, 'openclaw.json'), JSON.stringify(config, null, 2));
}
