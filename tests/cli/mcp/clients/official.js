// The official clients against the program that CAGECHECK names. `make test-clients` runs this.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";

import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const NEWEST = "2026-07-28";
const clients = [
  ["sdk 1", Client1, Transport1, {}],
  ["client 2, with a handshake", Client2, Transport2, {}, "2025-11-25"],
  ["client 2, auto", Client2, Transport2, { versionNegotiation: { mode: "auto" } }, NEWEST],
  ["client 2, pinned", Client2, Transport2, { versionNegotiation: { mode: { pin: NEWEST } } }, NEWEST],
];

for (const [name, Client, Transport, options, revision] of clients) {
  test(name, async (t) => {
    const home = fs.mkdtempSync(path.join(os.tmpdir(), "cagecheck-test-"));
    const root = path.join(home, "root");
    fs.mkdirSync(root);
    const client = new Client({ name: "test", version: "1" }, options);
    const faults = [];
    client.onerror = (fault) => faults.push(fault);
    t.after(async () => {
      await client.close();
      fs.rmSync(home, { recursive: true });
    });
    await client.connect(new Transport({
      command: process.env.CAGECHECK,
      args: ["mcp", "--root", root],
      env: { HOME: home, TMPDIR: home, PATH: "/usr/bin:/bin" },
    }));
    if (revision) assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.equal(client.getServerVersion().name, "cagecheck");
    assert.equal((await client.listTools()).tools.length, 6);

    const call = (name, args, more) =>
      client.callTool({ name, arguments: args }, ...(Client === Client1 ? [undefined] : []), more);
    const said = async (...given) => (await call(...given)).content[0].text;
    assert.match(await said("write_file", { path: "a.txt", content: "A" }), /^Made a.txt/);
    assert.match(await said("read_file", { path: "../b.txt" }), /^path escapes sandbox/);
    assert.equal(await said("read_file", { path: "a.txt" }), "1: A");
    assert.equal(await said("list_dir", {}), "a.txt");

    const sources = { PASSED: "print(1)", HELD: "import socket", BLOCKED: "open('.env')" };
    await Promise.all(Object.entries(sources).map(async ([verdict, code]) => {
      const { isError, structuredContent: receipt } = await call("check_python", { code });
      assert.deepEqual([receipt.verdict, isError], [verdict, verdict !== "PASSED"]);
      assert.deepEqual((await call("get_receipt", { id: receipt.id })).structuredContent, receipt);
    }));
    assert.equal((await call("check_python", {})).isError, true);
    await assert.rejects(call("approve", {}), { code: -32602 });

    // An answer to the cancelled check would come before the next one's, and be a fault.
    const sleep = (seconds) => ({ code: `import time\ntime.sleep(${seconds})` });
    await assert.rejects(call("check_python", sleep(1), { signal: AbortSignal.timeout(100) }));
    assert.match(await said("check_python", sleep(1.5)), /^PASSED/);
    assert.deepEqual(faults, []);
  });
}
