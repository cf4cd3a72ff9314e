// An import in words, the same on the page and in the CLI.
import { FORMAT_NAMES, type ImportReport } from './api/uploads';
import { plural } from './format';

export function describeFile({ format, rows, models, transcripts, errorRule }: ImportReport): string {
  const counts = [plural(rows, 'trial'), plural(models.length, 'model'), plural(transcripts, 'transcript')];
  return `${FORMAT_NAMES[format]}: ${counts.join(', ')}.${errorRule ? ` ${errorRule}` : ''}`;
}

export function describeTarget({ change, dryRun, environment, split, tasks, newTasks, pass }: ImportReport): string {
  const [is, gains] = dryRun ? ['will be', 'will gain'] : ['was', 'gained'];
  const place = `split ${split}, ${plural(tasks, 'task')}`;
  const changes = {
    none: `The results belong to ${environment} (${place}).`,
    created: `${environment} ${is} created as a results-only environment (${place}).`,
    extended: `The environment ${gains} ${plural(newTasks, 'task')}, as ${environment} (${place}).`,
  };
  return `${changes[change]} A reward of ${pass} or more passes.`;
}
