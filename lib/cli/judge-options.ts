// The flags that say where a rubric's judges are called.
import type { Command } from 'commander';
import type { RunRequest } from '@/lib/core/api/runs';
import { modelOf, withModel, type InRole, type ModelOptions } from './model-choice';
import { collect } from './options';

export interface JudgeOptions extends InRole<'judge', ModelOptions> {
  panelModel?: string[];
}

export function withJudgeChoice(command: Command): Command {
  command.optionsGroup('The judge, where the rubric has one:');
  return withModel(command, 'the judge', { role: 'judge' }).option(
    '--panel-model <name>',
    "each further judge: its name at --judge-base-url, or a saved model's label",
    collect,
  );
}

export function judgesOf(options: JudgeOptions): Pick<RunRequest, 'judge' | 'panel'> {
  const judge = modelOf(options, 'judge');
  const endpoint = judge?.baseUrl && { baseUrl: judge.baseUrl, provider: judge.provider, apiKey: judge.apiKey };
  return { judge, panel: options.panelModel?.map((model) => ({ model, ...endpoint })) };
}
