// Small parts that the dialogs and the page share.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives';

/** @import { ReactNode } from 'react' */

/**
 * DSH's button. It keeps the focus while it is `off`, which a disabled one would drop.
 * @param {{off?: boolean, danger?: boolean, small?: boolean, isSafe?: boolean, onPress(): void, children: ReactNode}} props
 *   `isSafe` marks the one that a dialog gives the focus to
 */
export function Action({ off = false, danger = false, small = false, isSafe, onPress, children }) {
  return (
    <Button
      variant="outline"
      size={small ? 'sm' : 'md'}
      className="sessdel-button"
      aria-disabled={off}
      data-danger={danger}
      data-safe={isSafe}
      // The second click of a double click was aimed at whatever was here before.
      onClick={({ detail }) => off || detail > 1 || onPress()}
    >
      {children}
    </Button>
  );
}

/** @param {{label: string, lines: string[]}} props */
export function Details({ label, lines }) {
  if (lines.length === 0) return null;
  return (
    <details className="sessdel-details">
      <summary>{label}</summary>
      <pre role="group" aria-label={label} tabIndex={0}>
        {[...new Set(lines)].join('\n')}
      </pre>
    </details>
  );
}

/** @param {{children: ReactNode}} props */
export function Alert({ children }) {
  return (
    <p role="alert" className="sessdel-alert">
      {children}
    </p>
  );
}
