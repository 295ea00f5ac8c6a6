import { Missing } from "../../model/rule.ts";
import type { TrialName, Trials } from "../../rules/spec/trials.ts";
import type { Line, Outline, Voice } from "./line.ts";

/** Each is named as findings will name it. One that does not apply is left out, or says why. */
export type Plan = Partial<Record<TrialName, [step: string, outline: Outline] | Missing | false>>;

export const NO_SUCH_TOOL = "mcp_dryrun_no_such_tool";
/** Only ever the text of a header. */
const FOREIGN_ORIGIN = "http://foreign-origin.invalid";
/** Long enough to see what a stream opens with. */
const LISTEN_MS = 100;

/** A header that is set to `undefined` is removed. */
export function withHeaders(
  outline: Outline,
  changes: Record<string, string | undefined>,
): Outline {
  const entries = Object.entries({ ...outline.headers, ...changes });
  const headers = entries.filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { ...outline, headers: Object.fromEntries(headers) };
}

export function listWith(voice: Voice, changes: Record<string, string | undefined> = {}): Outline {
  return { ...withHeaders(voice.request("tools/list"), changes), dropTools: true };
}

export function bodiless(voice: Voice, method: "GET" | "DELETE"): Outline {
  const accept = method === "GET" ? { accept: "text/event-stream" } : {};
  const outline = withHeaders(voice.request(method), { ...accept, "mcp-method": undefined });
  return { ...outline, method, message: undefined, listenMs: LISTEN_MS };
}

export function notification(voice: Voice, method: string): Outline {
  const outline = voice.request(method);
  return { ...outline, message: { ...outline.message, id: undefined }, listenMs: LISTEN_MS };
}

export function sharedPlan(voice: Voice): Plan {
  const cursor = { cursor: "mcp-dryrun-made-this-up" };
  return {
    foreignOrigin: ["a request from a foreign Origin", listWith(voice, { origin: FOREIGN_ORIGIN })],
    unknownMethod: ["an unknown method", voice.request("mcp-dryrun/no-such-method")],
    invalidCursor: [
      "a made-up cursor",
      { ...voice.request("tools/list", cursor), dropTools: true },
    ],
  };
}

/** These are the likeliest to upset a server, so they go after the others. */
export function malformedPlan(voice: Voice): Plan {
  const { message, ...rest } = voice.request("tools/list");
  const withBody = (body: string): Outline => ({ ...rest, body });
  return {
    invalidRequest: [
      "a request whose method is a number",
      withBody(JSON.stringify({ ...message, method: 7 })),
    ],
    brokenJson: ["a body that is not JSON", withBody('{"jsonrpc":"2.0",')],
  };
}

export async function runTrials(line: Line, voice: Voice, plan: Plan): Promise<Trials> {
  const trials: Trials = {};
  for (const [name, trial] of Object.entries(plan)) {
    if (trial)
      trials[name as TrialName] =
        trial instanceof Missing ? trial : await line.trial(voice, ...trial);
  }
  return trials;
}
