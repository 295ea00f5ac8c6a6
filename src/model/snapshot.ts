/** The tool lists as they were registered. Tools and keys are sorted, so the file diffs well. */
export interface Snapshot {
  snapshotVersion: 1;
  /** By server name, then client id. */
  servers: Record<string, Record<string, PinnedTool[]>>;
}

export interface PinnedTool {
  name: string;
  description: string;
  inputSchema: unknown;
  readOnly: boolean;
  /** Which side of the client's limits the tool is on. Absent when it is simply offered. */
  place?: "not-searchable" | "dropped";
}
