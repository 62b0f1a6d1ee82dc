// Makes a release of what GoReleaser built: its archives, the npm packages, the MCP bundles, server.json and the checksums.
// `make dist` runs it from the repository's root, as: node packaging/pack.js FOLDER

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";

import { checkServerJson } from "./registry.js";

const built = "bin/goreleaser";
const dist = resolve(process.argv[2]);
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const { version } = readJson(`${built}/metadata.json`);
const artifacts = readJson(`${built}/artifacts.json`);

// Through sh, since on Windows both programs are batch files.
const run = (...line) => promisify(execFile)("sh", ["-c", '"$@"', "sh", ...line]);

/** Copies a template, with values in place of its words in capitals. */
function fill(template, to, values = {}) {
  const words = { VERSION: version, ...values };
  writeFileSync(to, readFileSync(`packaging/${template}`, "utf8").replace(new RegExp(Object.keys(words).join("|"), "g"), (word) => words[word]));
}

/** Puts a target's binary and its companions into a folder. */
function copyPayload({ path, goos, goarch }, to) {
  cpSync(`${built}/companions/${goos}_${goarch}`, to, { recursive: true });
  cpSync(path, join(to, basename(path)));
}

const inNodesTerms = ({ goos, goarch }) => ({ os: goos.replace("windows", "win32"), cpu: goarch.replace("amd64", "x64") });

const npmPack = (folder) => run("npm", "pack", "--ignore-scripts", "--pack-destination", dist, resolve(folder));

function packLauncher() {
  const folder = `${built}/npm/cli`;
  cpSync("packaging/npm", folder, { recursive: true });
  fill("npm/package.json", `${folder}/package.json`);
  return npmPack(folder);
}

function packPlatform(binary) {
  const { os, cpu } = inNodesTerms(binary);
  const folder = `${built}/npm/${os}-${cpu}`;
  copyPayload(binary, folder);
  const manifest = {
    name: `@mdbot/${os}-${cpu}`,
    version,
    description: `The binary of @mdbot/cli for ${os} on ${cpu}`,
    os: [os],
    cpu: [cpu],
    ...(os === "linux" && { libc: ["glibc"] }),
    preferUnplugged: true, // Yarn would keep it in a zip, from which it cannot run
  };
  writeFileSync(`${folder}/package.json`, JSON.stringify(manifest, null, 2));
  return npmPack(folder);
}

/** `mcpb pack` validates the manifest, and fails if it does not pass. */
function packBundle(binary) {
  const target = `${binary.goos}_${binary.goarch}`;
  const folder = `${built}/mcpb/${target}`;
  copyPayload(binary, `${folder}/server`);
  cpSync("app/public/_/icon-512.png", `${folder}/icon.png`);
  fill("mcpb/manifest.json", `${folder}/manifest.json`, { BINARY: basename(binary.path), PLATFORM: inNodesTerms(binary).os });
  return run("packaging/node_modules/.bin/mcpb", "pack", folder, join(dist, `mdbot_${version}_${target}.mcpb`));
}

const packagesInDist = () => readdirSync(dist).filter((name) => /^mdbot[_-].*\.(tar\.gz|zip|tgz|mcpb)$/.test(name));

mkdirSync(dist, { recursive: true });
for (const name of [...packagesInDist(), "checksums.txt"]) rmSync(join(dist, name), { force: true });

for (const { path, name } of artifacts.filter(({ type }) => type === "Archive")) cpSync(path, join(dist, name));
const binaries = artifacts.filter(({ type }) => type === "Binary");
await Promise.all([packLauncher(), ...binaries.map(packPlatform), ...binaries.map(packBundle)]);

fill("server.json", join(dist, "server.json"));
checkServerJson(readJson(join(dist, "server.json")));

const checksums = packagesInDist().map((name) => `${createHash("sha256").update(readFileSync(join(dist, name))).digest("hex")}  ${name}\n`);
writeFileSync(join(dist, "checksums.txt"), checksums.join(""));
console.log(`Version ${version} is in ${dist}:\n  ${readdirSync(dist).join("\n  ")}`);
