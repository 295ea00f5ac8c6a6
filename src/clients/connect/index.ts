import { isReadOnly } from "../../model/tool.ts";
import type { Client } from "../client.ts";
import { deliver } from "./deliver.ts";
import { type ConnectFacts, listFacts } from "./facts.ts";
import { probe } from "./probe.ts";
import { rules } from "./rules.ts";

export const connect: Client<ConnectFacts> = {
  id: "connect",
  name: "Connect",
  basis: "as documented in its undated guide, read in January 2027",
  runsByDefault: true,
  ownHeaders: ["authorization", "connect-signature"],
  rules,
  probe,
  listFacts,
  deliver,
  losesAllOn: ["tool-count"],
  needsApproval: (tool) => !isReadOnly(tool),
};
