import { Command } from 'commander';
import { version } from '@/package.json';
import { addAccountCommands } from './commands/accounts';
import { addAdminCommands } from './commands/admin';
import { addArtifactCommands } from './commands/artifacts';
import { addAuditCommands } from './commands/audits';
import { addBackupCommands } from './commands/backups';
import { addBandCommands } from './commands/bands';
import { addCommunityCommands } from './commands/community';
import { addCompareCommand } from './commands/compare';
import { addDashboardCommands } from './commands/dashboards';
import { addDraftCommands } from './commands/drafts';
import { addFlagCommands } from './commands/flags';
import { addGenerateCommands } from './commands/generate';
import { addGrowthCommands } from './commands/growths';
import { addHackCommands } from './commands/hacks';
import { addHarborCommands } from './commands/harbor';
import { addHubCommands } from './commands/hub';
import { addImageCommands } from './commands/images';
import { addJudgeCommands } from './commands/judges';
import { addLeaderboardCommands } from './commands/leaderboards';
import { addLiveCommands } from './commands/live';
import { addModelCommands } from './commands/models';
import { addRegistryCommands } from './commands/registry';
import { addResultCommands } from './commands/results';
import { addRewardCommands } from './commands/rewards';
import { addRotateKeyCommand } from './commands/rotate-key';
import { addRunCommands } from './commands/runs';
import { addSourceCommands } from './commands/sources';
import { addTeamCommands } from './commands/teams';
import { addTrainingDataCommands } from './commands/training-data';
import { addTrainingJobCommands } from './commands/training-jobs';
import { addVersionCommands } from './commands/versions';
import { addWebhookCommands } from './commands/webhooks';

/** The headings of the help, and what adds the commands under each. */
const SECTIONS: Record<string, ((program: Command) => void)[]> = {
  'Environments:': [
    addRegistryCommands,
    addSourceCommands,
    addGenerateCommands,
    addDraftCommands,
    addImageCommands,
    addHarborCommands,
  ],
  'Runs and results:': [
    addModelCommands,
    addRunCommands,
    addDashboardCommands,
    addArtifactCommands,
    addCompareCommand,
    addLeaderboardCommands,
    addVersionCommands,
    addResultCommands,
  ],
  'Checking the scoring:': [addAuditCommands, addJudgeCommands, addFlagCommands, addHackCommands],
  'Training:': [
    addBandCommands,
    addGrowthCommands,
    addLiveCommands,
    addRewardCommands,
    addTrainingDataCommands,
    addTrainingJobCommands,
  ],
  'Accounts and community:': [addAccountCommands, addTeamCommands, addWebhookCommands, addCommunityCommands],
  'Running a hub:': [addHubCommands, addAdminCommands, addBackupCommands, addRotateKeyCommand],
};

export function createProgram(args = process.argv.slice(2)): Command {
  const program: Command = new Command('envhub')
    .description('Publish, run and pull environments. Reads ENVHUB_URL and ENVHUB_TOKEN.')
    // Commander takes this flag anywhere, so `pull REF --version 2.0.0` would succeed and do nothing.
    .on('option:version', () => {
      if (args.every((word) => word.startsWith('-'))) return;
      program.error("error: --version prints Envhub's own. Name an environment's version as owner/name@version.");
    })
    .version(version, '--version', "print Envhub's version")
    .option('--json', 'print one JSON value, the same shape as the REST reply')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  for (const [heading, adders] of Object.entries(SECTIONS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  return program;
}
