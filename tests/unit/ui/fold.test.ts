import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { FoldedText } from '@/components/transcript/fold';

const render = (text: string) => renderToStaticMarkup(createElement(FoldedText, { text }));

test('folding never cuts a character in half', () => {
  const html = render(`a${'🙂'.repeat(2000)}z`);
  expect(html).toContain('more characters');
  expect(html).not.toContain('\uFFFD');
});

test('code keeps its columns, and prose its font', () => {
  expect(render('def f():\n    return 1')).toContain('font-mono');
  expect(render('One and one\nmake two.')).not.toContain('font-mono');
});
