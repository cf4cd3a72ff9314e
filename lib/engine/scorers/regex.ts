import { builtIn, type BuiltIn } from './built-in';
import { compilePattern } from './patterns';
import { quoted, targetTexts } from './targets';
import { standsInList } from './words';

export const regexScorer: BuiltIn<'regex'> = builtIn((spec, task) => {
  const sources = spec.pattern ? [spec.pattern] : targetTexts(spec.target, task);
  const patterns = sources.map((source) => compilePattern(source, spec.ignoreCase));
  // One pattern for all tasks checks a format, which guessing does not help with.
  const checksAnswer = !spec.pattern;
  return {
    target: sources.join(' | '),
    skipsEcho: checksAnswer,
    compare(text) {
      let explanation = `${spec.whole ? 'The text as a whole does not match' : 'Nothing matches'} the pattern.`;
      for (const pattern of patterns) {
        const matcher = pattern.matcher(text);
        if (!(spec.whole ? matcher.matches() : matcher.find())) continue;
        const [start, end] = [matcher.start(), matcher.end()];
        if (checksAnswer && !spec.allowLists && standsInList(text, start, end)) {
          explanation = 'The match is only one item in a list of answers.';
          continue;
        }
        const match = text.slice(start, end);
        return { value: 1, extracted: match, explanation: `${quoted(match)} matches the pattern.` };
      }
      return { value: 0, extracted: text, explanation };
    },
  };
});
