#!/usr/bin/env node
// Runs the binary that npm chose for this platform, and stays out of its way.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";

const require = createRequire(import.meta.url);
const { version, optionalDependencies } = require("./package.json");

function fail(message) {
  console.error(`mdbot: ${message}`);
  process.exit(1);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@mdbot/${platform}`;
  if (!(name in optionalDependencies)) {
    const supported = Object.keys(optionalDependencies).join(", ").replaceAll("@mdbot/", "");
    fail(`There is no binary for ${platform}, only for ${supported}. Build MD Bot from source.`);
  }
  let binary;
  try {
    binary = require.resolve(`${name}/mdbot${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    if (process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime) {
      fail("The binary for Linux needs glibc, which this system lacks. Build MD Bot from source.");
    }
    fail(`The package ${name}, which holds the binary, is not installed. It is an optional dependency: install again on this machine, without --omit=optional or --no-optional.`);
  }
  const installed = require(`${name}/package.json`).version;
  if (installed !== version) fail(`This launcher is version ${version}, and ${name} is ${installed}. Install both at one version.`);
  return binary;
}

const binary = findBinary();
// Before the child exists, so that no signal can end the launcher and leave the child behind.
const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) process.on(signal, forward);
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

function forward(signal) {
  // A terminal sends Ctrl-C to both processes, and mdbot takes a second one as an order to stop at once.
  if (signal !== "SIGINT" || !isatty(0)) child.kill(signal);
}

child.on("error", (error) => fail(`${binary} cannot be run (${error.code}). Install the package again.`));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 128 + constants.signals[signal];
  for (const forwarded of signals) process.off(forwarded, forward);
  if (signal) process.kill(process.pid, signal);
});
