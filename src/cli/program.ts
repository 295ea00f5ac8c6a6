import { existsSync } from "node:fs";
import { Command, Option } from "commander";
import { nearest } from "../check/suggest.ts";
import { UsageError } from "../model/usage-error.ts";
import { VERSION } from "../model/version.ts";
import { FORMATS } from "../report/index.ts";
import { type Flags, parseFormat } from "./flags.ts";

const FOOTER = `
Environment:
  CONNECT_API_KEY       the key that the server verifies signatures with
  CONNECT_MEMBER_TOKEN  a bearer that the server accepts

Exit codes: 0 pass, 1 fail, 2 bad usage, 3 inconclusive`;

function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);
}

/** commander would let `--no-call` and `--call` overwrite each other. */
function negation(flags: string, description: string): Option {
  return Object.assign(new Option(flags, description), { negate: false });
}

const OPTIONS = {
  client: () =>
    repeatable("--client <ids>", "construct, connect, mcp (default: construct,connect)"),
  constructUrl: () => new Option("--construct-url <url>", "a URL for Construct alone"),
  connectUrl: () => new Option("--connect-url <url>", "a URL for Connect alone"),
  publicOrigin: () =>
    new Option(
      "--public-origin <origin>",
      "the origin that will be registered, when checking a local or staging copy",
    ),
  connectApp: () =>
    new Option("--connect-app <key>", "the application key in Connect's tool names"),
  connectServer: () =>
    new Option("--connect-server <key>", "the server key in Connect's tool names"),
  call: () =>
    repeatable(
      "--call <tool[=json]>",
      "call this tool; without JSON, arguments are generated (repeatable)",
    ),
  noCall: () => negation("--no-call", "call no tool, not even a read-only sample"),
  intrusive: () =>
    new Option(
      "--intrusive",
      "also send malformed signatures, which crash some servers (always on for loopback)",
    ),
  concurrency: () =>
    new Option("--concurrency <n>", "requests in flight (default: 6)").argParser(Number),
  format: () =>
    new Option("--format <name>", `${FORMATS.join(", ")} (default: text)`).argParser(parseFormat),
  output: () => repeatable("--output <format=file>", "also write that format (repeatable)"),
  strict: () => new Option("--strict", "a warning fails the verdict"),
  ignore: () => repeatable("--ignore <rule[:tool]>", "accept a known finding (repeatable)"),
  snapshot: () =>
    new Option("--snapshot <file>", "compare the tools with those that were registered"),
  updateSnapshot: () => new Option("--update-snapshot", "write the snapshot instead"),
  start: () => new Option("--start <command>", "start the server, check it and stop it"),
  header: () =>
    repeatable(
      "--header <name: value>",
      "a header for a gate in front of a staging copy (repeatable)",
    ),
  config: () => new Option("--config <file>", "the config to use"),
  dotenv: () => new Option("--dotenv <file>", "read environment variables from this file"),
  verbose: () => new Option("--verbose", "also list passes and exchanges"),
  noColor: () => negation("--no-color", "no colour"),
};

type OptionName = keyof typeof OPTIONS;

const REPORTING: OptionName[] = [
  "client",
  "connectApp",
  "connectServer",
  "format",
  "output",
  "strict",
  "ignore",
  "verbose",
  "noColor",
];

function flagsOf({ noColor, ...flags }: Flags & { noColor?: boolean }): Flags {
  return noColor ? { ...flags, color: false } : flags;
}

/** Each command is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command("mcp-dryrun")
    .description(
      "Checks whether Construct and Connect will accept an MCP server, and says what to change if not.",
    )
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  function command(usage: string, description: string, options: OptionName[] = []): Command {
    const added = program
      .command(usage, { isDefault: usage.startsWith("check") })
      .description(description);
    for (const name of options) added.addOption(OPTIONS[name]());
    return added;
  }

  const check = command(
    "check [url]",
    "probe the URL, or the config's servers (default)",
    Object.keys(OPTIONS) as OptionName[],
  )
    .addHelpText("after", FOOTER)
    .allowExcessArguments()
    .action(async (url: string | undefined, flags: Flags) => {
      const meant =
        url &&
        /^[a-z]+$/.test(url) &&
        nearest(
          url,
          program.commands.map((each) => each.name()),
        );
      if (meant && meant !== url)
        throw new UsageError(`unknown command "${url}"; did you mean "${meant}"?`);
      if (url?.endsWith(".json") && existsSync(url))
        throw new UsageError(`${url} is a file; try mcp-dryrun lint ${url}, or --config ${url}`);
      if (check.args.length > 1)
        throw new UsageError(
          `check takes one URL, not ${check.args.length} arguments; quote a value that has spaces`,
        );
      await (await import("./commands/check.ts")).checkCommand(url, flagsOf(flags));
    });

  command("demo", "check the bundled reference server", [
    ...REPORTING,
    "call",
    "noCall",
    "publicOrigin",
    "concurrency",
    "intrusive",
  ])
    .option("--fault <name>", "plant this fault in it")
    .option("--list", "list the faults")
    .action(async (flags: Flags) =>
      (await import("./commands/demo.ts")).demoCommand(flagsOf(flags)),
    );

  command("lint <file>", "apply the tool rules to a saved list (- for stdin)", [
    ...REPORTING,
    "config",
    "dotenv",
  ]).action(async (file: string, flags: Flags) =>
    (await import("./commands/lint.ts")).lintCommand(file, flagsOf(flags)),
  );

  command("call <url> <tool> [json]", "print what a client's agent gets from one call", [
    "connectApp",
    "connectServer",
    "header",
    "dotenv",
    "noColor",
  ])
    .requiredOption("--client <id>", "construct or connect")
    .action(async (url: string, tool: string, json: string | undefined, flags: Flags) =>
      (await import("./commands/call.ts")).callCommand(url, tool, json, flags),
    );

  command("explain [rule]", "describe one rule, or list them all", ["noColor"]).action(
    async (rule: string | undefined) =>
      (await import("./commands/explain.ts")).explainCommand(rule),
  );

  command("sign [body]", "print a Connect-Signature for the body, or stdin", ["dotenv"])
    .option("--offset <seconds>", "move the timestamp")
    .option("--timestamp <t>", "sign at this Unix time")
    .action(async (body: string | undefined, flags: object) =>
      (await import("./commands/sign.ts")).signCommand(body, flags),
    );

  command("init [url]", "write a starting config").action(async (url: string | undefined) =>
    (await import("./commands/init.ts")).initCommand(url),
  );

  // `check` is the default, so its options belong in the first help that anyone sees.
  return program.addHelpText(
    "after",
    () =>
      `\nOptions of check:${check.helpInformation().replace(/^[\s\S]*?Options:|^ +-h, --help.*\n/gm, "")}${FOOTER}`,
  );
}
