import type { ReactNode } from 'react';

/** A task × trial grid. app/icon.svg is the same drawing. */
export function Logo(): ReactNode {
  return (
    <svg viewBox="0 0 24 24" aria-hidden className="fill-on-accent size-6 shrink-0">
      <rect width="24" height="24" rx="6" className="fill-accent-solid" />
      <rect x="5" y="5" width="6" height="6" rx="1.5" />
      <rect x="13" y="5" width="6" height="6" rx="1.5" opacity=".5" />
      <rect x="5" y="13" width="6" height="6" rx="1.5" />
      <circle cx="16" cy="16" r="3" />
    </svg>
  );
}
