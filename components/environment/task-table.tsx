// A client component, so that the page carries its rows' data, and not all of their markup a second time.
'use client';

import type { ReactNode } from 'react';
import { formatCount } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { TaskBadges } from '../audits/task-marks';
import { difficultyColumns } from '../bands/columns';
import { cn } from '../ui/cn';
import { Link } from '../ui/link';
import { useUnpacked, type Packed } from '../ui/packed';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { taskHref, type Place } from './links';
import type { TaskLine } from './task-line';

interface TaskTableProps {
  place: Place;
  lines: Packed<TaskLine[]>;
  /** Adds the columns of difficulty. `label` heads that of the author's own label. */
  measured?: { label: string | undefined };
}

export function TaskTable({ place, lines, measured }: TaskTableProps): ReactNode {
  const tasks = useUnpacked(lines);
  const columns = measured ? difficultyColumns(measured.label) : [];
  const answered = tasks.some(({ answer }) => answer !== null);
  const prompted = tasks.some((task) => task.prompt !== null);
  // On a narrow screen the added figures take the place of the prompt and the answer.
  const [prompt, answer] = columns.length > 0 ? ['max-sm:hidden', 'max-xl:hidden'] : ['', 'max-md:hidden'];
  return (
    <Table label="Tasks" className="table-fixed">
      <Thead>
        <Th numeric className="w-18 max-md:hidden">
          #
        </Th>
        <Th className={cn(prompted && ['md:w-48', columns.length > 0 ? 'sm:w-28' : 'w-28'])}>Task</Th>
        {prompted && <Th className={prompt}>Prompt</Th>}
        {answered && <Th className={cn(columns.length > 0 ? 'w-1/8' : 'w-1/5', answer)}>Answer</Th>}
        {columns.map(({ header, numeric, className }) => (
          <Th key={header} numeric={numeric} className={className}>
            {header}
          </Th>
        ))}
      </Thead>
      <Tbody>
        {tasks.map((task) => (
          <Tr key={task.position} className="align-top">
            <Td numeric className="text-muted text-xs/5 max-md:hidden">
              {formatCount(task.position + 1)}
            </Td>
            <Td>
              <Link
                href={taskHref(place, task)}
                className="text-accent line-clamp-2 font-mono text-xs/5 wrap-anywhere hover:underline"
              >
                <bdi>{excerpt(task.id, 200)}</bdi>
              </Link>
              <TaskBadges task={task} />
            </Td>
            {prompted && (
              <Td className={prompt}>
                <p dir="auto" className="line-clamp-2 wrap-anywhere">
                  {task.prompt}
                </p>
              </Td>
            )}
            {answered && (
              <Td className={answer}>
                <p dir="auto" className="text-muted line-clamp-2 font-mono text-xs/5 wrap-anywhere">
                  {task.answer}
                </p>
              </Td>
            )}
            {columns.map(({ header, numeric, className, cell }) => (
              <Td key={header} numeric={numeric} className={className}>
                {cell(task)}
              </Td>
            ))}
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
