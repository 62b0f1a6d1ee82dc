// Checks a server.json against the MCP registry's own schema, which is read from the registry's Go module.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import Ajv from "ajv";
import addFormats from "ajv-formats";

const registry = "github.com/modelcontextprotocol/registry@v1.8.21";

export function checkServerJson(server) {
  const { Dir } = JSON.parse(execFileSync("go", ["mod", "download", "-json", registry], { encoding: "utf8" }));
  const date = server.$schema.split("/").at(-2);
  const schema = JSON.parse(readFileSync(join(Dir, "internal/validators/schemas", `${date}.json`), "utf8"));
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  if (!ajv.validate(schema, server)) throw new Error(`server.json does not fit the registry's schema: ${ajv.errorsText()}`);
}
