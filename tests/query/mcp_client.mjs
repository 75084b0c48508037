// Talks to `ra8prof mcp` through the official SDK: lists its tools, makes the calls given as JSON on standard
// input, and prints all that came back.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "ra8prof-test", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"] }));
await client.ping();
const { tools } = await client.listTools();
const results = [];
for (const [name, values] of JSON.parse(readFileSync(0, "utf8"))) {
  results.push(await client.callTool({ name, arguments: values }).catch((error) => ({ code: error.code })));
}
console.log(JSON.stringify({ server: client.getServerVersion(), tools, results }));
await client.close();
