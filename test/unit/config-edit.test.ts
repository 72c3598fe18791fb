import { resolve } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { repointed, withEntry, withoutEntries } from "../../src/cli/setup/entry.ts";
import { parseJsonc } from "../../src/cli/setup/jsonc.ts";
import { withModel } from "../../src/cli/setup/pick-models.ts";

const COPY = resolve("/project/.opencode-squad");
const US = '"./.opencode-squad"';
const configOf = (text: string) => parseJsonc(resolve("/project/opencode.json"), text);
const pluginsOf = (text: string) => parse(text.replace("\uFEFF", ""), [], { allowTrailingComma: true })?.plugin ?? [];

const gap = fc
  .array(fc.constantFrom(" ", "\t", "\n", "\r\n", "\n  ", "// a, ] }\n", "/* , */", "/* two\nlines */"), {
    maxLength: 3,
  })
  .map((parts) => parts.join(""));

const container = (open: string, close: string, items: fc.Arbitrary<string[]>) =>
  fc.tuple(items, fc.infiniteStream(gap), fc.boolean()).map(([list, gaps, trailingComma]) => {
    const next = () => gaps.next().value;
    const body = list.map((item) => next() + item + next()).join(",");
    return open + body + (trailingComma && list.length > 0 ? "," : "") + next() + close;
  });

const list = (...always: string[]) =>
  container(
    "[",
    "]",
    fc
      .subarray(['"a"', '["b", {"x": 1}]', '"c//d"'])
      .chain((some) => fc.shuffledSubarray([...some, ...always], { minLength: some.length + always.length })),
  );

const config = container(
  "{",
  "}",
  list().chain((plugins) => fc.shuffledSubarray(['"model": "é/ü"', `"plugin": ${plugins}`, '"agent": {"plugin": []}'])),
);

test("adding the entry and taking it out gives back any config byte for byte", () => {
  const file = fc.tuple(
    fc.constantFrom("", "\uFEFF"),
    gap,
    fc.oneof({ arbitrary: config, weight: 9 }, fc.constant("")),
    gap,
  );
  fc.assert(
    fc.property(file, (parts) => {
      const text = parts.join("");
      const { config: edited, made } = withEntry(configOf(text), COPY, "schema");
      expect(pluginsOf(edited.text)).toEqual([...pluginsOf(text), JSON.parse(US)]);
      expect(repointed(edited, COPY).text).toBe(edited.text);
      expect(withoutEntries(edited, made).text).toBe(text);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("taking the entry from anywhere in a list keeps the other entries and every comment", () => {
  const comments = (text: string) => text.match(/\/\/ a.*|\/\*[\s\S]*?\*\//g);
  fc.assert(
    fc.property(list(US), (plugins) => {
      const text = `{"plugin": ${plugins}}`;
      const rest = withoutEntries(configOf(text), "entry").text;
      expect(pluginsOf(rest)).toEqual(pluginsOf(text).filter((entry: unknown) => entry !== JSON.parse(US)));
      expect(comments(rest)).toEqual(comments(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['{"plugin": ["a"]}', `{"plugin": ["a", ${US}]}`],
  [
    '{\r\n\t"plugin": [\r\n\t\t"a" // mine\r\n\t]\r\n}',
    `{\r\n\t"plugin": [\r\n\t\t"a", // mine\r\n\t\t${US}\r\n\t]\r\n}`,
  ],
  ['{\n    "port": {env:PORT},\n}\n', `{\n    "port": {env:PORT},\n    "plugin": [${US}],\n}\n`],
])("the entry is laid out like its neighbours in %j", (before, after) => {
  expect(withEntry(configOf(before), COPY, "schema").config.text).toBe(after);
});

test("a picked model leaves the other settings as they are", () => {
  const pick = (text: string) =>
    withModel(withModel(configOf(text), "explorer", "p/cheap"), "reviewer", "p/strong").text;
  expect(pick("")).toBe('{\n  "models": {\n    "explorer": "p/cheap",\n    "reviewer": "p/strong"\n  }\n}\n');
  expect(pick('{"models": {"reviewer": ["a/b"]} /* mine */}')).toBe(
    '{"models": {"reviewer": "p/strong", "explorer": "p/cheap"} /* mine */}',
  );
});
