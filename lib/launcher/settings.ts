import { parseConfig, type Config } from '@/lib/infra/config';
import { dataFolder, projectRoot, type Variables } from './folders';

/** Stand-ins for what the launcher has yet to make, so that the user's own settings can be checked before any work. */
export function withStandIns(variables: Variables): Variables {
  return {
    ...variables,
    DATABASE_URL: variables.DATABASE_URL || 'postgresql://',
    ENVHUB_SECRET: variables.ENVHUB_SECRET || '-'.repeat(32),
    ENVHUB_DATA_DIR: dataFolder(variables),
    ENVHUB_ROOT: projectRoot(),
  };
}

export function checkSettings(variables: Variables): Config {
  return parseConfig(withStandIns(variables));
}
