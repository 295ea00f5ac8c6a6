import { FUTURE_VERSION } from "./questions.ts";
import type { Heard } from "./types.ts";

// Replies are cut short and may be streams, so they are matched as text. That also pins the order
// of keys, which a look-alike rarely shares. Quotes inside a tool's description arrive escaped and
// cannot match.

const mark = (status: number, pattern: RegExp) => (reply: Heard | undefined) =>
  reply?.status === status && pattern.test(reply.text);

const opening = (status: number, text: string) => (reply: Heard | undefined) =>
  reply?.status === status && reply.text.startsWith(text);

const sdkError = (code: number, message: string) =>
  `{"jsonrpc":"2.0","error":{"code":${code},"message":"${message}`;

const UNSUPPORTED = "Unsupported protocol version";

/** How each family refuses a protocol version from the future. */
export const refusesVersion = {
  asTransport: opening(
    400,
    sdkError(-32000, `Bad Request: ${UNSUPPORTED}: ${FUTURE_VERSION} (supported versions: `),
  ),
  /** @hono/mcp took these words from early SDK 1.x releases. */
  withoutEcho: opening(400, sdkError(-32000, `Bad Request: ${UNSUPPORTED} (supported versions: `)),
  asHandler: opening(400, sdkError(-32022, `${UNSUPPORTED}: ${FUTURE_VERSION}","data":`)),
  asMcpProxy: mark(400, /"reason":"server_missing_modern_protocol_support"/),
  asPython: opening(
    400,
    `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Bad Request: ${UNSUPPORTED}`,
  ),
};

/** How each major version of the TypeScript SDK refuses a cursor that is no string. */
export const refusesCursor = {
  asSdk1: mark(200, /"code":-32603,"message":"\[\\n/),
  asServer2: mark(200, /"code":-32602,"message":"Invalid params for tools\/list: \[/),
  asModernOnly: opening(
    400,
    sdkError(-32022, `${UNSUPPORTED}: the request did not name a protocol version"`),
  ),
};

export const isSdkAcceptRefusal = opening(
  406,
  sdkError(
    -32000,
    "Not Acceptable: Client must accept both application/json and text/event-stream",
  ),
);

export const isAlreadyInitialized = opening(
  400,
  sdkError(-32600, 'Invalid Request: Server already initialized"'),
);

/** The TypeScript SDK writes `result` before `jsonrpc`. */
export const isSdkResult = mark(200, /^(data: )?\{"result":\{"(protocolVersion|tools)":/m);

export const isEmpty500 = mark(500, /^$/);

export const isNpmFastmcp = mark(200, /"logging":\{\}/);

// A long first tool pushes its marks past the cut, so the handshake's capabilities count too.
export const isPythonFastmcp = mark(
  200,
  /"_?fastmcp":\{"|"tools":\{"listChanged":true\},"extensions":\{"io\.modelcontextprotocol\/ui"/,
);
export const isPythonMcp = mark(
  200,
  /"title":"\w+Arguments"|"subscribe":false,"listChanged":false\},"tools":\{"listChanged":false/,
);

export const isFromExpress = (reply: Heard | undefined) =>
  reply?.headers["x-powered-by"] === "Express";
