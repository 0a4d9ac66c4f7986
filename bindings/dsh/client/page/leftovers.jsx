// What belongs to no conversation any more, and the dialog that clears it.
import { useState } from 'react';

import { Action, Alert, Details } from '../controls.jsx';
import { Item, Section } from '../dialog/lists.jsx';
import { Modal } from '../dialog/modal.jsx';
import { useIsSlow } from '../dialog/slow.js';
import { groupBy } from '../group.js';
import { counted, detailsOf, formatSize, isOfTheHost, placeOf, problemOf, totalSize } from '../wording.js';
import { useAnswer } from './answer.js';

/** @import { Answer, Remote, Translate } from '../types.js' */

/** @typedef {Answer<'clearLeftovers'>} Leftovers */

/** @param {Leftovers} leftovers */
function hasAny({ removed = [], edited = [] }) {
  return removed.length + edited.length > 0;
}

/**
 * @param {Leftovers} problem
 * @param {Translate} t
 */
function explain(problem, t) {
  if (isOfTheHost(problem)) return t(`problem.${problemOf(problem)}`);
  return t(problem.reason === 'partial' ? 'leftovers.partial' : 'leftovers.failed');
}

/**
 * @param {Leftovers} leftovers
 * @param {Translate} t
 */
function whatIsKept({ kept = [] }, t) {
  const recent = new Set(kept.flatMap(({ attachment }) => attachment ?? [])).size;
  const others = kept.filter(({ attachment }) => !attachment).length;
  return [
    ...(recent > 0 ? [counted(t, 'leftovers.recent', recent)] : []),
    ...(others > 0 ? [counted(t, 'leftovers.kept', others)] : []),
  ];
}

/** @param {{leftovers: Leftovers, isDone: boolean, t: Translate}} props */
function LeftoversBody({ leftovers, isDone, t }) {
  const { ok, bytes = 0, removed = [], edited = [], kept = [] } = leftovers;
  if (!ok) {
    return (
      <>
        <Alert>{explain(leftovers, t)}</Alert>
        <Details label={t('details')} lines={detailsOf(leftovers)} />
      </>
    );
  }
  const changed = [...removed, ...edited.map((place) => ({ ...place, bytes: 0 }))];
  const kinds = groupBy(changed, ({ what }) => (what === 'attachment' ? 'attachments' : 'remains'));
  const notes = [t('leftovers.sessions'), ...whatIsKept(leftovers, t)];
  return (
    <>
      {isDone ? (
        <p>{t('leftovers.done.description', { size: formatSize(bytes) })}</p>
      ) : (
        <Section heading={t('goes')}>
          {[...kinds].map(([kind, places]) => (
            <Item key={kind} text={t(`leftovers.${kind}`)} aside={totalSize(places)} />
          ))}
        </Section>
      )}
      {notes.map((note) => (
        <p key={note} className="sessdel-note">
          {note}
        </p>
      ))}
      <Details label={t('details')} lines={(isDone ? kept : changed).map((place) => placeOf(place, t))} />
    </>
  );
}

/** @param {{remote: Remote, t: Translate, close(): void, retry(): void}} props */
function ClearDialog({ remote, t, close, retry }) {
  const preview = useAnswer(() => remote('clearLeftovers', { dryRun: true }), []);
  const [isClearing, setClearing] = useState(false);
  const [result, setResult] = useState(/** @type {Leftovers | undefined} */ (undefined));
  const isWaiting = !preview || isClearing;
  const isSlow = useIsSlow(isWaiting ? isClearing : undefined);
  const mayClose = !isClearing || isSlow;
  const shown = result ?? preview;
  const asks = !result && (!preview || (preview.ok && hasAny(preview)));

  async function clear() {
    setClearing(true);
    setResult(await remote('clearLeftovers', {}));
    setClearing(false);
  }

  const footer = (
    <>
      <Action isSafe off={!mayClose} onPress={close}>
        {t(asks && !isClearing ? 'cancel' : 'close')}
      </Action>
      {shown?.ok === false && <Action onPress={retry}>{t('checkAgain')}</Action>}
      {asks && (
        <Action danger off={isWaiting} onPress={clear}>
          {t('leftovers.clear')}
        </Action>
      )}
    </>
  );
  const title = asks ? 'leftovers.title' : result?.ok ? 'leftovers.done' : shown?.ok ? 'leftovers.none' : 'leftovers';
  const status = (
    <>
      {isWaiting && <p>{t(isClearing ? 'title.deleting' : 'checking')}</p>}
      {isSlow && <p>{t('slow')}</p>}
    </>
  );
  const dismiss = () => mayClose && close();
  return (
    <Modal title={t(title)} step={asks} t={t} onDismiss={dismiss} isBusy={isWaiting} status={status} footer={footer}>
      {shown && <LeftoversBody leftovers={shown} isDone={Boolean(result)} t={t} />}
    </Modal>
  );
}

/** @param {{remote: Remote, t: Translate, revision: number, isPaused: boolean}} props it looks again after a pause */
export function LeftoversCard({ remote, t, revision, isPaused }) {
  const [isOpen, setOpen] = useState(false);
  const [tries, setTries] = useState(0);
  const leftovers = useAnswer(() => remote('clearLeftovers', { dryRun: true }), [revision], {
    isPaused: isPaused || isOpen,
  });

  function summary() {
    if (!leftovers) return t('checking');
    if (!leftovers.ok) return explain(leftovers, t);
    return hasAny(leftovers) ? t('leftovers.some', { size: formatSize(leftovers.bytes ?? 0) }) : t('leftovers.none');
  }

  return (
    <section className="sessdel-leftovers" aria-label={t('leftovers')}>
      <div role="status">
        <h2>{t('leftovers')}</h2> <span>{summary()}</span>
        {leftovers?.ok &&
          whatIsKept(leftovers, t).map((note) => (
            <p key={note} className="sessdel-note">
              {note}
            </p>
          ))}
      </div>
      {/* After a problem it stays on, since the dialog looks again and has the details. */}
      <Action off={!leftovers || (leftovers.ok && !hasAny(leftovers))} onPress={() => setOpen(true)}>
        {t('leftovers.open')}
      </Action>
      {isOpen && (
        <ClearDialog key={tries} remote={remote} t={t} close={() => setOpen(false)} retry={() => setTries(tries + 1)} />
      )}
    </section>
  );
}
