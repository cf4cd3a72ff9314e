#!/usr/bin/env node
import { setUp } from '../scripts/setup/index.mjs';
import { giveUp } from '../scripts/setup/step.mjs';

await setUp(['cli']).catch(giveUp);
await import(new URL('../dist/cli.mjs', import.meta.url).href);
