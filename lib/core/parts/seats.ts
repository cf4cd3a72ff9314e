// Several agents at one table. The agent of a run takes one seat, and the cast or a script takes the others.
import { z } from 'zod';
import { isJsonObject, tryExactJson, type Json } from '../json';
import type { OpenTask } from '../templates';

/** A transcript gives these names to other speakers. */
const TAKEN = ['user', 'world', 'environment', 'all'];

const seatSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,31}$/, 'Use lowercase letters, digits and hyphens, such as buyer.')
    .refine((name) => !TAKEN.includes(name), `A seat cannot be named ${TAKEN.join(', ')}.`),
  view: z.string().max(20_000).optional().describe('What only this seat is told. {column} stands for its own value.'),
});

export const seatsSchema = z.strictObject({
  type: z.literal('seats'),
  seats: z.array(seatSchema).min(2).max(8).describe('In the order of their turns.'),
  column: z.string().min(1).default('seats').describe("Holds, by seat, the columns that are that seat's own."),
  talk: z
    .enum(['turns', 'messages'])
    .default('turns')
    .describe('turns: all hear each reply. messages: a seat hears only what is sent to it with send_message.'),
  goal: z.enum(['compete', 'cooperate']).default('compete').describe('Only competing seats win or lose.'),
  rounds: z.int().min(1).max(200).default(10).describe('The most turns that a seat gets.'),
  public: z.array(z.string().min(1)).max(100).default([]).describe('Tools whose results all seats are told.'),
  model: z.string().min(1).max(200).optional().describe('The model in the other seats of a run that ranks.'),
  script: z.string().min(1).optional().describe('A function, hidden from agents, that plays where no model does.'),
});
export type SeatsSpec = z.infer<typeof seatsSchema>;

export function seatsOf(parts: readonly { type: string }[]): SeatsSpec | undefined {
  return parts.find((part): part is SeatsSpec => part.type === 'seats');
}

/** The roles of the cast, for the seats that follow the agent's. */
export function otherRoles({ seats, goal }: SeatsSpec): string[] {
  const role = goal === 'compete' ? 'opponent' : 'partner';
  return seats.slice(1).map((_, index) => (index === 0 ? role : `${role}-${index + 1}`));
}

/** It moves on by one with each seed, so N trials play all N seats. It starts by the task, so that one trial mixes them. */
export function seatOf({ seats }: SeatsSpec, { id }: Pick<OpenTask, 'id'>, seed: number): string {
  const start = id.split('').reduce((sum, character) => sum + character.charCodeAt(0), 0);
  return seats[(start + (Math.abs(seed) % seats.length)) % seats.length]?.name ?? '';
}

/** A table's cell holds JSON as text. Null where it is no object. */
export function columnsIn(value: Json | undefined): Record<string, Json> | null {
  const columns = typeof value === 'string' ? tryExactJson(value) : value;
  return isJsonObject(columns) ? columns : null;
}

/** The task as one seat has it: with that seat's own columns over the shared ones, and its name in `seat`. */
export function seatedTask<Task extends OpenTask>({ column }: SeatsSpec, task: Task, seat: string): Task {
  const all = columnsIn(task.metadata[column]) ?? {};
  const own = Object.hasOwn(all, seat) ? columnsIn(all[seat]) : null;
  return { ...task, metadata: { ...task.metadata, ...own, seat } };
}

/** The task as the agent has it with this seed. */
export function agentsTask<Task extends OpenTask>(parts: readonly { type: string }[], task: Task, seed: number): Task {
  const spec = seatsOf(parts);
  return spec ? seatedTask(spec, task, seatOf(spec, task, seed)) : task;
}

/** The name of the score that holds another seat's reward. */
export const SEAT_SCORE = 'seat: ';

export function describeSeats({ seats, talk, goal, rounds, model }: SeatsSpec): string {
  const names = new Intl.ListFormat('en-GB').format(seats.map(({ name }) => name));
  const how = talk === 'turns' ? 'by turns' : 'through messages';
  return `The seats ${names} ${goal} ${how}, for up to ${rounds} rounds. The agent takes each in turn, with ${model ?? 'a script'} in the rest.`;
}
