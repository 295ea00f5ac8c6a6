import { errorOf, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing, type Rule } from "../../model/rule.ts";
import type { RepliesFacts } from "../connection.ts";
import { misfits, OBJECT, OWN_VERSIONS, oneOf } from "./shape.ts";
import {
  advised,
  CODES,
  hasCode,
  judgeTrials,
  merged,
  refusedWith,
  type TrialFacts,
  wrong,
} from "./trials.ts";

const mismatch = refusedWith(400, CODES.headerMismatch);
/** The version that differs may be unsupported too, and neither error takes precedence. */
const versionMismatch = refusedWith(400, CODES.headerMismatch, CODES.unsupportedVersion);

export const headerMismatch: Rule<TrialFacts> = {
  id: "header-mismatch",
  topic: "transport",
  title: "Headers that are missing or differ from the body are refused",
  fix: "Before dispatching, compare MCP-Protocol-Version, Mcp-Method, Mcp-Name and each Mcp-Param header with the body. Answer 400 with the error -32020 if one is missing or differs.",
  needs: ["trials"],
  judge({ trials, dual }) {
    const outcome = judgeTrials(trials, {
      otherVersionInBody: versionMismatch,
      // A server of both eras may route by the header, and then refuses in the older one's way.
      otherVersionInHeader: dual ? refusedWith(400) : versionMismatch,
      noVersionHeader: mismatch,
      noMethodHeader: mismatch,
      otherMethodHeader: mismatch,
      noNameHeader: mismatch,
      otherNameHeader: mismatch,
      // With no tool that is safe to name, the server may notice first that it has no such tool.
      otherNameOfNoTool: (reply) => advised(mismatch(reply)),
      noParamHeader: mismatch,
      otherParamHeader: mismatch,
      unknownTool: (reply) =>
        hasCode(reply, CODES.headerMismatch) && {
          ...wrong(
            reply,
            "is refused for its Mcp-Name, which matches in base64",
            "the header decoded",
          ),
          fix: "Decode a header of the form =?base64?…?= before comparing it with the body.",
        },
    });
    if (outcome instanceof Missing) return outcome;
    const tried = [trials.noNameHeader && "Mcp-Name", trials.noParamHeader && "Mcp-Param"];
    return {
      ...outcome,
      measured: ["the version", "Mcp-Method", ...tried].filter(Boolean).join(", "),
    };
  },
};

export const unsupportedVersion: Rule<TrialFacts> = {
  id: "unsupported-version",
  topic: "transport",
  title: "An unsupported version gets the list of supported ones",
  fix: 'Answer 400 with the error -32022 and "data":{"supported":[<your versions>],"requested":<the request\'s version>}.',
  needs: ["trials"],
  judge: ({ trials }) =>
    judgeTrials(trials, {
      unknownVersion(reply) {
        const requested = oneOf(reply.request.headers["mcp-protocol-version"] ?? "");
        const shape = { data: OBJECT, "data.supported": OWN_VERSIONS, "data.requested": requested };
        return (
          refusedWith(400, CODES.unsupportedVersion)(reply) ??
          misfits("The unsupported version error", errorOf(reply) ?? {}, shape, { reply })
        );
      },
    }),
};

export const requestMeta: Rule<TrialFacts> = {
  id: "request-meta",
  topic: "transport",
  title: "A request needs its version and capabilities in _meta, and no more",
  fix: "Answer 400 with the error -32602 when _meta lacks io.modelcontextprotocol/protocolVersion or io.modelcontextprotocol/clientCapabilities. clientInfo is optional.",
  needs: ["trials"],
  judge: ({ trials }) =>
    judgeTrials(trials, {
      noCapabilities: refusedWith(400, CODES.invalidParams),
      // The header then has nothing to match, which is a mismatch as well.
      noVersionInBody: refusedWith(400, CODES.invalidParams, CODES.headerMismatch),
      noClientInfo: (reply) => !resultOf(reply) && wrong(reply, "is refused", "a result"),
    }),
};

export const olderClients: Rule<TrialFacts & RepliesFacts> = {
  id: "older-clients",
  topic: "transport",
  title: "A server with no handshake turns older clients away clearly",
  fix: `Answer GET and DELETE with 405, send no Mcp-Session-Id, and name ${STATELESS_REVISION} in the error for initialize.`,
  needs: ["trials", "replies"],
  judge({ trials, replies, dual }) {
    if (dual) return Missing.routine("the server serves older clients");
    const problems = replies
      .filter(({ headers }) => "mcp-session-id" in headers)
      .map((reply) => ({
        message: "The server hands out a session id",
        expected: "no Mcp-Session-Id",
        received: "a session id",
        reply,
      }));
    const refusals = judgeTrials(trials, {
      get: refusedWith(405),
      delete: refusedWith(405),
      initialize: (reply) =>
        !reply.text.includes(STATELESS_REVISION) &&
        wrong(
          reply,
          "is refused without a word on versions",
          `an error that names ${STATELESS_REVISION}`,
        ),
    });
    return merged([{ problems }, refusals], "nothing was answered");
  },
};
