import { useEffect, useState } from 'react';

const SLOW_MS = 8000;

/**
 * Whether one wait has lasted so long that the user needs a way out. A large home can really take that long, so
 * nothing is given up.
 * @param {unknown} wait changes with each sign of life; `undefined` while nothing is awaited
 */
export function useIsSlow(wait) {
  const [slowWait, setSlowWait] = useState(/** @type {unknown} */ (undefined));
  useEffect(() => {
    const timer = setTimeout(() => setSlowWait(wait), SLOW_MS);
    return () => {
      clearTimeout(timer);
      setSlowWait(undefined);
    };
  }, [wait]);
  return wait !== undefined && slowWait === wait;
}
