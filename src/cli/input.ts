import { dirname, resolve } from "node:path";
import { inherit } from "../check/targets.ts";
import type { JsonObject } from "../model/json.ts";
import { UsageError } from "../model/usage-error.ts";
import { findConfig } from "./config/find.ts";
import { expand, loadDotenv } from "./environment.ts";
import {
  type Flags,
  type Input,
  parseCall,
  parseHeaders,
  parseOutput,
  type ServerInput,
} from "./flags.ts";

export const URL_KEYS = ["url", "constructUrl", "connectUrl"] as const;

/** What the flags alone say. */
export function inputOfFlags({
  call,
  noCall,
  header,
  output,
  start,
  config: _config,
  dotenv: _dotenv,
  ...rest
}: Flags): Input {
  if (call && noCall) throw new UsageError("--call and --no-call contradict each other");
  const headers =
    header &&
    Object.entries(parseHeaders(header)).map(([name, value]) => [name, expand(value, "--header")]);
  return {
    ...rest,
    ...((call || noCall) && { call: call?.map(parseCall) ?? [], noCall: noCall === true }),
    ...(headers && { header: Object.fromEntries(headers) }),
    ...(output && { output: output.map(parseOutput) }),
    ...(start !== undefined && { start: { command: start, cwd: resolve() } }),
  };
}

/**
 * The config with the flags on top. A URL on the command line replaces the config's servers.
 * `only` limits the config to those keys, at its top level.
 */
export async function inputOf(
  flags: Flags,
  only?: string[],
): Promise<Input & { configPath?: string }> {
  if (flags.dotenv !== undefined) await loadDotenv(flags.dotenv);
  const file = await findConfig(flags.config);
  if (!file) return inputOfFlags(flags);

  const [{ assertValid }, { readLevel }] = await Promise.all([
    import("./config/validate.ts"),
    import("./config/read.ts"),
  ]);
  assertValid(file);
  const config = file.content as JsonObject & {
    dotenv?: string;
    servers?: Record<string, JsonObject>;
  };
  if (flags.dotenv === undefined && config.dotenv)
    await loadDotenv(resolve(dirname(file.path), expand(config.dotenv, `${file.name}: dotenv`)));

  const given = inputOfFlags(flags);
  const namesUrl = URL_KEYS.some((key) => given[key] !== undefined);
  const wanted = (key: string): boolean => {
    if (only && !only.includes(key)) return false;
    if (URL_KEYS.some((urlKey) => urlKey === key)) return !namesUrl;
    return ["ignore", "header", "output"].includes(key) || (given as JsonObject)[key] === undefined;
  };
  const top = readLevel(file, config, "", wanted);
  const servers = Object.entries(namesUrl || only ? {} : (config.servers ?? {})).map(
    ([name, server]): [string, ServerInput] => [
      name,
      inherit(inherit(top, readLevel(file, server, `servers.${name}.`, wanted)), given),
    ],
  );
  const [urlless] =
    servers.find(([, server]) => URL_KEYS.every((key) => server[key] === undefined)) ?? [];
  if (urlless !== undefined)
    throw new UsageError(
      `${file.name}: servers.${urlless} has no URL; give it url, or constructUrl and connectUrl`,
    );
  return {
    ...inherit(top, given),
    output: [
      ...(top.output ?? []).filter(
        (each) => !given.output?.some(({ format }) => format === each.format),
      ),
      ...(given.output ?? []),
    ],
    configPath: file.path,
    servers: servers.length > 0 ? Object.fromEntries(servers) : undefined,
  };
}
