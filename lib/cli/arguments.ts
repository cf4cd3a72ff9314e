// The arguments and options that many commands have, each worded once.
export const REF = ['<ref>', 'owner/name[@version]'] as const;
export const ENVIRONMENT = ['<ref>', 'owner/name'] as const;
export const RUN = ['<run>', "the run's id"] as const;
export const ROLLOUT = ['<rollout>', "the rollout's id"] as const;
export const TEAM = ['<team>', "the team's name"] as const;
export const USER = ['<user>', "the user's name"] as const;

export const SPLIT = ['--split <name>', 'default: test, or else the first visible split'] as const;
export const OUTPUT = ['-o, --output <file>', 'default: standard output'] as const;
export const WAIT = ['--wait', 'wait until it ends; exits with 1 if it pauses or is cancelled'] as const;
