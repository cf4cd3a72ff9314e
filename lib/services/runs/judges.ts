// Where a run calls each of the judges that its rubric names.
import type { ModelChoice, RunRequest } from '@/lib/core/api/runs';
import { judgesOf, type Scoring } from '@/lib/core/scoring';
import type { Setup } from '@/lib/core/setup';
import { refuse } from '../refusals';
import type { ChosenModel, Credentials } from './credentials';

export interface ChosenJudges {
  setup: Pick<Setup, 'judge' | 'panel'>;
  credentials: Pick<Credentials, 'judge' | 'panel'>;
  /** Whether they are the models that the rubric names. */
  standard: boolean;
}

export async function chooseJudges(
  { judge, panel = [] }: Pick<RunRequest, 'judge' | 'panel'>,
  scoring: Scoring,
  choose: (choice: ModelChoice, field: string) => Promise<ChosenModel>,
): Promise<ChosenJudges> {
  const wanted = judgesOf(scoring);
  const names = new Intl.ListFormat('en-GB').format(wanted);
  if (wanted.length === 0) {
    if (judge ?? panel[0]) refuse('judge', 'This environment has no judge in its rubric.', 'Leave the judge out.');
    return { setup: {}, credentials: {}, standard: true };
  }
  if (!judge) {
    refuse(
      'judge',
      `This environment is graded by ${names}.`,
      `Say where to call ${wanted.length > 1 ? 'each' : 'that'} model.`,
    );
  }
  if (panel.length !== wanted.length - 1) {
    const fix =
      wanted.length > 1
        ? `Give ${wanted[0]} as the judge, and the others as the panel, in that order.`
        : 'Leave the panel out.';
    refuse('panel', `This environment is graded by ${names}.`, fix);
  }
  const first = await choose(judge, 'judge.model');
  const others = await Promise.all(panel.map((choice, index) => choose(choice, `panel.${index}.model`)));
  const some = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
  return {
    setup: { judge: first.endpoint, panel: some(others.map(({ endpoint }) => endpoint)) },
    credentials: { judge: first.credential, panel: some(others.map(({ credential }) => credential)) },
    standard: [first, ...others].every(({ endpoint }, index) => endpoint.model === wanted[index]),
  };
}
