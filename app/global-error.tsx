'use client';

import type { ComponentProps, ReactNode } from 'react';
import ErrorPage from './error';
import './globals.css';

/** Takes the root layout's place when that fails, as it does while the database is away. */
export default function GlobalError(props: ComponentProps<typeof ErrorPage>): ReactNode {
  return (
    <html lang="en">
      <body>
        <main>
          <ErrorPage {...props} />
        </main>
      </body>
    </html>
  );
}
