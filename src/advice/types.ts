export interface Heard {
  status: number;
  headers: Record<string, string>;
  /** The first 4 KB of the body, JSON or raw SSE. */
  text: string;
}

/**
 * POSTs `message` as the client under test, which adds the content type and its credentials but no
 * Accept. Resolves to undefined when there is no reply.
 */
export type Ask = (headers: Record<string, string>, message: object) => Promise<Heard | undefined>;

/** By rule id, and `signature` for the signature rules. Lines indented by two are code. */
export type Fixes = Partial<Record<string, string>>;

export interface Framework {
  name: string;
  fixes: Fixes;
}
