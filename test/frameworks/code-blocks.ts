/** The runs of indented lines in a fix, as a reader would copy them. */
export function codeBlocks(fix: string): string[] {
  const blocks = fix.match(/^ {2}.*(\n {2}.*)*/gm) ?? [];
  return blocks.map((block) => block.replace(/^ {2}/gm, ""));
}
