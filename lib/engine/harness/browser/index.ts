// The environment's web application and Chromium, side by side in the tools' sandbox. Either is started again if it dies.
import { z } from 'zod';
import { stringifyJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import type { BrowserSpec } from '@/lib/core/parts/tools';
import type { Sandbox, SandboxProcess } from '@/lib/core/sandbox';
import { fillTemplate } from '@/lib/core/templates';
import { textArtifact } from '../../artifacts';
import type { Shown } from '../../pictures';
import { redacted } from '../../redact';
import type { PartContext, ToolResult } from '../part';
import { deathOf, Guest, nodeGuest, setupError, type Failure, type Reply } from '../tools/guest';
import { serverCommand } from '../tools/mcp';
import { failedCall, offerTools, type Call, type ToolSource } from '../tools/offer';
import { describePage } from './describe';
import { keptPage, observationSchema, PAGE_ARTIFACT, type Observation } from './page';
import { BROWSER_TOOLS, checkedCall } from './tools';

const LOG_LENGTH = 16_384;
/** The hub's own share of a start, which no setting of the author's should cut short. */
const LAUNCH_SECONDS = 120;

const openedSchema = z.object({ status: z.int(), page: observationSchema });
const actedSchema = z.object({ fault: z.string().optional(), page: observationSchema });

interface Application {
  program: SandboxProcess;
  ended: boolean;
}

class Session {
  private readonly origin: string;
  private readonly source: string;
  private launched: Promise<Guest>;
  private application: Application | undefined;
  private page: Observation | undefined;
  private earlierLog = '';

  constructor(
    private readonly spec: BrowserSpec,
    private readonly sandbox: Sandbox,
    private readonly context: PartContext,
  ) {
    this.origin = `http://127.0.0.1:${spec.port}`;
    this.source = `The application "${spec.command.join(' ')}"`;
    this.launched = this.launch();
    this.launched.catch(() => 'Whoever needs the browser hears of it.');
  }

  async open(): Promise<ToolSource> {
    const { spec, context } = this;
    const start = fillTemplate(spec.start, context.task);
    if (!start.startsWith('/'))
      throw new RolloutError('environment', `The browser's start, "${start}", is not a path.`);
    await this.startApplication();
    const { status, page } = await this.load(start);
    if (status >= 500) {
      throw setupError(this.source, {
        type: 'threw',
        message: `${start} answered ${status}.\n${this.log().slice(-1500)}`,
        trace: '',
      });
    }
    const { content, ...shown } = this.shown(page);
    return {
      tools: offerTools(
        BROWSER_TOOLS,
        { ...spec, source: 'The browser', run: (call, seconds) => this.run(call, seconds) },
        context,
      ),
      opening: { messages: [{ content: `The browser shows this page.\n${content}`, from: 'environment', ...shown }] },
      log: () => this.log(),
      end: () => this.end(),
      left: () =>
        this.page ? [textArtifact(PAGE_ARTIFACT, stringifyJson(redacted(keptPage(this.page), context.secrets)))] : [],
    };
  }

  private log(): string {
    return `${this.earlierLog}${this.application?.program.stderr() ?? ''}`.slice(-LOG_LENGTH);
  }

  private async launch(): Promise<Guest> {
    const { viewport, now } = this.spec;
    const guest = await Guest.start(this.sandbox, nodeGuest('browser.mjs'));
    const request = {
      op: 'launch',
      origin: this.origin,
      viewport,
      seed: this.context.seed % 2 ** 31,
      now: Date.parse(now),
    };
    const reply = await guest.ask(request, z.null(), LAUNCH_SECONDS);
    if (reply.type === 'value') return guest;
    const { message } = setupError('Starting Chromium', reply.type === 'threw' ? { ...reply, trace: '' } : reply);
    // Without an image, the Chromium is the machine's. Once the agent has acted, the cause may be what it did.
    throw new RolloutError(this.context.definition.manifest.image || this.page ? 'environment' : 'platform', message);
  }

  private async startApplication(): Promise<void> {
    const { spec, context, source } = this;
    this.earlierLog = this.log();
    const own = [`PORT=${spec.port}`, `ENVHUB_SEED=${context.seed}`, `ENVHUB_NOW=${spec.now}`];
    // Its output goes to the log, since a pipe that nobody reads would hold it up.
    const argv = serverCommand(spec, context.task, source, { variables: own, redirect: '</dev/null >&2' });
    const application = { program: await this.sandbox.spawn(argv), ended: false };
    this.application = application;
    const death = deathOf(application.program).finally(() => (application.ended = true));
    death.catch(() => 'The sandbox was closed.');
    const guest = await this.launched;
    const reply = await Promise.race([guest.ask({ op: 'awaitApplication' }, z.null(), spec.setupSeconds), death]);
    if (reply.type === 'timeout')
      throw setupError(`Waiting for ${source.replace('The', 'the')} on port ${spec.port}`, reply);
    if (reply.type !== 'value') throw setupError(source, reply);
  }

  private async load(path: string): Promise<z.infer<typeof openedSchema>> {
    const { setupSeconds } = this.spec;
    const request = { op: 'open', url: this.origin + path, ms: setupSeconds * 1000, screenshot: this.screenshots };
    return (await this.launched).require(`Opening ${path}`, request, openedSchema, setupSeconds);
  }

  private get screenshots(): boolean {
    return this.spec.screenshots || !this.context.unkept;
  }

  private shown(page: Observation, lead = ''): { content: string } & Shown {
    const { resultCharacters, viewport, screenshots } = this.spec;
    this.page = page;
    const content = [lead, describePage(page, resultCharacters, viewport.height)].filter(Boolean).join('\n');
    if (!page.screenshot) return { content };
    const picture = Buffer.from(page.screenshot, 'base64');
    return screenshots ? { content, images: [picture] } : { content, screenshot: picture };
  }

  private async run(call: Call, seconds: number): Promise<ToolResult> {
    const given = checkedCall(call, this.origin, this.page?.url ?? '/');
    if (typeof given === 'string') return { error: 'bad_call', content: given };
    try {
      if (this.application?.ended) await this.startApplication();
      const request = { op: 'act', action: call.name, given, ms: seconds * 1000, screenshot: this.screenshots };
      const reply: Reply<z.infer<typeof actedSchema>> = await (await this.launched).ask(request, actedSchema, seconds);
      if (reply.type !== 'value') return await this.recover(reply);
      const { fault, page } = reply.value;
      return { ...this.shown(page, fault), ...(fault !== undefined && { error: 'failed' }) };
    } catch (error) {
      if (!(error instanceof RolloutError) || error.kind !== 'environment') throw error;
      this.earlierLog += `\n${error.message}\n`;
      return { error: 'failed', content: 'The application no longer opens.', lost: true };
    }
  }

  /** At the start and not at the last page, which may be what hung. */
  private async recover(failure: Failure): Promise<ToolResult> {
    await (await this.launched).program.kill();
    this.launched = this.launch();
    await this.launched;
    if (this.application?.ended) await this.startApplication();
    const { page } = await this.load(fillTemplate(this.spec.start, this.context.task));
    const { error, content } = failedCall(failure);
    const cause = failure.type === 'threw' ? 'The page could not be read.' : content;
    return { error, ...this.shown(page, `${cause} The browser was restarted, and lost its cookies and history.`) };
  }

  /** Nothing may write to the database once its end state is being read. Each request's writes are the application's to commit. */
  private async end(): Promise<Record<string, never>> {
    const guest = await this.launched.catch(() => undefined);
    await Promise.all([guest?.program.kill(), this.application?.program.kill()]);
    return {};
  }
}

/** Chromium starts at once, beside the other parts' set-up. The result starts the application, which may need theirs. */
export function launchBrowser(spec: BrowserSpec, sandbox: Sandbox, context: PartContext): () => Promise<ToolSource> {
  const session = new Session(spec, sandbox, context);
  return () => session.open();
}
