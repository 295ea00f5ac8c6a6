import type { Report } from "../model/report.ts";
import type { TextOptions } from "./text.ts";

type Renderer = (report: Report, options: TextOptions) => string;

/** Each is loaded only when it is asked for. */
const RENDERERS = {
  text: async () => (await import("./text.ts")).renderText,
  json: async () => (await import("./json.ts")).renderJson,
  junit: async () => (await import("./junit.ts")).renderJunit,
  markdown: async () => (await import("./markdown.ts")).renderMarkdown,
  html: async () => (await import("./html/index.ts")).renderHtml,
  github: async () => (await import("./github.ts")).renderGithub,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as Format[];

export async function render(
  format: Format,
  report: Report,
  options: TextOptions = {},
): Promise<string> {
  const renderer: Renderer = await RENDERERS[format]();
  return renderer(report, options);
}
