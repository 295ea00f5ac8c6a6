import type { JsonObject } from "../../model/json.ts";
import { STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import type { Call } from "../../rules/evidence/call.ts";
import { callRequest, inBase64 } from "./call-request.ts";
import type { Outline } from "./line.ts";
import type { Opened } from "./opening.ts";
import {
  bodiless,
  listWith,
  malformedPlan,
  NO_SUCH_TOOL,
  notification,
  type Plan,
  sharedPlan,
  withHeaders,
} from "./trials.ts";

/** Newer than every revision, so that no server takes it for one that has a handshake. */
const NO_SUCH_VERSION = "2999-01-01";

/** A list whose `_meta` has another value, or none, under one key. */
function listWithMeta(era: Opened, key: string, value?: string): Outline {
  const list = listWith(era);
  const { _meta } = (list.message as { params: { _meta: JsonObject } }).params;
  const params = { _meta: { ..._meta, [`io.modelcontextprotocol/${key}`]: value } };
  return { ...list, message: { ...list.message, params } };
}

/** A header never names a real tool that the body does not, in case the server goes by the header. */
function callHeaderPlan(era: Opened, sample: Call | Missing): Plan {
  const unknown = (name: string): Outline =>
    withHeaders(era.request("tools/call", { name: NO_SUCH_TOOL, arguments: {} }), {
      "mcp-name": name,
    });
  const unknownTool: Plan["unknownTool"] = [
    "a call of an unknown tool",
    unknown(inBase64(NO_SUCH_TOOL)),
  ];
  const otherName = "a call whose Mcp-Name differs from its body";
  if (sample instanceof Missing)
    return { unknownTool, otherNameOfNoTool: [otherName, unknown(`${NO_SUCH_TOOL}_2`)] };

  const callWith = (name: string, value?: string): Outline =>
    withHeaders(callRequest(era, sample), { [name]: value });
  const [param, value] =
    Object.entries(callRequest(era, sample).headers ?? {}).find(([name]) =>
      name.startsWith("mcp-param-"),
    ) ?? [];
  return {
    unknownTool,
    noNameHeader: ["a call with no Mcp-Name", callWith("mcp-name")],
    otherNameHeader: [otherName, callWith("mcp-name", NO_SUCH_TOOL)],
    ...(param && {
      noParamHeader: ["a call with no Mcp-Param for a marked argument", callWith(param)],
      otherParamHeader: [
        "a call whose Mcp-Param differs from its body",
        callWith(param, value === "7" ? "8" : "7"),
      ],
    }),
  };
}

/** A server of both eras answers these in the older one's way, where they are tried already. */
function solePlan(era: Opened): Plan {
  return {
    zeroId: ["a request with id 0", era.request("server/discover", undefined, 0)],
    noVersionHeader: [
      "a request with no version header",
      listWith(era, { "mcp-protocol-version": undefined }),
    ],
    noVersionInBody: ["a request with no version in _meta", listWithMeta(era, "protocolVersion")],
    notification: ["a notification", notification(era, "notifications/mcp-dryrun")],
    get: ["a GET", bodiless(era, "GET")],
    delete: ["a DELETE", bodiless(era, "DELETE")],
    ...malformedPlan(era),
  };
}

export function statelessPlan(
  era: Opened,
  dual: boolean,
  sample: Call | Missing,
  noCall: Missing | undefined,
): Plan {
  const unknownInHeader = { "mcp-protocol-version": NO_SUCH_VERSION };
  const differing = `a request that says ${STATELESS_REVISION} only in`;
  return {
    // Its tools are kept, as the second list.
    noClientInfo: [
      "a request with no clientInfo",
      { ...listWithMeta(era, "clientInfo"), dropTools: false },
    ],
    noCapabilities: [
      "a request with no clientCapabilities",
      listWithMeta(era, "clientCapabilities"),
    ],
    ...sharedPlan(era),
    unknownVersion: [
      "a request for an unknown version",
      withHeaders(listWithMeta(era, "protocolVersion", NO_SUCH_VERSION), unknownInHeader),
    ],
    otherVersionInBody: [
      `${differing} its header`,
      listWithMeta(era, "protocolVersion", "2025-11-25"),
    ],
    otherVersionInHeader: [`${differing} its body`, listWith(era, unknownInHeader)],
    noMethodHeader: ["a request with no Mcp-Method", listWith(era, { "mcp-method": undefined })],
    otherMethodHeader: [
      "a request whose Mcp-Method differs from its body",
      listWith(era, { "mcp-method": "server/discover" }),
    ],
    ...(noCall ? { unknownTool: noCall } : callHeaderPlan(era, sample)),
    ...(!dual && solePlan(era)),
  };
}
