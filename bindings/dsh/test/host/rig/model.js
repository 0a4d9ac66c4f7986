// A model on loopback that speaks streamed Messages. A word in the prompt picks what it does.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

/** The text that marks one conversation's prompts, replies, tool calls and attachments. */
export const secretOf = (name) => `canary${name.toLowerCase()}7f3a`;

export const titleOf = (name) => `Chat ${name}`;

const TOOL_CALLS = {
  SPAWN: (secret) => ({ name: 'subagent', input: { description: 'helper', prompt: `Look into ${secret}` } }),
  SPILL: (secret) => ({ name: 'grep', input: { pattern: secret, path: 'long.txt' } }),
  DELEGATE: (secret) => ({ name: 'subagent', input: { description: 'helper', prompt: `Stall on ${secret}` } }),
  QUESTION: (secret) => ({ name: 'ask_user_question', input: { questions: [{ id: 'one', question: `Is it ${secret}?` }] } }),
  BACKGROUND: () => ({ name: 'bash', input: { description: 'wait', command: 'sleep 900', run_in_background: true } }),
  REMIND: (secret) => ({ name: 'schedule_create', input: { title: secret, prompt: secret, after_seconds: 1e8 } }),
};

/** A string, a tool call, or null for a turn that waits until `release()`. */
function answer({ messages, tools }) {
  const said = JSON.stringify(messages);
  // DSH asks for a title without offering tools.
  if (!tools?.length) return 'Helper';
  if (said.includes('HANG') && !said.includes('Finished.')) return null;
  if (said.includes('Stall on') && !said.includes('DELEGATE')) return null;
  const secret = said.match(/canary[a-z]+7f3a/g).at(-1);
  for (const [word, makeCall] of Object.entries(TOOL_CALLS)) {
    const call = makeCall(secret);
    if (said.includes(word) && !said.includes(`"name":"${call.name}"`)) return call;
  }
  return `Noted ${secret}.`;
}

function stream(response, model, content) {
  const send = (type, rest) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`);
  const isText = typeof content === 'string';
  const usage = { input_tokens: 1, output_tokens: 1 };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { id: randomUUID(), type: 'message', role: 'assistant', model, content: [], usage } });
  if (isText) {
    send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
    send('content_block_delta', { index: 0, delta: { type: 'text_delta', text: content } });
  } else {
    const block = { type: 'tool_use', id: randomUUID(), name: content.name, input: {} };
    const delta = { type: 'input_json_delta', partial_json: JSON.stringify(content.input) };
    send('content_block_start', { index: 0, content_block: block });
    send('content_block_delta', { index: 0, delta });
  }
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage });
  send('message_stop', {});
  response.end();
}

export async function startModel() {
  let hanging = Promise.withResolvers();
  let held = 0;
  const hold = () => {
    held += 1;
    return hanging.promise;
  };
  const answered = [];
  const server = createServer(async (request, response) => {
    const body = await readText(request).catch(() => '');
    if (!body || !request.url.endsWith('/messages')) return response.writeHead(404).end();
    const prompt = JSON.parse(body);
    const content = answer(prompt) ?? (await hold());
    stream(response, prompt.model, content);
    answered.push({ history: JSON.stringify(prompt.messages), content });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    answered,
    isHolding: () => held > 0,
    release() {
      held = 0;
      hanging.resolve('Finished.');
      hanging = Promise.withResolvers();
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
