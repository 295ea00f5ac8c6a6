export { recogniseFramework } from "./recognise.ts";
export type { Ask, Framework, Heard } from "./types.ts";
