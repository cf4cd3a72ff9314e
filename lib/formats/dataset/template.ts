// dataset.template: a prompt that is built from several columns, such as a question and its choices.
import { formatCount } from '@/lib/core/format';
import { isJsonObject, jsonText, tryExactJson, type Json } from '@/lib/core/json';
import { excerpt } from '@/lib/core/text';
import { LIMITS } from '../limits';
import type { Row } from '../tables/row';
import { listColumns, spelling } from './columns';
import type { PromptFault } from './prompt-fault';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

// Braces around anything but a name, as in a JSON example, are text. Doubled braces are single ones.
const PLACEHOLDER = /\{\{([^{}]*)\}\}|\{([\p{L}\p{N}_][^{}":\n]{0,199})\}/gu;

/** A table's cell holds a list as JSON text. */
function decoded(value: Json): Json {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? (tryExactJson(value) ?? value) : value;
}

/** The choices that a cell lists, in the order in which the choice scorer letters them. */
export function listedChoices(cell: Json): Json[] | null {
  const value = decoded(cell);
  const items = isJsonObject(value) && Array.isArray(value.label) ? value.text : value;
  return Array.isArray(items) && items.length >= 2 && items.length <= LETTERS.length ? items : null;
}

function cellText(cell: Json): string {
  const choices = listedChoices(cell);
  return choices?.map((choice, index) => `${LETTERS.charAt(index)}. ${jsonText(choice)}`).join('\n') ?? jsonText(cell);
}

export function fillTemplate(template: string, row: Row): { prompt: string } | PromptFault {
  let missing: string | undefined;
  let filled = false;
  let characters = 0;
  const prompt = template.replace(PLACEHOLDER, (_, escaped: string | undefined, name: string) => {
    if (escaped !== undefined) return `{${escaped}}`;
    if (characters > LIMITS.rowCharacters) return '';
    const column = spelling(row, name);
    if (column === undefined) missing ??= name;
    const text = column === undefined ? '' : cellText(row.values[column] ?? null);
    characters += text.length;
    filled ||= text.trim() !== '';
    return text;
  });
  if (missing !== undefined) {
    const name = excerpt(missing, 60);
    return {
      message: `dataset.template names {${name}}, which is no column. The row has: ${listColumns(row)}.`,
      fix: `Correct the name, or write {{${name}}} to keep the braces.`,
    };
  }
  if (prompt.length > LIMITS.rowCharacters) {
    const message = `With dataset.template the prompt is longer than ${formatCount(LIMITS.rowCharacters)} characters.`;
    return { message, fix: 'Shorten the row, or name each column once.' };
  }
  if (filled) return { prompt };
  return { message: 'dataset.template takes nothing from this row.', fix: 'Name a column in it, as in {question}.' };
}
