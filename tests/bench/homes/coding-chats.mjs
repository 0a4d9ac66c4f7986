// The conversations in a home of Codex or Claude Code, before either has written them down.

import { THEN, markerOf, prose, range } from './text.mjs';

const PROJECTS = 10;
const MINUTES_APART = 30;

/** One in five is long. The logs come to 400 KB on average. */
export function codingChats(count, keyOf) {
  return range(count).map((at) => {
    const time = THEN + at * MINUTES_APART * 60_000;
    const key = keyOf(at, time);
    const cwd = `/work/app${Math.floor(at / 7) % PROJECTS}`;
    return { key, time, cwd, marker: markerOf(key), title: `Conversation ${at}`, turns: at % 5 === 4 ? 60 : 6 };
  });
}

export const promptOf = ({ marker }, turn) => `Step ${turn} of ${marker}: ${prose(120, marker + turn)}`;
export const replyOf = ({ marker }, turn) => prose(600, `reply ${marker} ${turn}`);
export const outputOf = ({ marker }, turn) => prose(9800, `output ${marker} ${turn}`);

/** The turns that were typed in a terminal, and so are in the prompt history. */
export const TYPED = range(3);
