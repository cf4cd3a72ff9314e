import { EVERYTHING, setUp } from './setup/index.mjs';
import { giveUp, run } from './setup/step.mjs';

await setUp(EVERYTHING).catch(giveUp);
await run(process.execPath, ['--import', 'tsx', 'bench/main.ts', ...process.argv.slice(2)]).catch(giveUp);
