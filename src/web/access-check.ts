import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { hashOf } from "../base/text.ts";

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "x-content-type-options": "nosniff",
  // Not no-referrer, under which some browsers send the page's own requests with `Origin: null`.
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/** Any port, so that the board can be reached through a tunnel. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

export function refuse(status: 400 | 401 | 403 | 404 | 409, message: string): never {
  throw new HTTPException(status, { message });
}

const digestOf = (text: string): Buffer => Buffer.from(hashOf(text));

/** There is no cookie, since a browser would send it to every other port of this machine too. */
export const accessCheck =
  (token: string): MiddlewareHandler =>
  async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { host = "", origin, authorization = "" } = context.req.header();
    // A foreign page can point its own name at 127.0.0.1, but cannot change the Host that the browser sends.
    if (!LOOPBACK.test(host)) refuse(403, "The Host must be 127.0.0.1 or localhost.");
    if (origin !== undefined && origin !== `http://${host}`) refuse(403, "The Origin must be the board's own.");
    const given = /^Bearer (.*)$/i.exec(authorization)?.[1] ?? context.req.query("token") ?? "";
    if (!timingSafeEqual(digestOf(given), digestOf(token)))
      refuse(
        401,
        "The token is missing or wrong. Open the address that `opencode-squad web` printed; each start makes a new one.",
      );
    await next();
  };
