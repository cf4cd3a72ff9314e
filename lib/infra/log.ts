import { pino, type Logger } from 'pino';
import { config } from './config';
import { shared } from './shared';

export const log: () => Logger = shared('log', () =>
  pino({
    level: config().ENVHUB_LOG_LEVEL,
    base: null,
    redact: ['apiKey', '*.apiKey', 'password', '*.password', 'token', '*.token'],
    formatters: { level: (level) => ({ level }) },
    timestamp: pino.stdTimeFunctions.isoTime,
  }),
);
