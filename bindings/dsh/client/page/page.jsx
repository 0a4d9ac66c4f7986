// The page "Clean up": every conversation, to delete several at once, and the leftovers.
import { Checkbox, IconTrashOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives';
import { useMemo, useState } from 'react';

import { Action, Alert, Details } from '../controls.jsx';
import { isGone } from '../dialog/result.jsx';
import { counted, detailsOf, isOfTheHost, problemOf, totalSize } from '../wording.js';
import { useAnswer } from './answer.js';
import { LeftoversCard } from './leftovers.jsx';
import { SessionList } from './list.jsx';
import { filtered, sorted, withRows } from './rows.js';
import { Columns, Filters } from './toolbar.jsx';

/** @import { Answer, Hook, Outcome, Question, SlotProps, Translate } from '../types.js' */
/** @import { Order } from './rows.js' */

const SETTLE_MS = 500;

/** @param {{size: number}} props */
export function CleanUpIcon({ size }) {
  return <IconTrashOutlineRegular size={size} />;
}

/** @param {{listing: Answer<'listSessions'>, retry(): void, t: Translate}} props */
function ListingProblem({ listing, retry, t }) {
  const { ok, unreadable = [] } = listing;
  if (ok && unreadable.length === 0) return null;
  const failure = t(isOfTheHost(listing) ? `problem.${problemOf(listing)}` : 'page.failed');
  return (
    <div className="sessdel-problem">
      <Alert>{ok ? counted(t, 'page.unreadable', unreadable.length) : failure}</Alert>
      <Details label={t('details')} lines={detailsOf({ ...listing, failed: unreadable })} />
      {!ok && <Action onPress={retry}>{t('checkAgain')}</Action>}
    </div>
  );
}

/** @param {SlotProps & {useQuestion: Hook<Question | null>, ask(question: Question): void}} props */
export function CleanUpPage({ t, remote, ask, useQuestion, useSessions, useSessionStatus }) {
  const [filter, setFilter] = useState({ search: '', show: 'all', before: '' });
  const [order, setOrder] = useState(/** @type {Order} */ ({ by: 'updatedAt', descending: true }));
  const [selected, setSelected] = useState(/** @type {ReadonlySet<string>} */ (new Set()));
  const [outcomes, setOutcomes] = useState(/** @type {Outcome[]} */ ([]));
  const [revision, setRevision] = useState(0);
  const sessions = useSessions((list) => list.byId);
  const statuses = useSessionStatus((all) => all);
  const isAsking = useQuestion((question) => question !== null);

  // DSH's own list changes with every event of a turn. Only a new prompt or conversation is worth reading the disk for.
  const uses = useMemo(
    () =>
      Object.values(sessions)
        .map((each) => `${each?.id} ${each?.updatedAt}`)
        .join(),
    [sessions],
  );
  const listing = useAnswer(() => remote('listSessions', {}), [revision, uses], { isPaused: isAsking, delay: SETTLE_MS });

  const [locale, untitled] = [t('locale'), t('untitled')];
  const rows = useMemo(() => {
    const gone = new Set(outcomes.filter(isGone).map(({ target }) => target.sessionId));
    // A blank one is what DSH shows as a new session.
    const listed = (listing?.sessions ?? []).filter(({ sessionId }) => !gone.has(sessionId) && !sessions[sessionId]?.blank);
    const titled = listed.map((row) => ({ ...row, title: sessions[row.sessionId]?.title || row.title || untitled }));
    return sorted(titled, order, locale);
  }, [listing, outcomes, sessions, order, locale, untitled]);
  const shown = useMemo(() => filtered(rows, filter), [rows, filter]);

  const chosen = rows.filter(({ sessionId }) => selected.has(sessionId));
  const chosenShown = shown.filter(({ sessionId }) => selected.has(sessionId)).length;
  const hidden = chosen.length - chosenShown;
  const reasons = new Map(
    outcomes
      .filter((outcome) => !isGone(outcome))
      .map(({ target: { sessionId }, result }) => {
        return [sessionId, t(`problem.${problemOf(result, Boolean(statuses.get(sessionId)?.pendingInteraction))}`)];
      }),
  );
  const refresh = () => setRevision((count) => count + 1);

  function askToDelete() {
    if (chosen.length === 0) return;
    /** @param {Outcome[]} results */
    function onDone(results) {
      setOutcomes(results);
      refresh();
    }
    ask({ targets: chosen, onDone });
  }

  function emptyText() {
    if (!listing) return t('page.loading');
    return listing.ok && t(rows.length === 0 ? 'page.empty' : 'page.noMatch');
  }

  return (
    <div className="sessdel sessdel-page">
      <div className="sessdel-content">
        <div>
          <h1>{t('page')}</h1>
          <p className="sessdel-lead">{t('page.description')}</p>
        </div>
        <LeftoversCard remote={remote} t={t} revision={revision} isPaused={isAsking} />
        <Filters filter={filter} onChange={setFilter} t={t} />
        {listing && <ListingProblem listing={listing} retry={refresh} t={t} />}
        <div className="sessdel-selection">
          {shown.length > 0 && (
            <Checkbox
              checked={chosenShown === shown.length}
              onChange={(checked) => setSelected(withRows(selected, shown, checked))}
              label={counted(t, 'page.selectAll', shown.length)}
            />
          )}
          <span role="status" className="sessdel-aside">
            {chosen.length > 0 &&
              t(hidden > 0 ? 'page.selected.hidden' : 'page.selected', {
                n: chosen.length,
                size: totalSize(chosen),
                hidden,
              })}
          </span>
          <Action off={chosen.length === 0} onPress={() => setSelected(new Set())}>
            {t('page.deselect')}
          </Action>
          <Action danger off={chosen.length === 0} onPress={askToDelete}>
            {t('row')}
          </Action>
        </div>
        <Columns order={order} onChange={setOrder} t={t} />
        {shown.length > 0 ? (
          <SessionList
            rows={shown}
            selected={selected}
            reasons={reasons}
            t={t}
            onSelect={setSelected}
            onDelete={askToDelete}
          />
        ) : (
          <p role="status" className="sessdel-empty">
            {emptyText()}
          </p>
        )}
      </div>
    </div>
  );
}
