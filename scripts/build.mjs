import { EVERYTHING, setUp } from './setup/index.mjs';
import { giveUp } from './setup/step.mjs';

await setUp(EVERYTHING).catch(giveUp);
