import type { Reply } from "../model/reply.ts";
import { resultOf } from "../model/rpc.ts";
import { Missing, type Problem, type Rule } from "../model/rule.ts";
import { callOutcome } from "./evidence/call.ts";
import { describe, failed, servesTools, unprovenBy } from "./evidence/replies.ts";
import {
  judgeTrials,
  served,
  type Trial,
  type Trials,
  verifiesNothing,
} from "./evidence/trials.ts";

export interface SignatureFacts {
  /** Why a properly signed discovery was refused. Empty if it was not. */
  refusedSignature: Problem[];
  /** The request with no signature, even if no other could be tried. */
  trials: Trials | Missing;
  /** A list that came unsigned although the signed request was refused. */
  unsignedList?: Reply;
  /** The trials, and a proper request sent after them. */
  malformed: { trials: Trial[]; after: Reply } | Missing;
  /** A call with a made-up bearer and no signature, on a path that is no secret. */
  bearerOnlyCall?: Reply;
}

const VERIFY =
  'Verify Connect-Signature on every request, before anything else, and answer 401 if it fails. The key is the hex HMAC-SHA256 of "connect-mcp-signature-v1" under the hex SHA-256 of the API key. Some v1 must equal the hex HMAC-SHA256 of "<t>.<raw body>" under that key, with t within 300 s of now.';

const NOT_VERIFIED = Missing.routine("the server does not verify signatures");

/** For rules about how well a server verifies, which presume that it does. */
function whenVerified(
  judge: (trials: Trials, facts: SignatureFacts) => Problem[] | Missing,
): Rule<SignatureFacts>["judge"] {
  return (facts) => {
    const { trials } = facts;
    if (trials instanceof Missing) return trials;
    return verifiesNothing(trials) ? NOT_VERIFIED : judge(trials, facts);
  };
}

export const signatureAccepted: Rule<SignatureFacts> = {
  id: "signature-accepted",
  topic: "signature",
  title: "A properly signed discovery is served",
  fix: VERIFY,
  needs: ["refusedSignature"],
  judge: ({ refusedSignature }) => refusedSignature,
};

export const signatureRequired: Rule<SignatureFacts> = {
  id: "signature-required",
  topic: "signature",
  title: "An unsigned request is refused",
  fix: VERIFY,
  needs: [],
  judge({ trials, unsignedList }) {
    const open =
      unsignedList ??
      (trials instanceof Missing || !served(trials.unsigned) ? undefined : trials.unsigned.reply);
    const expected = "a refusal, such as 401";
    if (open) {
      return [
        {
          message: "The tool list is served with neither signature nor bearer",
          expected,
          received: describe(open),
          reply: open,
        },
      ];
    }
    if (trials instanceof Missing) return trials;
    const { reply } = trials.unsignedInitialize;
    const outcome = judgeTrials(trials, {
      refuse: resultOf(reply) ? [trials.unsigned] : [trials.unsigned, trials.unsignedInitialize],
    });
    if (outcome instanceof Missing || !resultOf(reply)) return outcome;
    const message = "initialize is served without a signature, though the tool list is not";
    return [{ level: "warn", message, expected, received: describe(reply), reply }];
  },
};

export const signatureVerified: Rule<SignatureFacts> = {
  id: "signature-verified",
  topic: "signature",
  title: "A wrong signature is refused",
  fix: VERIFY,
  needs: [],
  judge({ trials }) {
    if (trials instanceof Missing) return trials;
    if (!verifiesNothing(trials))
      return judgeTrials(trials, { refuse: [trials.wrongKey, ...trials.tampered] });
    return served(trials.unsigned)
      ? NOT_VERIFIED
      : judgeTrials(trials, { refuse: [trials.wrongKey] });
  },
};

export const signatureWindow: Rule<SignatureFacts> = {
  id: "signature-window",
  topic: "signature",
  title: "The signature's timestamp is held to the documented window",
  fix: "Accept a request only while t is within 300 seconds of now, in either direction:\n  const fresh = Math.abs(Date.now() / 1000 - t) <= 300;",
  needs: [],
  judge: whenVerified((trials) => {
    const outside = judgeTrials(trials, { refuse: trials.outsideWindow });
    if (outside instanceof Missing || outside.length > 0) return outside;
    const inside = judgeTrials(trials, { serve: trials.insideWindow });
    return inside instanceof Missing
      ? inside
      : inside.map((problem) => ({ ...problem, level: "warn" }));
  }),
};

export const signatureRotation: Rule<SignatureFacts> = {
  id: "signature-rotation",
  topic: "signature",
  title: "The right v1 is found among several",
  fix: "Compare every v1 in the header, and accept if any matches. Parsing the header into a map keeps only one.",
  needs: [],
  judge: whenVerified((trials) => judgeTrials(trials, { serve: trials.rotated })),
};

export const signatureRawBody: Rule<SignatureFacts> = {
  id: "signature-raw-body",
  topic: "signature",
  title: "The signature is checked over the raw body",
  fix: "Verify the bytes as they arrived, before parsing. JSON that is parsed and written again is another string.",
  needs: [],
  judge: whenVerified((trials) => judgeTrials(trials, { serve: trials.rawBody })),
};

function crashes({ what, reply }: Trial): Problem[] {
  if (reply.status !== 500 && !(reply.status === 0 && failed(reply, "reset"))) return [];
  return [
    {
      level: "warn",
      message: `The server crashes on a request ${what}`,
      expected: "401",
      received: describe(reply),
      reply,
    },
  ];
}

export const signatureMalformed: Rule<SignatureFacts> = {
  id: "signature-malformed",
  topic: "signature",
  title: "A malformed signature header is refused cleanly",
  fix: "Answer 401 unless t is a finite number and some v1 matches. Compare lengths first, since timingSafeEqual throws when they differ, and never throw out of the verifier.",
  needs: [],
  judge: whenVerified((trials, { malformed }) => {
    const others = [trials.unsigned, trials.wrongKey, ...trials.tampered, ...trials.outsideWindow];
    const earlier = trials.uncontrolled
      ? []
      : others.filter(({ reply }) => reply.status === 500).flatMap(crashes);
    if (malformed instanceof Missing) return earlier.length > 0 ? earlier : malformed;

    const { after } = malformed;
    if (
      after.status === 0 ||
      (after.status >= 500 && after.status !== 503) ||
      failed(after, "timeout", "abandoned")
    ) {
      const culprit = malformed.trials.find(
        ({ reply }) => reply.status === 0 || reply.status >= 500,
      );
      const message = "The server stops answering after a malformed signature header";
      return [
        {
          message,
          expected: "401, and then service as before",
          received: describe(after),
          reply: culprit?.reply,
        },
      ];
    }
    // A server that never looks at the time serves a bad `t` for the reason that `signature-window` gives.
    const ignoresTime = trials.outsideWindow.every(served);
    const judged = malformed.trials.filter(
      ({ what }) => !(ignoresTime && what.includes("timestamp")),
    );
    const crashed = judged.flatMap(crashes);
    const uncontrolled = servesTools(after) ? undefined : Missing.essential(unprovenBy(after));
    const outcome = judgeTrials(
      { ...trials, uncontrolled },
      { refuse: judged.filter((trial) => crashes(trial).length === 0) },
    );
    return outcome instanceof Missing ? outcome : [...outcome, ...crashed, ...earlier];
  }),
};

export const bearerOnly: Rule<SignatureFacts> = {
  id: "bearer-only",
  topic: "signature",
  title: "A bearer does not stand in for the signature",
  fix: "Use two paths: one that always demands the signature, and a long random one for a client that cannot sign.",
  needs: [],
  judge({ trials, bearerOnlyCall: reply }) {
    if (trials instanceof Missing) return trials;
    if (served(trials.unsigned)) return Missing.routine("the server demands no signature");
    const outcome = judgeTrials(trials, { refuse: [trials.bearerOnly] });
    if (!reply || callOutcome(reply) !== "result") return outcome;
    const message = "Anyone can run a tool, with a made-up bearer and no signature";
    return [
      {
        level: "fail",
        message,
        expected: "a refusal, such as 401",
        received: describe(reply),
        reply,
      },
    ];
  },
};
