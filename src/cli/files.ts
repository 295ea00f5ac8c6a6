import {
  createReadStream,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { getSystemErrorMap } from "node:util";
import { MAX_JSON_BYTES } from "../model/json.ts";
import { UsageError } from "../model/usage-error.ts";

/** A snapshot holds a list for each server and client, indented. */
export const MAX_SNAPSHOT_BYTES = 16 * MAX_JSON_BYTES;

export function systemReason(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** `-` is standard input. */
export async function readBytes(
  file: string,
  what: string,
  maxBytes = MAX_JSON_BYTES,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-"
      ? process.stdin
      : createReadStream(file, { highWaterMark: 1 << 20 })) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error(`it is larger than ${maxBytes >> 20} MiB`);
    }
  } catch (error) {
    throw new UsageError(`cannot read ${what} ${file}: ${systemReason(error)}`);
  }
  return Buffer.concat(chunks);
}

export async function readText(file: string, what: string, maxBytes?: number): Promise<string> {
  return new TextDecoder().decode(await readBytes(file, what, maxBytes));
}

export function writeText(file: string, text: string, flag = "w"): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag });
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${systemReason(error)}`);
  }
}

/** The file holds either what it held, or all of `text`. */
export function replaceAtomically(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, text, { flush: true });
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new UsageError(`cannot write ${file}: ${systemReason(error)}`);
  }
}
