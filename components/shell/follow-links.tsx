'use client';

import { useRouter } from 'next/navigation';
import { useEffect } from 'react';

/** Hands a plain click on any `Link` to the router. One that asks for a new tab, or that a handler took, is left alone. */
export function FollowLinks(): null {
  const router = useRouter();
  useEffect(() => {
    function follow(event: MouseEvent): void {
      const { target, defaultPrevented, button, ctrlKey, metaKey, shiftKey, altKey } = event;
      if (defaultPrevented || button !== 0 || ctrlKey || metaKey || shiftKey || altKey) return;
      const link = target instanceof Element ? target.closest('a') : null;
      if (!link?.matches('[data-link]:not([target], [download])')) return;
      const url = new URL(link.getAttribute('href') ?? '', location.href);
      if (url.origin !== location.origin) return;
      event.preventDefault();
      router.push(url.href, { scroll: link.dataset.link !== 'stay' });
    }
    // On the window, so that React's handlers have had their turn.
    window.addEventListener('click', follow);
    return () => window.removeEventListener('click', follow);
  }, [router]);
  return null;
}
