// The conversations in a home of a coding agent, before it has written them down.

import { THEN, markerOf, prose, range } from './text.mjs';

const PROJECTS = 10;
const MINUTES_APART = 30;

/** One in five is long. The logs come to 400 KB on average. Light ones have three short turns. */
export function codingChats(count, keyOf, { isLight = false } = {}) {
  return range(count).map((at) => {
    const time = THEN + at * (isLight ? MINUTES_APART / 6 : MINUTES_APART) * 60_000;
    const key = keyOf(at, time);
    const cwd = `/work/app${Math.floor(at / 7) % PROJECTS}`;
    return { key, time, cwd, marker: markerOf(key), title: `Conversation ${at}`, isLight, turns: isLight ? 3 : at % 5 === 4 ? 60 : 6 };
  });
}

export const promptOf = ({ marker }, turn) => `Step ${turn} of ${marker}: ${prose(120, marker + turn)}`;
export const replyOf = ({ marker }, turn) => prose(600, `reply ${marker} ${turn}`);
export const systemOf = ({ isLight }) => prose(isLight ? 200 : 21_000, 'system');
export const outputOf = ({ marker, isLight }, turn) => prose(isLight ? 100 : 9800, `output ${marker} ${turn}`);

/** The turns that were typed in a terminal, and so are in the prompt history. */
export const TYPED = range(3);

/** Fewer turns and less output, as opencode and Gemini CLI store each twice. The first project is at `firstProject`. */
export function shortChats(count, keyOf, { firstProject = '/work/app0', isLight } = {}) {
  const shorten = (chat) => ({ ...chat, turns: chat.turns > 6 ? 13 : 3, cwd: chat.cwd.replace('/work/app0', firstProject) });
  return codingChats(count, keyOf, { isLight }).map(shorten);
}

export const shortOutputOf = (chat, turn) => outputOf(chat, turn).slice(0, 2000);
