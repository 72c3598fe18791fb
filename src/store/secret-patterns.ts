import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** A secret and where it starts. It never spans lines. */
export interface Found {
  index: number;
  value: string;
}

const STOCK_WORDS =
  /password|passwd|pass|secret|token|key|api|access|auth|your|my|goes|here|change|replace|me|example|sample|dummy|fake|placeholder|redacted|test(ing)?|dev(elopment)?|production|local(host)?|default|postgres|mysql|redis|root|admin|user|guest|true|false|none|null|undefined|required|string|x{3,}|^sk|[\W_]/gi;
const STANDS_FOR_ANOTHER =
  /^\$[A-Za-z_]+$|^\$[A-Z_\d]+$|\$[{(]|^[<{[%].*[>}\]%]$|^(\.{1,2}|~|\/[A-Za-z][a-z]+)\/|^\w+:\/\/[^@]*$|^(process|os|import|self|this|settings|config)\.|^-----BEGIN/;
const SECRET_NAME = /pass(word|wd|phrase)|secret|(^|_)(pass|pwd?|token)(_|$)/;
/** These also name sort keys and kinds of login. */
const KEY_NAME = /(^|_)((api)?keys?|auth|salt|credentials?)(_|$)/;
const ABOUT_A_SECRET =
  /public|publishable|_(url|uri|path|file|dir|name|id|host|type|header|prefix|ttl|expiry|in|length|limit|algorithm)$/;

export const isRandom = (value: string): boolean =>
  (value.match(/[A-Za-z\d]{20,}/g) ?? []).some((run) => /\d/.test(run) && /\D/.test(run));

/** Not a stock word, a placeholder, a variable or a path. */
export const isPlausible = (value: string): boolean =>
  value.replace(STOCK_WORDS, "") !== "" && (!STANDS_FOR_ANOTHER.test(value) || isRandom(value));

export function isSecretPair(name: string, value: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_").toLowerCase();
  if (value.length < 6 || ABOUT_A_SECRET.test(words)) return false;
  const looksLikeKey = /\d/.test(value) || value.length >= 16 || /api_?key/.test(words);
  return (SECRET_NAME.test(words) || (KEY_NAME.test(words) && looksLikeKey)) && isPlausible(value);
}

/** What the rules use of secretlint's own driver, which is asynchronous. A message's first field is the secret. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

let reports: { message: Record<string, string>; range: [number, number] }[] = [];
const context = {
  createTranslator: () => (_: string, fields: object) => fields,
  report: (report: (typeof reports)[number]) => reports.push(report),
};
// A comment may not switch hiding off. The rules for URLs and private keys give way to the patterns below, since
// they take the text around a password with it, know few schemes, and miss a key in a diff.
const scanners = (rules as unknown as Rule[])
  .filter(({ meta }) => !/filter-comments|basicauth|connection-string|privatekey/.test(meta.id))
  .map((rule) => rule.create(context, {}));

function tokensIn(content: string): Found[] {
  if (!/[\w+/-]{16}/.test(content)) return [];
  reports = [];
  for (const scanner of scanners) scanner.file({ content });
  return reports.map(({ message, range }) => {
    const [value = ""] = Object.values(message);
    return { index: content.indexOf(value, range[0]), value };
  });
}

// None of these takes in a `;` or a backtick, so that hiding cannot cover up a command in a line that is to be signed.
const URL_PASSWORD = /(:\/\/[^\s:/@"'`]{0,100}:)([^\s/"'`;|<>]{4,200})@(?=[\w[])/g;
const ASSIGNMENT =
  /(?<![\w$.-])([A-Z][A-Z\d_]{0,80}|--(?!env=|build-arg=)[a-z-]{1,40}|_auth\w{0,5})=(?:(\\?["'])([^\s"'`;\\]{6,4000}|[\w !.,-]{6,200})\2|([^\s"'`;|&<>()\\,]{6,})(\()?)/g;
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----)((?:(?!-----[BE])[\w\s+/=\\:,"'-]){40,20000})/g;
/** Without the sign that starts a line of a diff, or the `n` of an escaped line break. */
const KEY_LINE = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]{15,}=*|(?<!\\)[A-Za-z\d/][A-Za-z\d+/]{0,15}=+/g;

/** The secrets that their form gives away. A token of a known service counts even among the examples. */
export function patternsIn(text: string, examples?: Set<string>): Found[] {
  const found: Found[] = [];
  for (const { index, 1: start = "", 2: value = "" } of text.matchAll(URL_PASSWORD))
    if (isPlausible(value)) found.push({ index: index + start.length, value });
  for (const { index, 1: name = "", 2: quote = "", 3: quoted, 4: bare = "", 5: call } of text.matchAll(ASSIGNMENT)) {
    const value = quoted ?? bare;
    if (!call && isSecretPair(name, value)) found.push({ index: index + name.length + 1 + quote.length, value });
  }
  for (const { index, 1: header = "", 2: body = "" } of text.matchAll(PRIVATE_KEY))
    for (const line of body.matchAll(KEY_LINE))
      found.push({ index: index + header.length + line.index, value: line[0] });
  return [...tokensIn(text), ...found.filter(({ value }) => !examples?.has(value))];
}
