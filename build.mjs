// Builds dist/, after installing the dependencies if this is a fresh clone.
import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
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

/** One bundle starts in half the time of its packages, and leaves nothing else to install. */
function bundle() {
  const { metafile } = require("esbuild").buildSync({
    entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    minifyWhitespace: true,
    minifySyntax: true,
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
writeLicences(bundle());
writeDeclarations();
