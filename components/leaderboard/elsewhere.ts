import type { BoardSetup } from '@/lib/core/api/leaderboards';

const UPLOADS = 'These results were made elsewhere and uploaded, so they rank only among themselves.';

/** The heading over setups whose models this hub did not call. */
export function elsewhere(setups: Pick<BoardSetup, 'origin'>[]): { title: string; meaning: string } {
  if (setups.every(({ origin }) => origin === 'upload')) return { title: 'Uploaded results', meaning: UPLOADS };
  return {
    title: setups.every(({ origin }) => origin === 'outside') ? 'Outside agents' : 'Outside agents and uploads',
    meaning: 'This hub did not call these models, so they rank only among themselves.',
  };
}
