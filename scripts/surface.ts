// `npm run surface` records what this release promises to programs, for later releases to be held to.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { version } from '@/package.json';
import { RECORD_FILE, recordOf } from '@/tests/support/surface/record';
import { surface } from '@/tests/support/surface/today';

const folder = join('tests/fixtures/releases', version);
const record = recordOf(surface());
await mkdir(join(import.meta.dirname, '..', folder), { recursive: true });
await writeFile(join(import.meta.dirname, '..', folder, RECORD_FILE), record);
console.log(`Wrote ${join(folder, RECORD_FILE)}: ${record.split('\n').length} lines.`);
