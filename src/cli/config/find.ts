import { basename, extname, relative } from "node:path";
import { Explorer } from "cosmiconfig/dist/Explorer.js";
import { parseJson } from "../../check/json-input.ts";
import { UsageError } from "../../model/usage-error.ts";
import { systemReason } from "../files.ts";
import { parseYaml } from "./yaml.ts";

const NAME = "mcp-dryrun";
const MAX_CONFIG_BYTES = 1024 * 1024;
const EXTENSIONS = [".json", ".yaml", ".yml"];
const SEARCH_PLACES = [
  "package.json",
  `.${NAME}rc`,
  ...[`.${NAME}rc`, `.config/${NAME}rc`, `${NAME}.config`].flatMap((stem) =>
    EXTENSIONS.map((extension) => stem + extension),
  ),
];

export interface ConfigFile {
  path: string;
  /** As the user would write it. */
  name: string;
  content: unknown;
}

async function load(path: string, text: string): Promise<unknown> {
  const name = relative(".", path);
  // A package.json that does not concern us may be in any state.
  if (basename(path) === "package.json" && !new RegExp(`"${NAME}"\\s*:\\s*\\{`).test(text))
    return {};
  if (text.length > MAX_CONFIG_BYTES) throw new UsageError(`${name} is larger than 1 MiB`);
  if (/^\.[cm]?[jt]s$/.test(extname(path)))
    throw new UsageError(`${name}: a config is JSON or YAML, not code`);
  return extname(path) === ".json" ? parseJson(text, name) : parseYaml(text, name);
}

/** The named file, or else the first of the usual ones in the current folder. */
export async function findConfig(file?: string): Promise<ConfigFile | undefined> {
  const explorer = new Explorer({
    moduleName: NAME,
    searchPlaces: SEARCH_PLACES,
    searchStrategy: "none",
    loaders: { default: load },
    transform: (result) => result,
    ignoreEmptySearchPlaces: true,
    mergeImportArrays: true,
    mergeSearchPlaces: false,
    cache: false,
  });
  const found = await (file === undefined ? explorer.search(".") : explorer.load(file)).catch(
    (error) => {
      throw error instanceof UsageError
        ? error
        : new UsageError(`cannot read the config${file ? ` ${file}` : ""}: ${systemReason(error)}`);
    },
  );
  if (file !== undefined && found?.config === undefined)
    throw new UsageError(`${file} holds no ${NAME} config`);
  return found
    ? { path: found.filepath, name: relative(".", found.filepath), content: found.config }
    : undefined;
}
