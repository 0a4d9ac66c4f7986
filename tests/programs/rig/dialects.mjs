// The APIs that the mock model speaks. A tool call is `{name, input}`, and for OpenAI may have a `namespace`.

import { randomBytes } from 'node:crypto';

const newId = (kind) => `${kind}_${randomBytes(12).toString('hex')}`;
const usage = { input_tokens: 100, output_tokens: 10 };

function outputItem({ text, call }) {
  if (!call) return { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
  const { input, ...names } = call;
  return { type: 'function_call', id: newId('fc'), call_id: newId('call'), ...names, arguments: JSON.stringify(input) };
}

/** @type {import('./model.mjs').Dialect} */
export const openAiResponses = {
  history: (body) => body.input,
  isPrompt: ({ role }) => role === 'user',
  schema: (body) => body.text?.format?.schema,
  events(_, answer) {
    const response = { id: newId('resp') };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', output_index: 0, item: outputItem(answer) },
      { type: 'response.completed', response: { ...response, usage: { ...usage, total_tokens: 110 } } },
    ];
  },
};

function message({ model }, { text, call }) {
  const block = call ? { type: 'tool_use', id: newId('toolu'), ...call } : { type: 'text', text };
  const stop_reason = call ? 'tool_use' : 'end_turn';
  return { id: newId('msg'), type: 'message', role: 'assistant', model, content: [block], stop_reason, usage };
}

/** @type {import('./model.mjs').Dialect} */
export const anthropicMessages = {
  history: (body) => body.messages,
  isPrompt: ({ role, content }) => role === 'user' && ![content].flat().some(({ type }) => type === 'tool_result'),
  schema: (body) => body.output_config?.format?.schema,
  whole: message,
  events(body, answer) {
    const { content, stop_reason, ...head } = message(body, answer);
    const [empty, delta] = answer.call
      ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(answer.call.input) }]
      : [{ text: '' }, { type: 'text_delta', text: answer.text }];
    return [
      { type: 'message_start', message: { ...head, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...content[0], ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};

function candidates(_, { text, call }) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
  return {
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
}

/** @type {import('./model.mjs').Dialect} */
export const geminiContent = {
  history: (body) => body.contents,
  isPrompt: ({ role, parts }) => role === 'user' && !parts.some((part) => part.functionResponse),
  schema: (body) => body.generationConfig?.responseJsonSchema,
  tools: (body) => body.tools?.flatMap((tool) => tool.functionDeclarations ?? []),
  whole: candidates,
  events: (body, answer) => [candidates(body, answer)],
};
