// A release's surface as YAML. A shape that recurs is written once, under an anchor.
import { Alias, Document, Pair, parse, YAMLMap } from 'yaml';
import type { Shape } from './shapes';

export const RECORD_FILE = 'surface.yaml';

const HEADING = ` What this release promised to programs, as \`npm run surface\` wrote it. Do not edit it.
 name? is optional, [] is a list's items, {} a record's values, (type: x) one kind of several, and "or" what else it may be.`;
const WORTH_AN_ANCHOR = 60;
const ONE_LINE = 140;

export function recordOf(surface: Shape): string {
  const document = new Document();
  const written = new Map<string, { node: YAMLMap; name: string }>();
  const anchors = new Set<string>();

  function nodeOf(shape: Shape, name: string): unknown {
    if (typeof shape === 'string') return document.createNode(shape);
    const text = JSON.stringify(shape);
    const first = written.get(text);
    if (first) {
      for (let n = 1; !first.node.anchor; n++) {
        const anchor = n > 1 ? `${first.name}${n}` : first.name;
        if (!anchors.has(anchor)) anchors.add((first.node.anchor = anchor));
      }
      return new Alias(first.node.anchor);
    }
    const node = new YAMLMap();
    const own = typeof shape.is === 'string' ? (shape.is.split(' ')[0] ?? name) : name;
    for (const [key, value] of Object.entries(shape)) {
      const field = /^(takes|gives)\b/.test(key) ? '' : key.replace(/\W/g, '');
      node.items.push(new Pair(document.createNode(key), nodeOf(value, field || own)));
    }
    node.flow = text.length < ONE_LINE;
    if (text.length >= WORTH_AN_ANCHOR) written.set(text, { node, name });
    return node;
  }

  Object.assign(document, { contents: nodeOf(surface, 'surface'), commentBefore: HEADING });
  return document.toString({ lineWidth: 0, singleQuote: true });
}

export function readRecord(text: string): Shape {
  return parse(text, { schema: 'failsafe', maxAliasCount: -1 });
}
