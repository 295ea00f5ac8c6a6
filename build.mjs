// Builds dist/, after installing the dependencies if this is a fresh clone.
import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(dirname(fileURLToPath(import.meta.url)));
const require = createRequire(import.meta.url);
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

function installIfNeeded() {
  const needed = Object.keys(readJson("package.json").devDependencies);
  if (needed.every((name) => fs.existsSync(`node_modules/${name}`))) return;
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` passes down.
  run(
    "npm ci --include=dev --ignore-scripts --global=false --dry-run=false --prefix . --no-audit --no-fund",
  );
}

/** Compiling these at run time would take longer than all the requests of a check. */
function generateValidators() {
  const { Ajv } = require("ajv");
  const { Ajv2020 } = require("ajv/dist/2020");
  const standalone = require("ajv/dist/standalone");
  const options = { code: { source: true }, strict: false, validateFormats: false };
  const [ajv2020, ajv07, config] = [
    new Ajv2020(options),
    new Ajv(options),
    new Ajv({ ...options, verbose: true }),
  ];
  const sources = {
    "2020-12": standalone(
      ajv2020,
      ajv2020.getSchema("https://json-schema.org/draft/2020-12/schema"),
    ),
    "draft-07": standalone(ajv07, ajv07.getSchema("http://json-schema.org/draft-07/schema")),
    config: standalone(config, config.compile(readJson("config.schema.json"))),
  };
  for (const [name, source] of Object.entries(sources))
    fs.writeFileSync(`src/schema/generated/${name}.cjs`, source);
}

/** Large, and needed by few runs, so each is a file of its own that is imported when it is. */
const ON_DEMAND = { "./ajv.ts": "src/schema/ajv.ts", ora: "ora", "js-yaml": "js-yaml" };
const chunkOf = (specifier) => `chunks/${basename(specifier, ".ts")}`;

/** Packages load these at once, for features that go unused here: HTTP/2, and commands in other programs. */
const DEFERRED = /^\.\/client-h2(\.js)?$|^node:child_process$/;

const startUpSavings = {
  name: "start-up-savings",
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, kind, namespace, resolveDir }) => {
      if (namespace === "shim") return undefined;
      if (kind === "dynamic-import" && path in ON_DEMAND)
        return { path: `./${chunkOf(path)}.js`, external: true };
      const target = path.startsWith(".") ? join(resolveDir, path) : path;
      const load = `require(${JSON.stringify(target)})`;
      const shim = (contents) => ({
        path: `${kind} ${basename(path)}`,
        namespace: "shim",
        pluginData: contents,
      });
      if (kind === "require-call" && DEFERRED.test(path)) {
        return shim(
          `module.exports = new Proxy(() => {}, { get: (_, key) => ${load}[key], apply: (_, self, args) => ${load}(...args) });`,
        );
      }
      // An `import` of a built-in module loads every part of it, where `require` loads those that are used.
      return kind !== "require-call" && path.startsWith("node:")
        ? shim(`module.exports = ${load};`)
        : undefined;
    });
    build.onLoad({ filter: /./, namespace: "shim" }, ({ pluginData }) => ({
      contents: pluginData,
      resolveDir: ".",
    }));
  },
};

/** One file starts in half the time of its packages, and leaves nothing else to install. */
async function bundle() {
  const chunks = Object.entries(ON_DEMAND).map(([specifier, entry]) => [chunkOf(specifier), entry]);
  const { metafile } = await require("esbuild").build({
    entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts", ...Object.fromEntries(chunks) },
    outdir: "dist",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    minify: true,
    plugins: [startUpSavings],
    legalComments: "none",
    metafile: true,
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  });
  return Object.keys(metafile.inputs);
}

function writeLicences(inputs) {
  const folders = new Set(
    inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = readJson(join(folder, "package.json"));
    const file = fs.readdirSync(folder).find((each) => /^licen[sc]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  fs.writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
}

/** Only those that index.d.ts leads to are kept. */
function writeDeclarations() {
  const scratch = "dist/all-types";
  run(
    `"${process.execPath}" node_modules/typescript/bin/tsc --declaration --emitDeclarationOnly --stripInternal --noCheck --outDir ${scratch}`,
  );
  const files = new Set(["index.d.ts"]);
  for (const file of files) {
    const source = fs.readFileSync(join(scratch, "src", file), "utf8");
    for (const [, path] of source.matchAll(/from "(\.[^"]+)\.ts"/g))
      files.add(join(dirname(file), `${path}.d.ts`));
    fs.mkdirSync(dirname(join("dist/types", file)), { recursive: true });
    fs.writeFileSync(join("dist/types", file), source.replaceAll('.ts"', '.js"'));
  }
  fs.rmSync(scratch, { recursive: true });
}

installIfNeeded();
fs.rmSync("dist", { recursive: true, force: true });
generateValidators();
writeLicences(await bundle());
writeDeclarations();
