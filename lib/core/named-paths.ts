// Which of an environment's files the harness, the scorers and the reference read. The dataset and the image are apart.
import type { Manifest, PartSpec } from './manifest';
import { isStandalone, traitsOf } from './parts/standalone';
import { isToolPart, toolPartPaths } from './parts/tools';
import { workspacePaths } from './parts/workspace';
import { testsPaths } from './scorers/tests';
import type { ScorerSpec } from './scoring';
import { isTemplate, taskPath, type NamedPath, type OpenTask } from './templates';

export type PathRole = 'harness' | 'scoring' | 'solution';

export interface RoledPath extends NamedPath {
  role: PathRole;
}

function partPaths(spec: PartSpec): NamedPath[] {
  if (isStandalone(spec)) return traitsOf(spec).paths?.(spec) ?? [];
  return isToolPart(spec) ? toolPartPaths(spec) : workspacePaths(spec);
}

function scorerPaths(spec: ScorerSpec): NamedPath[] {
  if (spec.type === 'tests') return testsPaths(spec);

  if (spec.type === 'judge') return spec.labels ? [{ path: spec.labels, field: ['labels'] }] : [];
  return 'file' in spec && spec.file ? [{ path: spec.file, field: ['file'] }] : [];
}

function placed(role: PathRole, at: NamedPath['field'], paths: NamedPath[]): RoledPath[] {
  return paths.map((named) => ({ ...named, role, field: [...at, ...named.field] }));
}

/** Files and folders, templates included. A scoring script may also read any file beside it. */
export function namedPaths({ harness, scoring }: Manifest): RoledPath[] {
  const { file, files } = scoring.solution ?? {};
  return [
    ...harness.tools.flatMap((spec, index) => placed('harness', ['harness', 'tools', index], partPaths(spec))),
    ...scoring.rubric.flatMap((spec, index) => placed('scoring', ['scoring', 'rubric', index], scorerPaths(spec))),
    ...placed('solution', ['scoring', 'solution'], file ? [{ path: file, field: ['file'], optional: true }] : []),
    ...placed('solution', ['scoring', 'solution'], files ? [{ path: files, field: ['files'], optional: true }] : []),
  ];
}

/** Those that are the same for every task. */
export function sharedPaths(named: readonly RoledPath[]): RoledPath[] {
  return named.filter(({ path }) => !isTemplate(path));
}

/** The templates, filled in for one task. */
export function pathsOfTask(named: readonly RoledPath[], task: OpenTask): RoledPath[] {
  return named.flatMap((each) => {
    const path = isTemplate(each.path) ? taskPath(each.path, task) : null;
    return path === null ? [] : { ...each, path };
  });
}
