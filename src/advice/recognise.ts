import { fastmcp } from "./fixes/fastmcp.ts";
import { hono } from "./fixes/hono.ts";
import { pythonFastmcp, pythonMcp } from "./fixes/python.ts";
import { sdkHandler } from "./fixes/sdk-handler.ts";
import { sdkTransport } from "./fixes/sdk-transport.ts";
import * as marks from "./marks.ts";
import { openQuestions, type Questions } from "./questions.ts";
import type { Ask, Framework, Heard } from "./types.ts";

/**
 * Names the framework behind a server, from `heard` and at most three requests that call no tool.
 * A name needs two marks that agree, because a wrong guess is worse than none.
 */
export async function recogniseFramework(ask: Ask, heard: Heard[]): Promise<Framework | undefined> {
  // A server that has said nothing would only cost another timeout.
  if (heard.length === 0) return undefined;
  const questions = await openQuestions(ask);
  const { handshake } = questions;
  if (!handshake) return undefined;
  const replies = [...heard, handshake];
  const onExpress = replies.some(marks.isFromExpress);
  if (isSpentTransport(handshake, heard)) return sdkTransport("unknown", onExpress);

  const refusal = await questions.futureVersion();
  const { refusesVersion } = marks;
  if (refusesVersion.asTransport(refusal)) return whichTransport(questions, onExpress);
  if (refusesVersion.asHandler(refusal)) return whichHandler(questions, onExpress);
  if (refusesVersion.withoutEcho(refusal)) return honoOrEarlySdk(questions, onExpress);
  if (refusesVersion.asPython(refusal)) return whichPython(replies);
  if (refusesVersion.asMcpProxy(refusal) && marks.isNpmFastmcp(handshake)) return fastmcp;
  return undefined;
}

/** A transport shared by all requests serves one, or one handshake, and then answers no question. */
function isSpentTransport(handshake: Heard, heard: Heard[]): boolean {
  // @hono/mcp has the same words for a second handshake, but does not run on Express.
  const spent =
    marks.isEmpty500(handshake) ||
    (marks.isAlreadyInitialized(handshake) && marks.isFromExpress(handshake));
  return (
    spent && heard.some((reply) => marks.isSdkAcceptRefusal(reply) || marks.isSdkResult(reply))
  );
}

async function whichTransport(
  questions: Questions,
  onExpress: boolean,
): Promise<Framework | undefined> {
  const reply = await questions.badCursor();
  if (marks.refusesCursor.asSdk1(reply)) return sdkTransport("1.x", onExpress);
  if (marks.refusesCursor.asServer2(reply)) return sdkTransport("2.x", onExpress);
  return undefined;
}

async function whichHandler(
  questions: Questions,
  onExpress: boolean,
): Promise<Framework | undefined> {
  const reply = await questions.badCursor();
  const modernOnly = marks.refusesCursor.asModernOnly(reply);
  if (!modernOnly && !marks.refusesCursor.asServer2(reply)) return undefined;
  return sdkHandler({ onExpress, modernOnly });
}

async function honoOrEarlySdk(
  questions: Questions,
  onExpress: boolean,
): Promise<Framework | undefined> {
  const reply = await questions.noAccept();
  if (onExpress) return marks.isSdkAcceptRefusal(reply) ? sdkTransport("1.x", true) : undefined;
  return marks.isSdkResult(reply) ? hono : undefined;
}

function whichPython(replies: Heard[]): Framework | undefined {
  if (replies.some(marks.isPythonFastmcp)) return pythonFastmcp;
  return replies.some(marks.isPythonMcp) ? pythonMcp : undefined;
}
