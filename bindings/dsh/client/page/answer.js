import { useEffect, useState } from 'react';

/**
 * The latest answer of the host. The one before stays on show until the next is in.
 * @template T
 * @param {() => Promise<T>} ask
 * @param {unknown[]} causes it asks again when one of these changes
 * @param {{isPaused?: boolean, delay?: number}} [pace] `delay` lets a burst of causes pass, once there is an answer
 */
export function useAnswer(ask, causes, { isPaused = false, delay = 0 } = {}) {
  const [answer, setAnswer] = useState(/** @type {T | undefined} */ (undefined));
  useEffect(() => {
    if (isPaused) return undefined;
    let isCurrent = true;
    // A first answer is better than none, even if it is late.
    const keep = (/** @type {T} */ next) => setAnswer((last) => (isCurrent ? next : (last ?? next)));
    const timer = setTimeout(() => ask().then(keep), answer ? delay : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [isPaused, ...causes]);
  return answer;
}
