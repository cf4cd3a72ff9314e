// Compares a database with prisma/, through Prisma's WebAssembly schema engine. That is an internal API, pinned to the
// version of @prisma/engines-version, so nothing outside development may depend on this file.
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import pg from 'pg';

export interface SchemaFile {
  path: string;
  content: string;
}

const CATALOG_CHAR_OID = 18;
const TEXT_OID = 25;

export async function readSchema(folder: string): Promise<SchemaFile[]> {
  const paths = (await readdir(folder, { recursive: true })).filter((path) => path.endsWith('.prisma')).sort();
  return Promise.all(paths.map(async (path) => ({ path, content: await readFile(join(folder, path), 'utf8') })));
}

async function loadEngine(): Promise<typeof SchemaEngine> {
  const folder = dirname(createRequire(import.meta.url).resolve('@prisma/schema-engine-wasm/schema_engine_bg'));
  const bytes = await readFile(join(folder, 'schema_engine_bg.wasm'));
  const { instance } = await WebAssembly.instantiate(bytes, { './schema_engine_bg.js': bindings });
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

/** Prisma's adapter rejects the catalog's "char" columns, so they are read as text and then labelled as characters. */
function catalogAdapter(pool: pg.Pool): PrismaPg {
  const charColumns = new WeakMap<object, number[]>();
  const query = pool.query.bind(pool);
  Object.assign(pool, {
    async query(config: pg.QueryConfig, values?: unknown[]): Promise<pg.QueryResult> {
      const result = await query(config, values);
      const found = result.fields.filter(({ dataTypeID }) => dataTypeID === CATALOG_CHAR_OID);
      charColumns.set(
        result.rows,
        found.map((field) => result.fields.indexOf(field)),
      );
      for (const field of found) field.dataTypeID = TEXT_OID;
      return result;
    },
  });

  const factory = new PrismaPg(pool);
  const connect = factory.connect.bind(factory);
  factory.connect = async () => {
    const adapter = await connect();
    const queryRaw = adapter.queryRaw.bind(adapter);
    adapter.queryRaw = async (statement) => {
      const result = await queryRaw(statement);
      for (const column of charColumns.get(result.rows) ?? []) result.columnTypes[column] = ColumnTypeEnum.Character;
      return result;
    };
    return adapter;
  };
  return factory;
}

let engineClass: Promise<typeof SchemaEngine> | undefined;

/** The SQL that would turn the database into the schema; empty when they agree. */
export async function schemaDiff(databaseUrl: string, files: SchemaFile[]): Promise<string> {
  const Engine = await (engineClass ??= loadEngine());
  const pool = new pg.Pool({ connectionString: databaseUrl });
  try {
    const datamodels = files.map(({ path, content }): [string, string] => [path, content]);
    const adapter = bindMigrationAwareSqlAdapterFactory(catalogAdapter(pool));
    const engine = await Engine.new({ datamodels }, () => undefined, adapter);
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    // A migration runs in one transaction, which the BEGIN and COMMIT around an enum change would end early.
    return exitCode === 0 ? '' : (stdout ?? '').replace(/^(BEGIN|COMMIT);\n/gm, '');
  } finally {
    await pool.end();
  }
}
