import Link from 'next/link';
import type { ReactNode } from 'react';
import type { ListedTask } from '@/lib/core/api/registry';
import { formatCount } from '@/lib/core/format';
import { jsonText } from '@/lib/core/json';
import { promptText } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { taskHref, type Place } from './links';

export interface TaskColumn {
  header: string;
  numeric?: boolean;
  cell: (task: ListedTask) => ReactNode;
}

interface TaskTableProps {
  place: Place;
  tasks: ListedTask[];
  /** More columns at the end, such as a setup's pass rate. */
  columns?: TaskColumn[];
}

export function TaskTable({ place, tasks, columns = [] }: TaskTableProps): ReactNode {
  const answered = tasks.some(({ answer }) => answer !== null);
  return (
    <Table label="Tasks" className="table-fixed">
      <Thead>
        <Th numeric className="w-18 max-md:hidden">
          #
        </Th>
        <Th className="w-28 md:w-48">Task</Th>
        <Th>Prompt</Th>
        {answered && <Th className="w-1/5 max-md:hidden">Answer</Th>}
        {columns.map(({ header, numeric }) => (
          <Th key={header} numeric={numeric} className="w-28">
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
                prefetch={false}
                className="text-accent line-clamp-2 font-mono text-xs/5 wrap-anywhere hover:underline"
              >
                <bdi>{excerpt(task.id, 200)}</bdi>
              </Link>
            </Td>
            <Td>
              <p dir="auto" className="line-clamp-2 wrap-anywhere">
                {excerpt(promptText(task.prompt), 400)}
              </p>
            </Td>
            {answered && (
              <Td className="max-md:hidden">
                <p dir="auto" className="text-muted line-clamp-2 font-mono text-xs/5 wrap-anywhere">
                  {excerpt(jsonText(task.answer), 200)}
                </p>
              </Td>
            )}
            {columns.map(({ header, numeric, cell }) => (
              <Td key={header} numeric={numeric}>
                {cell(task)}
              </Td>
            ))}
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
