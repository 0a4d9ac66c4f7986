import { Alert, Details } from '../controls.jsx';
import { whatStays } from '../stays.js';
import { detailsOf, outcomeOf } from '../wording.js';
import { Item, Refused, Section, Stays } from './lists.jsx';

/** @import { Outcome, Preview, Translate } from '../types.js' */
/** @import { Words } from './lists.jsx' */

/**
 * One that was deleted elsewhere meanwhile is as gone as the user wanted it.
 * @param {Outcome} outcome
 */
export function isGone({ result }) {
  return result.ok || result.reason === 'unknown';
}

/**
 * @param {Outcome[]} outcomes
 * @param {Translate} t
 */
export function resultTitle(outcomes, t) {
  const [first, second] = outcomes;
  if (first && !second) return t(`done.${outcomeOf(first.result, true)}`);
  return t('done.many', { done: outcomes.filter(isGone).length, n: outcomes.length });
}

/**
 * Whether each is erased and checked, and what is left of them.
 * @param {{outcomes: Outcome[], previews: Preview[], words: Words}} props
 */
export function ResultBody({ outcomes, previews, words }) {
  const { t, titleOf } = words;
  const [first, second] = outcomes;
  const refused = outcomes.filter((outcome) => !isGone(outcome));
  const results = outcomes.map(({ result }) => result).filter(({ ok }) => ok);
  const hasRest = results.some(({ kept, warnings }) => kept.length + warnings.length > 0);
  const left = hasRest ? whatStays(results, previews, { t, titleOf, isDone: true }) : [];

  return (
    <>
      {first && !second ? (
        <p>{t(`done.${outcomeOf(first.result, true)}.description`, { title: titleOf(first.target.sessionId) })}</p>
      ) : (
        <>
          <Refused heading={t('done.refused')} outcomes={refused} words={words} />
          <Section heading={t('done.deleted')} scrolls>
            {outcomes.filter(isGone).map(({ target: { sessionId }, result }) => {
              const outcome = t(result.ok ? `done.${outcomeOf(result, true)}` : 'title.unknown');
              return <Item key={sessionId} text={titleOf(sessionId)} aside={outcome} />;
            })}
          </Section>
        </>
      )}
      <Stays left={left} t={t} />
      <Details
        label={t('details')}
        lines={[...refused.flatMap(({ result }) => detailsOf(result)), ...left.flatMap(({ details }) => details)]}
      />
    </>
  );
}

/**
 * One message, in the place of everything else.
 * @param {{outcome: Outcome, isNamed: boolean, words: Words}} props
 */
export function ProblemBody({ outcome, isNamed, words: { t, titleOf, explain } }) {
  return (
    <>
      {isNamed && <bdi className="sessdel-subject">{titleOf(outcome.target.sessionId)}</bdi>}
      <Alert>{explain(outcome)}</Alert>
      <Details label={t('details')} lines={detailsOf(outcome.result)} />
    </>
  );
}
