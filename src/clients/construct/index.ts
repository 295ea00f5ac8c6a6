import type { Client } from "../client.ts";
import { deliver } from "./deliver.ts";
import { type ConstructFacts, listFacts } from "./facts.ts";
import { placesOn } from "./limits.ts";
import { probe } from "./probe.ts";
import { rules } from "./rules.ts";

export const construct: Client<ConstructFacts> = {
  id: "construct",
  name: "Construct",
  basis: "as documented on 2026-10-26",
  runsByDefault: true,
  ownHeaders: ["authorization", "x-construct-call-token"],
  rules,
  probe,
  listFacts,
  deliver,
  places: ({ pages }) => placesOn(pages[0]),
  endpoint(url) {
    const endpoint = new URL(url);
    if (url.pathname === "/") endpoint.pathname = "/mcp";
    return endpoint;
  },
};
