import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { describe, expect, test, vi } from 'vitest';
import { readmeHref } from '@/components/environment/links';
import { sharedDeadline, withinDeadline, withoutDeadline } from '@/components/ui/deadline';
import { Markdown } from '@/components/ui/markdown';

function readme(markdown: string, deadline = withoutDeadline): string {
  const resolveLink = (link: string) => readmeHref({ owner: 'ada', name: 'sums', version: '1.0.0' }, link);
  return renderToStaticMarkup(createElement(Markdown, { resolveLink, deadline, children: markdown }));
}

const hrefs = (html: string) => [...html.matchAll(/href="([^"]*)"/g)].map(([, href]) => href);

describe("a publisher's README", () => {
  test('shows its HTML as text, so that a tag such as <answer> is not lost', () => {
    const html = readme('Reply in <answer> tags.\n\n<script>alert(1)</script>\n\n<img src=x onerror=alert(1)>');
    expect(html).toContain('Reply in &lt;answer&gt; tags.');
    expect(html).not.toMatch(/<(script|img)/);
  });

  test.each(['javascript:alert(1)', 'JaVaScRiPt:alert(1)', 'data:text/html,x', 'vbscript:x', 'file:///etc/passwd'])(
    'keeps the words of a link to %s, and drops the link',
    (url) => {
      const html = readme(`[words](${url})`);
      expect(html).toContain('words');
      expect(hrefs(html)).toEqual([]);
    },
  );

  test('offers an image as a link, and loads nothing', () => {
    const html = readme('![a chart](https://example.com/chart.png)');
    expect(html).not.toMatch(/<(img|link)/);
    expect(html).toContain('[Image: a chart]');
    expect(hrefs(html)).toEqual(['https://example.com/chart.png']);
  });

  test('keeps the target of a link around an image, as badges are written', () => {
    const html = readme('[![build](https://example.com/badge.svg)](https://example.com/ci)');
    expect(hrefs(html)).toEqual(['https://example.com/ci']);
  });

  test('links to the files of its own version, and no further up', () => {
    expect(hrefs(readme('[a](grade.py#L3) [b](./data/) [c](../../../settings) [d](<my notes.md>)'))).toEqual([
      '/ada/sums/files/grade.py?version=1.0.0#L3',
      '/ada/sums/files/data?version=1.0.0',
      '/ada/sums/files/settings?version=1.0.0',
      '/ada/sums/files/my%20notes.md?version=1.0.0',
    ]);
  });

  test("links to its own headings, which cannot take the page's ids", () => {
    const html = readme('# Content\n\n[up](#content)');
    expect(html).toContain('<h2 id="user-content-content"');
    expect(hrefs(html)).toEqual(['#user-content-content']);
  });

  test('highlights a known language, and leaves an unknown one plain', () => {
    expect(readme('```python\ndef f(): pass\n```')).toContain('<span class="hljs-keyword">def</span>');
    expect(readme('```nonesuch\ndef f(): pass\n```')).toContain('<code>def f(): pass</code>');
  });

  test.each([200, 20_000])('is shown as plain text where it nests %i deep', (depth) => {
    const html = readme(`${'>'.repeat(depth)} deep`, withinDeadline);
    expect(html).toContain('&gt;&gt; deep');
    expect(html).not.toContain('<blockquote');
  });
});

test('work that never ends is interrupted, and not tried again on the same text', () => {
  const endless = vi.fn(() => {
    for (;;);
  });
  expect([withinDeadline('text', endless), withinDeadline('text', endless)]).toEqual([null, null]);
  expect(endless).toHaveBeenCalledOnce();
  expect(withinDeadline('other text', () => 'done')).toBe('done');
});

test('texts that share a deadline are given up on once it is spent', () => {
  const deadline = sharedDeadline(0);
  expect(['first', 'second'].map((text) => deadline(text, () => text))).toEqual(['first', null]);
});
