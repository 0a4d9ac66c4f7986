import { useEffect, useRef, useState } from 'react';

import { Alert, Details } from '../controls.jsx';
import { download, makeCopy } from '../copy.js';
import { counted, detailsOf } from '../wording.js';

/** @import { Remote, Target } from '../types.js' */
/** @import { Words } from './lists.jsx' */

/** @typedef {Awaited<ReturnType<typeof makeCopy>>} Copy */

/**
 * @param {Remote} remote
 * @param {unknown} shown the preview. A copy says nothing about a later one
 */
export function useSaving(remote, shown) {
  const [progress, setProgress] = useState(/** @type {number | undefined} */ (undefined));
  const [saved, setSaved] = useState(/** @type {{copy: Copy, shown: unknown} | undefined} */ (undefined));
  const run = useRef(new AbortController());
  useEffect(() => () => run.current.abort(), []);

  /** @param {Target[]} targets */
  async function save(targets) {
    const { signal } = run.current;
    setSaved(undefined);
    setProgress(0);
    const copy = await makeCopy(remote, targets, { signal, onProgress: setProgress });
    if ('blob' in copy && !signal.aborted) download(copy.name, copy.blob);
    setSaved({ copy, shown });
    setProgress(undefined);
  }

  return { progress, copy: saved?.shown === shown ? saved?.copy : undefined, save };
}

/** @param {{copy: Copy, words: Words}} props */
export function SavedCopy({ copy, words: { t, titleOf } }) {
  if ('problem' in copy) {
    return (
      <>
        <Alert>{t(copy.problem.link ? 'save.offline' : 'save.failed', { title: titleOf(copy.target.sessionId) })}</Alert>
        <Details label={t('details')} lines={detailsOf(copy.problem)} />
      </>
    );
  }
  return (
    <>
      <p>{t('save.done', { name: copy.name })}</p>
      {copy.missing.length > 0 && <Alert>{counted(t, 'save.skipped', copy.missing.length)}</Alert>}
      <Details label={t('details')} lines={detailsOf({ ok: true, failed: copy.missing })} />
    </>
  );
}
