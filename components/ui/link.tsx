import type { ComponentProps, ReactNode } from 'react';

interface LinkProps extends ComponentProps<'a'> {
  href: string;
  /** False keeps the page where it is scrolled to. */
  scroll?: boolean;
}

/**
 * A link to a page of the hub, which `FollowLinks` opens without a reload. Next's own Link is there to prefetch, which
 * saves nothing where every page is made on request, and a page has hundreds.
 */
export function Link({ scroll = true, ...props }: LinkProps): ReactNode {
  return <a data-link={scroll ? '' : 'stay'} {...props} />;
}
