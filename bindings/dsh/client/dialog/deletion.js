// The dialog's state: a preview, then one deletion of what it showed. Any retry begins with a new preview.
import { useEffect, useRef, useState } from 'react';

import { deleteShown, preview } from '../batch.js';

/** @import { Outcome, Preview, Question, Remote } from '../types.js' */

/**
 * @typedef {object} State
 * @property {'checking' | 'stopping' | 'shown' | 'deleting' | 'done'} stage
 * @property {Preview[]} previews
 * @property {Outcome[]} outcomes
 * @property {number} progress
 */

/** @type {State} */
const START = { stage: 'checking', previews: [], outcomes: [], progress: 0 };

/**
 * @param {Remote} remote
 * @param {Question} question
 */
export function useDeletion(remote, { targets, onDone }) {
  const [state, setState] = useState(START);
  const [checks, setChecks] = useState(0);
  const [unsharedAttachments, setUnsharedAttachments] = useState(false);
  const [searchAll, setSearchAll] = useState(false);
  const run = useRef(new AbortController());
  /** @param {Partial<State>} changes */
  const update = (changes) => setState((current) => ({ ...current, ...changes }));

  useEffect(() => {
    let isCurrent = true;
    preview(remote, targets, searchAll).then((previews) => isCurrent && setState({ ...START, stage: 'shown', previews }));
    return () => {
      isCurrent = false;
    };
  }, [remote, targets, searchAll, checks]);
  // Nothing more begins once the dialog has closed.
  useEffect(() => () => run.current.abort(), []);

  function checkAgain() {
    setState(START);
    setChecks((count) => count + 1);
  }

  return {
    ...state,
    checks,
    unsharedAttachments,
    searchAll,
    checkAgain,
    skipRest: () => run.current.abort(),
    /** @param {boolean} checked */
    chooseAttachments: (checked) => state.stage === 'shown' && setUnsharedAttachments(checked),
    /** @param {boolean} checked */
    chooseSearch(checked) {
      if (state.stage !== 'shown') return;
      update({ stage: 'checking' });
      setSearchAll(checked);
    },
    /** @param {string} sessionId */
    async stop(sessionId) {
      update({ stage: 'stopping' });
      // The new preview says whether it worked.
      await remote('stopSession', { sessionId });
      checkAgain();
    },
    async confirm() {
      update({ stage: 'deleting' });
      run.current = new AbortController();
      const control = { signal: run.current.signal, onProgress: (/** @type {number} */ progress) => update({ progress }) };
      const outcomes = await deleteShown(remote, state.previews, { unsharedAttachments, searchAll }, control);
      update({ stage: 'done', outcomes });
      onDone?.(outcomes);
    },
  };
}
