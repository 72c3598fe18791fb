import { extname } from "node:path";
import type { Parser } from "@lezer/common";

export interface Language {
  /** By dynamic import, so that only a proof pays for a grammar. */
  parser(): Promise<Parser>;
  /** In the templates, `$` stands for the code as it is. */
  negated: string;
  /** A condition that never holds. */
  never: string;
  /** A statement that does not run. It stays in place, so that its variables and imports are still used. */
  dropped: string;
  /** A returned value thrown away, where that compiles whatever its type. */
  discarded?: string;
  /** Elsewhere, by the declared type of the result: another value of that type. */
  wrongValues?: [type: RegExp, template: string][];
  /** A variable that may be unassigned does not compile. */
  mustAssign?: boolean;
  /** The last expression of a block is its value. */
  endsInValue?: boolean;
  /** `+` also joins lists and text, and only a run shows that they cannot be subtracted. */
  joinsWithPlus?: boolean;
  /** Where the usual swap of an operator would crash. */
  operators?: Record<string, string>;
}

export const MAX_PARSED_BYTES = 1_000_000;

const C_LIKE = { negated: "!($)", never: "false && ($)" };

const COMPILED: Omit<Language, "parser" | "dropped"> = {
  ...C_LIKE,
  wrongValues: [
    [/^bool(ean)?$/, "!($)"],
    [/^(u?int\d*|long|[iu](\d+|size))$/, "($) ^ 1"],
    [/^(float(32|64)|double|f32|f64)$/, "($) + 1.0"],
    [/^[Ss]tring$/, '($) + "X"'],
  ],
};

const script = (dialect: string): Language => ({
  ...C_LIKE,
  parser: async () => (await import("@lezer/javascript")).parser.configure({ dialect }),
  // After a literal `false`, TypeScript takes code for unreachable and stops narrowing its types.
  never: "($) && !1",
  dropped: "if (0) $",
  discarded: dialect.includes("ts") ? "void ($) as never" : "void ($)",
  mustAssign: dialect.includes("ts"),
});

const LANGUAGES: [RegExp, Language][] = [
  [/^\.([cm]?js|jsx)$/, script("jsx")],
  [/^\.[cm]?ts$/, script("ts")],
  [/^\.tsx$/, script("ts jsx")],
  [
    /^\.py$/,
    {
      parser: async () => (await import("@lezer/python")).parser,
      negated: "not ($)",
      never: "($) and False",
      dropped: "if False: $",
      discarded: "($, None)[-1]",
      joinsWithPlus: true,
    },
  ],
  [/^\.go$/, { ...COMPILED, parser: async () => (await import("@lezer/go")).parser, dropped: "if false { $ }" }],
  [
    /^\.rs$/,
    {
      ...COMPILED,
      parser: async () => (await import("@lezer/rust")).parser,
      dropped: "if false { $ }",
      mustAssign: true,
      endsInValue: true,
      // An unsigned number panics below zero.
      operators: { "+": "*", "+=": "*=" },
    },
  ],
  [
    /^\.java$/,
    {
      ...COMPILED,
      parser: async () => (await import("@lezer/java")).parser,
      dropped: "if (false) $",
      mustAssign: true,
    },
  ],
];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(([extension]) => extension.test(extname(path)))?.[1];
