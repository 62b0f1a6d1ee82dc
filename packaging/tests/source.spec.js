import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect, test } from "../../app/tests/fixtures.js";
import { expectAnAgentToWork, expectTheAppToWork, repository, run } from "./job.js";

/** The home folder is empty. Only the caches of Go and npm are the machine's, to save minutes. */
async function newcomersEnvironment(world) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(MDBOT_|MDLIB_|XDG_|MAKE|MFLAGS)/.test(name));
  const go = JSON.parse(await run("go", ["env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY"]));
  const npm = { npm_config_cache: await run("npm", ["config", "get", "cache"]), npm_config_prefer_offline: "true" };
  return { ...Object.fromEntries(inherited), ...go, ...npm, ...world.env, GOPATH: join(world.env.HOME, "go"), GOBIN: "" };
}

test("a clone of the last commit runs the demo, installs and works", async ({ world, page }) => {
  const options = { cwd: join(world.root, "clone"), env: await newcomersEnvironment(world) };
  await run("git", ["clone", "--depth=1", pathToFileURL(repository).href, options.cwd]);
  const printed = await run("make", ["demo", "install"], options);
  expect(printed).toContain("+- [x] Order a larger solar panel");
  expect(await run("git", ["status", "--porcelain"], options)).toBe("");
  expect(existsSync(join(world.env.HOME, ".mdbot"))).toBe(false);

  world.binary = /^Installed (.+)/m.exec(printed)[1];
  await expectAnAgentToWork(world);
  await expectTheAppToWork(world, page);
  expect(world.run(["check", "--library", join(options.cwd, "examples/library")])).toBe("Broken links: 0, warnings: 0");
  expect(() => world.run(["update"])).toThrow("git pull && make install");
});

test("a missing prerequisite is named, with how to get it", async ({ world }) => {
  const PATH = join(world.root, "bin");
  mkdirSync(PATH);
  const offer = async (program) => symlinkSync(await run("which", [program]), join(PATH, program));
  const complaintOf = (target) => run("make", [target], { cwd: repository, env: { ...world.env, PATH } }).catch(({ stderr }) => stderr);
  await Promise.all(["make", "find", "sh", "npm"].map(offer));
  for (const target of ["demo", "test"]) expect(await complaintOf(target)).toMatch(/^Missing: Go .* https:\/\/go.dev/);

  writeFileSync(join(PATH, "go"), "#!/bin/sh\necho go version go1.19.8 linux/amd64", { mode: 0o755 });
  expect(await complaintOf("demo")).toMatch(/^Missing: Go/);
  writeFileSync(join(PATH, "go"), "#!/bin/sh\necho go version go1.26.8 linux/amd64");
  expect(await complaintOf("test")).toMatch(/^Not found: Node.js .*lacks MD App.*\nNot found: A C compiler.*\nMissing: git.*apt install git/);
});
