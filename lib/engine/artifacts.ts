// What an agent leaves behind is stored apart from its transcript, which names it by hash.
import { createHash } from 'node:crypto';

export interface Artifact {
  /** Unique within an episode. */
  name: string;
  mediaType: string;
  content: Uint8Array;
}

export function textArtifact(name: string, text: string): Artifact {
  return { name, mediaType: name.endsWith('.json') ? 'application/json' : 'text/plain', content: Buffer.from(text) };
}

export interface ArtifactStore {
  /** Gives the content's SHA-256 once it is durable. */
  put(content: Uint8Array): Promise<string>;
  get(hash: string): Promise<Uint8Array>;
}

/** For an episode that is graded at once and not kept. */
export function memoryArtifacts(): ArtifactStore {
  const kept = new Map<string, Uint8Array>();
  return {
    put(content) {
      const hash = createHash('sha256').update(content).digest('hex');
      kept.set(hash, content);
      return Promise.resolve(hash);
    },
    get(hash) {
      const content = kept.get(hash);
      return content ? Promise.resolve(content) : Promise.reject(new Error(`No artifact has the hash ${hash}.`));
    },
  };
}
