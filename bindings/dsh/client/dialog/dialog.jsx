import { useEffect, useMemo } from 'react';

import { Action } from '../controls.jsx';
import { counted, isOfTheHost, problemOf } from '../wording.js';
import { useDeletion } from './deletion.js';
import { returnFocus } from './focus.js';
import { Modal } from './modal.jsx';
import { PreviewBody } from './preview.jsx';
import { ProblemBody, ResultBody, resultTitle } from './result.jsx';
import { SavedCopy, useSaving } from './saving.jsx';
import { useIsSlow } from './slow.js';

/** @import { Hook, Outcome, Question, SlotProps } from '../types.js' */
/** @import { Words } from './lists.jsx' */

/** @type {Record<string, string>} */
const PROBLEM_TITLES = {
  unknown: 'title.unknown',
  partial: 'title.partial',
  offline: 'title.offline',
  cut: 'title.offline',
};

/**
 * The problem of the only conversation, or one that all have because of the host.
 * @param {Outcome[]} outcomes
 */
function soleProblem(outcomes) {
  const isSole = outcomes.every(({ result }) => !result.ok && (outcomes.length === 1 || isOfTheHost(result)));
  return isSole ? outcomes[0] : undefined;
}

/**
 * @param {SlotProps} props
 * @param {Question} question
 * @returns {Words}
 */
function useWords({ t, useSessions, useSessionStatus }, { targets }) {
  const sessions = useSessions((list) => list.byId);
  const statuses = useSessionStatus((all) => all);
  const titles = useMemo(() => new Map(targets.map(({ sessionId, title }) => [sessionId, title])), [targets]);
  return {
    t,
    titleOf: (id) => titles.get(id) || sessions[id]?.title || t('untitled'),
    explain: ({ target, result }) =>
      t(`problem.${problemOf(result, Boolean(statuses.get(target.sessionId)?.pendingInteraction))}`),
  };
}

/** @param {SlotProps & {question: Question, close(): void}} props */
function DeleteDialog({ question, close, ...props }) {
  const { t, remote } = props;
  const words = useWords(props, question);
  const deletion = useDeletion(remote, question);
  const { stage, previews, outcomes, progress } = deletion;
  const saving = useSaving(remote, previews);
  const isSaving = saving.progress !== undefined;
  const isWaiting = isSaving || (stage !== 'shown' && stage !== 'done');
  const isSlow = useIsSlow(isWaiting ? `${stage} ${progress} ${saving.progress}` : undefined);
  useEffect(() => () => returnFocus(question.row), [question]);

  const isMany = question.targets.length > 1;
  const going = previews.filter(({ result }) => result.ok).map(({ target }) => target);
  const problem = soleProblem(outcomes.length > 0 ? outcomes : previews);
  const kind = problem && problemOf(problem.result);
  const isDeleting = stage === 'deleting';
  const isOver = (stage === 'done' && !problem) || kind === 'unknown';
  // Closing in mid-deletion would hide the result.
  const mayClose = !isDeleting || isSlow;

  function title() {
    if (kind) return t(PROBLEM_TITLES[kind] ?? 'title.refused');
    if (isDeleting) return t('title.deleting');
    if (stage === 'done') return resultTitle(outcomes, t);
    if (previews.length > 0 && going.length === 0) return t('title.refused');
    return counted(t, 'title', going.length || question.targets.length);
  }

  function body() {
    if (problem) return <ProblemBody outcome={problem} isNamed={!isMany} words={words} />;
    if (stage === 'done') return <ResultBody outcomes={outcomes} previews={previews} words={words} />;
    if (!isDeleting) return <PreviewBody deletion={deletion} words={words} />;
    return <progress aria-label={t('title.deleting')} max={going.length} value={progress || undefined} />;
  }

  function status() {
    if (isDeleting) return isMany && t('progress', { done: progress, n: going.length });
    if (isSaving) return t('save.progress', { done: saving.progress ?? 0, n: going.length });
    return isWaiting && t(stage);
  }

  const needsCheck = Boolean(problem) || (stage === 'shown' && going.length === 0);
  const isTouched = isOver || isDeleting || kind === 'partial' || kind === 'cut';
  const footer = (
    <>
      <span className="sessdel-start">
        {problem?.result.cause === 'working' && (
          <Action off={isWaiting} onPress={() => deletion.stop(problem.target.sessionId)}>
            {t('stop')}
          </Action>
        )}
        {!isOver && !isDeleting && !needsCheck && (
          <Action off={isWaiting} onPress={() => saving.save(going)}>
            {t('save')}
          </Action>
        )}
        {isDeleting && isMany && <Action onPress={deletion.skipRest}>{t('skipRest')}</Action>}
      </span>
      <Action isSafe off={!mayClose} onPress={close}>
        {t(isTouched ? 'close' : 'cancel')}
      </Action>
      {!isOver && !isDeleting && (
        <Action danger={!needsCheck} off={isWaiting} onPress={needsCheck ? deletion.checkAgain : deletion.confirm}>
          {t(needsCheck ? 'checkAgain' : 'delete')}
        </Action>
      )}
    </>
  );

  const news = (
    <>
      {status() && <p>{status()}</p>}
      {isSlow && <p>{t('slow')}</p>}
      {stage === 'shown' && saving.copy && <SavedCopy copy={saving.copy} words={words} />}
    </>
  );

  const dismiss = () => mayClose && close();
  return (
    <Modal
      title={title()}
      step={deletion.checks}
      t={t}
      onDismiss={dismiss}
      isBusy={isWaiting}
      status={news}
      footer={footer}
    >
      {body()}
    </Modal>
  );
}

/** @param {SlotProps & {useQuestion: Hook<Question | null>, close(): void}} props */
export function DeleteOverlay({ useQuestion, ...props }) {
  const question = useQuestion((current) => current);
  return question && <DeleteDialog key={question.targets[0]?.sessionId} question={question} {...props} />;
}
