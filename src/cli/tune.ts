import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises undici's WebAssembly parser in the background, and waits for that at exit, which
 * takes longer than all the parsing. The library leaves its host's flags alone.
 */
export function skipWasmOptimisation(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--liftoff-only");
}
