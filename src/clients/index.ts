import type { AnyClient } from "./client.ts";
import { connect } from "./connect/index.ts";
import { construct } from "./construct/index.ts";
import { mcp } from "./mcp/index.ts";

/** In the order that they start and are reported. */
export const CLIENTS: AnyClient[] = [construct, connect, mcp];
