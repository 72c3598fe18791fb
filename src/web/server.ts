import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Project } from "../runner/project.ts";
import { hideSecrets } from "../store/secrets.ts";
import { accessCheck, refuse } from "./access-check.ts";
import { api, type CliGuards } from "./api.ts";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#6b66f0"><circle cx="12" cy="6" r="5"/><circle cx="5.5" cy="17.5" r="5"/><circle cx="18.5" cy="17.5" r="5"/></svg>`;

const pageFor = (token: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Squad</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<link rel="stylesheet" href="/board.css?token=${token}">
<script type="module" src="/board.js?token=${token}"></script>
<body><noscript>The board needs JavaScript. In a terminal, run opencode-squad status.</noscript></body>
</html>`;

/** Serves the board until the process ends, and returns its address. The token is kept nowhere else. */
export async function serveBoard(
  project: Project,
  cliGuards: CliGuards,
  assets: string,
  port: number,
): Promise<string> {
  const token = randomBytes(24).toString("hex");
  const app = new Hono()
    .use(accessCheck(token))
    .get("/", (context) => context.html(pageFor(token)))
    .route("/api", api(project, cliGuards));
  for (const [name, type] of Object.entries({ "board.js": "text/javascript", "board.css": "text/css" })) {
    const text = gunzipSync(readFileSync(join(assets, `${name}.gz`))).toString();
    app.get(`/${name}`, (context) => context.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }
  app.all("*", () => refuse(404, "There is no such route."));
  app.onError((fault, context) => {
    const status = fault instanceof HTTPException ? fault.status : 500;
    const error = hideSecrets(project.dirs, fault.message);
    return context.req.path.startsWith("/api/") ? context.json({ error }, status) : context.text(error, status);
  });

  const server = createServer(getRequestListener(app.fetch)).listen(port, "127.0.0.1");
  await once(server, "listening");
  // Read once now, so that the first page does not wait for every journal and row.
  project.jobs.list();
  project.roster.rows();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`;
}
