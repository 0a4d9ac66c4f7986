// The lists that a preview and a result share.
import { useId } from 'react';

import { Action } from '../controls.jsx';

/** @import { ReactNode } from 'react' */
/** @import { Left, Outcome, Translate } from '../types.js' */

/**
 * How the dialog names things.
 * @typedef {object} Words
 * @property {Translate} t
 * @property {(sessionId: string) => string} titleOf
 * @property {(outcome: Outcome) => string} explain
 */

/** A list longer than this scrolls by itself, and so needs a stop for the keyboard. */
const MOST_UNSCROLLED = 4;

/** @param {{heading: string, aside?: string, tone?: string, scrolls?: boolean, children: ReactNode[]}} props */
export function Section({ heading, aside, tone, scrolls = false, children }) {
  const id = useId();
  const isLong = scrolls && children.length > MOST_UNSCROLLED;
  if (children.length === 0) return null;
  return (
    <div className="sessdel-section" data-tone={tone}>
      <div className="sessdel-line">
        <h3 id={id}>{heading}</h3>
        {aside && <span className="sessdel-aside">{aside}</span>}
      </div>
      <ul aria-labelledby={id} data-scrolls={isLong} tabIndex={isLong ? 0 : undefined}>
        {children}
      </ul>
    </div>
  );
}

/** @param {{text: string, aside?: ReactNode, notes?: string[]}} props */
export function Item({ text, aside, notes = [] }) {
  return (
    <li>
      <div className="sessdel-line">
        <bdi>{text}</bdi>
        {aside && <span className="sessdel-aside">{aside}</span>}
      </div>
      {notes.map((note) => (
        <p key={note} className="sessdel-note">
          {note}
        </p>
      ))}
    </li>
  );
}

/** @param {{left: Left[], t: Translate}} props */
export function Stays({ left, t }) {
  return (
    <Section heading={t('stays')}>
      {left.map(({ text, advice }, at) => (
        <Item key={at} text={text} notes={[advice]} />
      ))}
    </Section>
  );
}

/** @param {{heading: string, outcomes: Outcome[], words: Words, stop?: (sessionId: string) => void}} props */
export function Refused({ heading, outcomes, words: { t, titleOf, explain }, stop }) {
  return (
    <Section heading={heading} tone="danger" scrolls>
      {outcomes.map((outcome) => {
        const { sessionId } = outcome.target;
        const button = stop && outcome.result.cause === 'working' && (
          <Action small onPress={() => stop(sessionId)}>
            {t('stop')}
          </Action>
        );
        return <Item key={sessionId} text={titleOf(sessionId)} aside={button} notes={[explain(outcome)]} />;
      })}
    </Section>
  );
}
