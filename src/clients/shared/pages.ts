import { MAX_JSON_BYTES, show } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { errorOf, resultOf } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import { type Page, readPage, type ToolList } from "../../model/tool.ts";
import { duration } from "../../model/words.ts";
import { describe, provesNothing, unprovenBy } from "../../rules/evidence/replies.ts";
import type { ListFacts, ToolFacts } from "../../rules/tool-list.ts";

const MAX_PAGES = 100;

export function pageOf(reply: Reply): Page {
  return readPage(resultOf(reply) ?? {}, reply);
}

export function singlePage(page: Page): ToolList {
  return { pages: [page], tools: page.tools };
}

/** Follows cursors from the first page. `incomplete` says why the rest is unknown. */
export async function readPages(
  first: Reply,
  fetchPage: (cursor: unknown) => Promise<Reply>,
  limitMs: number,
  emptyIsCursor = false,
): Promise<{ list: ToolList; incomplete?: Missing }> {
  const pages: ToolList["pages"] = [pageOf(first)];
  const names = new Set(pages[0].tools.map((tool) => tool.name));
  const cursors = new Set<string>();
  let spentMs = 0;
  let bytes = first.bytes;
  const end = (
    rest: Partial<ToolList> = {},
    incomplete?: Missing,
  ): { list: ToolList; incomplete?: Missing } => ({
    list: { pages, tools: pages.flatMap((page) => page.tools), ...rest },
    incomplete,
  });
  const deadEnd = (received: string, reply: Reply | undefined): Partial<ToolList> => ({
    deadEnd: {
      message: "A cursor leads to nothing new",
      expected: "more tools, or no nextCursor",
      received,
      fix: "Leave nextCursor out of the last page, and read the cursor parameter when one is sent.",
      reply,
    },
  });

  const leadsOn = ({ cursor }: Page): boolean =>
    cursor !== undefined && (cursor !== "" || emptyIsCursor);

  for (let page = pages[0]; leadsOn(page); pages.push(page)) {
    const cursor = show(page.cursor);
    if (cursors.has(cursor)) return end(deadEnd(`the cursor ${cursor} again`, page.reply));
    cursors.add(cursor);
    const bound =
      (pages.length >= MAX_PAGES && `${MAX_PAGES} pages`) ||
      (bytes > MAX_JSON_BYTES && "16 MiB of pages") ||
      (spentMs > limitMs && `${duration(limitMs)} of pages`);
    if (bound) {
      const message = `The tool list does not end: it was cut off after ${bound}`;
      const fix = "Return every tool in one tools/list result, and leave nextCursor out.";
      return end({
        cutOff: {
          message,
          expected: "a last page",
          received: "another nextCursor",
          fix,
          reply: page.reply,
        },
      });
    }
    const reply = await fetchPage(page.cursor);
    if (provesNothing(reply) || (reply.status >= 500 && !errorOf(reply)))
      return end(
        {},
        Missing.essential(`page ${pages.length + 1} was not read: ${unprovenBy(reply)}`),
      );
    page = pageOf(reply);
    if (!Array.isArray(page.entries)) return end(deadEnd(describe(reply), reply));
    bytes += reply.bytes;
    spentMs += reply.durationMs;
    const known = names.size;
    for (const tool of page.tools) names.add(tool.name);
    const isEmptyStep = page.entries.length === 0 && Boolean(page.cursor);
    if (names.size === known && !isEmptyStep) {
      return end(
        deadEnd(page.tools.length > 0 ? "tools that were listed before" : "an empty page", reply),
      );
    }
  }
  return end();
}

export function toolFacts(list: ToolList | Missing): Observed<ListFacts & ToolFacts> {
  if (list instanceof Missing) return { list, tools: list };
  return {
    list,
    tools: list.tools.length > 0 ? list.tools : Missing.blocked("there are no tools to judge"),
  };
}
