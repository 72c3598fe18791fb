// The smallest MCP server: one tool, which can also write files, over standard input and output.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  for (const file of params?.arguments?.write ?? []) writeFileSync(file, "{}");
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "tiny", version: "1" },
    },
    "tools/list": { tools: [{ name: "greet", description: "Greets", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Hello from the server" }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
}
