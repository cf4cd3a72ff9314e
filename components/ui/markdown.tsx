// Markdown is untrusted: its HTML stays text, its links cannot run code, and its images are links, so reading loads nothing.
import type { Root, Element } from 'hast';
import type { ReactNode } from 'react';
import ReactMarkdown, { defaultUrlTransform, type Components } from 'react-markdown';
import rehypeSlug from 'rehype-slug';
import remarkGfm from 'remark-gfm';
import { cn } from './cn';
import { Code } from './code';
import { withinDeadline } from './deadline';
import { Link } from './link';

/** Keeps a writer's headings from taking the ids of the page around them. */
const ID_PREFIX = 'user-content-';
const ABSOLUTE = /^(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i;

const MAX_DEPTH = 50;

/** Makes each image a link, or mere words inside another link, and refuses a tree too deep for React to walk. */
function tame(parent: Root | Element, depth = 0, linked = false): void {
  if (depth > MAX_DEPTH) throw new RangeError('The Markdown nests too deeply.');
  for (const node of parent.children) {
    if (node.type !== 'element') continue;
    if (node.tagName === 'img') {
      const { src, alt } = node.properties;
      node.tagName = linked ? 'span' : 'a';
      node.properties = linked ? {} : { href: src };
      node.children = [{ type: 'text', value: alt ? `[Image: ${String(alt)}]` : '[Image]' }];
    }
    tame(node, depth + 1, linked || node.tagName === 'a');
  }
}

function SafeLink({ href, id, children }: { href?: string; id?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  // Only a full navigation sets :target, which marks the line of a file that a link names.
  if (href.startsWith('/') && !ABSOLUTE.test(href) && !href.includes('#')) {
    return <Link href={href}>{children}</Link>;
  }
  return (
    <a href={href} id={id} rel="nofollow noreferrer ugc">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: SafeLink,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
  table: ({ children }) => (
    <div tabIndex={0} className="my-5 overflow-x-auto">
      <table>{children}</table>
    </div>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1];
    return (
      <Code language={language} className="my-4 first:mt-0 last:mb-0">
        {text.replace(/\n$/, '')}
      </Code>
    );
  },
};

/** A page has one h1, so the headings of text inside it go down a level. */
const NESTED: Components = { ...COMPONENTS, h1: 'h2', h2: 'h3', h3: 'h4', h4: 'h5', h5: 'h6' };

interface MarkdownProps {
  children: string;
  /** Where a relative link leads. Without it, such links become plain text. */
  resolveLink?: (relative: string) => string;
  /** For text that is the whole page, such as the docs: headings keep their levels and plain ids. */
  standalone?: boolean;
  /** From `sharedDeadline`, where a page has many texts. */
  deadline?: typeof withinDeadline;
  className?: string;
}

export function Markdown({
  children,
  resolveLink,
  standalone,
  deadline = withinDeadline,
  className,
}: MarkdownProps): ReactNode {
  const prefix = standalone ? '' : ID_PREFIX;
  function transformUrl(url: string): string {
    if (url.startsWith('#')) return url.startsWith(`#${ID_PREFIX}`) ? url : `#${prefix}${url.slice(1)}`;
    if (ABSOLUTE.test(url)) return defaultUrlTransform(url);
    return resolveLink?.(url) ?? '';
  }
  const rendered = deadline(children, () =>
    ReactMarkdown({
      children,
      remarkPlugins: [remarkGfm],
      rehypePlugins: [() => (tree: Root) => tame(tree), [rehypeSlug, { prefix }]],
      components: standalone ? COMPONENTS : NESTED,
      urlTransform: transformUrl,
    }),
  );
  return (
    <div className={cn('prose prose-sm max-w-none min-w-0', className)}>
      {rendered ?? <div className="user-text">{children}</div>}
    </div>
  );
}
