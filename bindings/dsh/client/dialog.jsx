import { useEffect, useLayoutEffect, useRef, useState } from 'react';

import { DoneDialog } from './done.jsx';
import { LeftList } from './left.jsx';
import { Modal } from './modal.jsx';
import { explain, formatSize, outcomeOf } from './wording.js';

/** @import { MouseEvent } from 'react' */
/** @import { Result } from '../host/types.js' */
/** @import { OverlayProps, Target, Translate, UseSessions } from './types.js' */

/** @type {Result['reason'][]} */
const UNTOUCHED = ['active', 'changed', 'wrong-host'];

/** @param {{preview: Result | undefined, t: Translate, useSessions: UseSessions}} props */
function Summary({ preview, t, useSessions }) {
  const pending = <span className="sessdel-pending" aria-label={t('checking')} />;

  return (
    <dl className="sessdel-summary" aria-busy={!preview} aria-live="polite">
      <dt>{t('subagents')}</dt>
      <dd>{preview ? preview.descendants.length : pending}</dd>
      {preview && preview.schedules > 0 && (
        <>
          <dt>{t('schedules')}</dt>
          <dd>{preview.schedules}</dd>
        </>
      )}
      <dt>{t('size')}</dt>
      <dd>{preview ? formatSize(preview.bytes) : pending}</dd>
      <dt>{t('outcome')}</dt>
      <dd>{preview ? t(`outcome.${outcomeOf(preview, false)}`) : pending}</dd>
      <dt className="sessdel-stays">{t('stays')}</dt>
      <dd>{preview ? <LeftList result={preview} isDone={false} t={t} useSessions={useSessions} /> : pending}</dd>
    </dl>
  );
}

/** @param {{result: Result, t: Translate}} props */
function Problem({ result, t }) {
  const { headline, detail } = explain(result, t);
  return (
    <div role="alert" className="sessdel-problem">
      <p>{headline}</p>
      {detail && <p className="sessdel-detail">{detail}</p>}
      {result.failed.length > 0 && (
        <ul className="sessdel-detail" tabIndex={0}>
          {result.failed.map(({ path, error }, index) => (
            <li key={index}>
              <code>{path}</code>
              {error}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** @param {Omit<OverlayProps, 'useTarget'> & {target: Target}} props */
function DeleteDialog({ target: { sessionId, title }, t, useSessions, deleteSession, close }) {
  const [unsharedAttachments, setUnsharedAttachments] = useState(false);
  const [checks, setChecks] = useState(0);
  const [checking, setChecking] = useState(true);
  const [deleting, setDeleting] = useState(false);
  const [preview, setPreview] = useState(/** @type {Result | undefined} */ (undefined));
  const [failure, setFailure] = useState(/** @type {Result | undefined} */ (undefined));
  const [done, setDone] = useState(/** @type {Result | undefined} */ (undefined));
  const cancelButton = useRef(/** @type {HTMLButtonElement | null} */ (null));
  const proceedButton = useRef(/** @type {HTMLButtonElement | null} */ (null));

  useEffect(() => {
    let current = true;
    deleteSession(sessionId, { dryRun: true, unsharedAttachments }).then((result) => {
      if (!current) return;
      setPreview(result);
      setFailure(undefined);
      setChecking(false);
    });
    return () => {
      current = false;
    };
  }, [deleteSession, sessionId, unsharedAttachments, checks]);

  const waiting = checking || deleting;
  const refused = preview?.ok === false;
  const problem = failure ?? (refused ? preview : undefined);
  // After any other problem, some of the conversation may be gone.
  const stopped = failure ? UNTOUCHED.includes(failure.reason) : refused && preview.reason !== 'unknown';

  // When the button turns back into Delete, a second Enter must not land on it.
  useLayoutEffect(() => {
    if (!problem && document.activeElement === proceedButton.current) cancelButton.current?.focus();
  }, [problem]);

  /**
   * Deletes only what the user has seen: after any problem it only checks again.
   * @param {MouseEvent} event
   */
  async function proceed(event) {
    // The second click of a double click was aimed at whatever was here before.
    if (waiting || !preview || event.detail > 1) return;
    if (problem) {
      setChecking(true);
      setChecks(checks + 1);
      return;
    }
    setDeleting(true);
    const shown = { ifIdleSince: preview.previewedAt, shownDescendants: preview.descendants };
    const result = await deleteSession(sessionId, { unsharedAttachments, ...shown });
    if (result.ok) return setDone(result);
    setFailure(result);
    setDeleting(false);
  }

  /** @param {boolean} checked */
  function chooseAttachments(checked) {
    if (deleting) return;
    setChecking(true);
    setUnsharedAttachments(checked);
  }

  function dismiss() {
    if (!deleting) close();
  }

  function proceedLabel() {
    if (deleting) return t('deleting');
    if (refused) return t('checkAgain');
    return t(failure ? 'retry' : 'delete');
  }

  const shownTitle = title || t('untitled');
  if (done) return <DoneDialog result={done} title={shownTitle} t={t} useSessions={useSessions} close={close} />;

  // aria-disabled, because a disabled control drops the focus.
  const footer = (
    <>
      <button
        ref={cancelButton}
        type="button"
        className="sessdel-button"
        aria-disabled={deleting}
        onClick={dismiss}
        data-initial-focus
      >
        {t(failure?.reason === 'partial' ? 'close' : 'cancel')}
      </button>
      {problem?.reason !== 'unknown' && (
        <button
          ref={proceedButton}
          type="button"
          className="sessdel-button"
          data-danger={!problem}
          aria-disabled={waiting}
          onClick={proceed}
        >
          {proceedLabel()}
        </button>
      )}
    </>
  );

  return (
    <Modal
      title={t('title')}
      description={t(stopped ? 'description.stopped' : 'description', { title: shownTitle })}
      closeLabel={t('close')}
      onDismiss={dismiss}
      footer={footer}
    >
      {!problem && <Summary preview={preview} t={t} useSessions={useSessions} />}
      {(!problem || unsharedAttachments) && (
        <label className="sessdel-choice">
          <input
            type="checkbox"
            checked={unsharedAttachments}
            aria-disabled={deleting}
            onChange={(event) => chooseAttachments(event.target.checked)}
          />
          {t('attachments')}
        </label>
      )}
      {problem && <Problem result={problem} t={t} />}
    </Modal>
  );
}

/** @param {OverlayProps} props */
export function DeleteOverlay({ useTarget, ...props }) {
  const target = useTarget((current) => current);
  return target && <DeleteDialog key={target.sessionId} target={target} {...props} />;
}
