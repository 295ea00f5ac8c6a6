// The benchmark's server, in a process of its own: node server.mjs <tools> <latency in ms> [fault]
import { setTimeout as sleep } from "node:timers/promises";
import { FAULTS } from "../../fixtures/faults/index.ts";
import { SECRET_PATH } from "../../fixtures/reference/app.ts";
import { startServer } from "../../fixtures/server.ts";
import { realisticTools } from "./tools.ts";

const [count, latency, faultName] = process.argv.slice(2);
const tools = realisticTools(Number(count));
const toolsJson = JSON.stringify(tools);

/** Writes the list once, so that the server's own time stays out of the figures. */
const wrap = (app) => async (request) => {
  if (Number(latency) > 0) await sleep(Number(latency));
  const reply = await app(request);
  if (reply.message?.result?.tools !== tools) return reply;
  const body = JSON.stringify({ ...reply.message, result: { ...reply.message.result, tools: 0 } });
  return { ...reply, body: body.replace('"tools":0', () => `"tools":${toolsJson}`) };
};

const server = await startServer(
  FAULTS.find(({ name }) => name === faultName) ?? { parts: { tools }, wrap },
);
process.stdout.write(
  `${JSON.stringify({ ...server.options, peerUrl: server.origin + SECRET_PATH, bytes: toolsJson.length })}\n`,
);
