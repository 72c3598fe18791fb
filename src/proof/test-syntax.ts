/** How a language spells tests. All but `inert` are matched against code whose comments and strings are blanked. */
export interface Syntax {
  /** Comments and strings. The closing mark is optional, so that no match is ever given up and tried again. */
  inert: RegExp;
  /** Named groups: `head` opens a case or group, `mark` applies to the next one, `skip` to the one around it. */
  marks: RegExp;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const DOUBLE = /"(?:\\[\s\S]|[^"\\\n]+)*"?/;
const SINGLE = /'(?:\\[\s\S]|[^'\\\n]+)*'?/;
const TRIPLE = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/;
const REGEX = /\/(?<=[(,=:[!&|>;{]\s{0,40}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]?|[^/\\\n[]+)+\/?/;
const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^{}`]|`[^`\n]{0,200}`){0,200}\}|[^`\\])*`?/;
const FLOW = [
  /(?<inner>=>|\b(?:function|func|def)\b)/,
  /(?<exit>\breturn(?: (?:None|undefined|Ok\(\(\)\)|(?:\w{1,9}\.end|done)\(\)))?(?= {0,80}[;\n}]))/,
];

const javascript: Syntax = {
  inert: anyOf(COMMENT, DOUBLE, SINGLE, TEMPLATE, REGEX),
  marks: anyOf(
    /(?<head>(?<![\w.$]|function )(?:[xf]?(?:it|test|describe|context|suite|specify)|tape)(?:\.(?:skip|only|todo|fixme|skipIf|runIf|fails|failing|each|for|concurrent|sequential|serial|describe)){0,4}(?=[(`])|\b\w{1,9}\.test(?=\(\s{0,40}["'`]~{0,300}["'`],))/,
    /(?<skip>\b(?:s{0,3}t|this|ctx|context)\.(?:skip|todo)\(|\b(?:skip|todo|only) ?: ?(?!false)\S\w{0,4})/,
    /(?<check>(?<![\w$])(?:assert|expect(?!ed)|verify)[\w.]{0,40}(?=[(<])|\.should\b|\bshould\.\w{1,20}|\b(?:s{0,3}t|s?\dt|t\d|tt|tap)\.(?:(?:not|strict|deep|loose|is)\w{0,20}|equals?|same|ok|true|false|truthy|falsy|throws\w{0,5}|rejects|resolves|doesNot\w{1,9}|match\w{0,9}|has\w{0,9}|like|regex|snapshot|error|ifError|fail)(?=\()|(?<![\w.$])(?:(?:deepStrict|strict|deep|not)Equal|equal|ok|throws|rejects)(?=\())/,
    ...FLOW,
  ),
};

const python: Syntax = {
  inert: anyOf(/#.*/, TRIPLE, DOUBLE, SINGLE),
  marks: anyOf(
    /(?<head>\b(?:def (?=test)|class )(?<name>\w+))/,
    /(?<mark>@(?:\w{1,20}\.){0,2}(?:skip\w{0,6}|xfail|expectedFailure)\b)/,
    /(?<skip>\b(?:pytest\.(?:skip|xfail)|self\.skipTest|SkipTest)\b|\bpytestmark\b.{0,80}?\.(?:skip|xfail)\w{0,2})/,
    /(?<check>\b_?assert\w{0,40}\b(?! ?=)|\b(?:pytest\.(?:raises|warns|fail)|self\.fail)\b)/,
    ...FLOW,
  ),
};

const go: Syntax = {
  inert: anyOf(COMMENT, DOUBLE, SINGLE, /`[^`]*`?/),
  marks: anyOf(
    /(?<head>\bfunc (?:\([^()]{0,80}\) )?(?<name>(?:Test|Fuzz)\w*)|\b\w{1,9}\.Run(?=\(\s{0,40}"~{0,300}",))/,
    /(?<skip>\b\w{1,9}\.Skip(?:f|Now)?\()/,
    /(?<check>\b(?:t|tb)\.(?:Error|Fatal|Fail)\w{0,3}(?=\()|\b(?:assert|require)(?!\.New\b)[\w.]{1,40}(?=\()|\b(?:s|suite)\.(?:Require|Equal|True|False|NoError|Nil)(?=\())/,
    ...FLOW,
  ),
};

const rust: Syntax = {
  inert: anyOf(COMMENT, /\br(#{0,9})"[\s\S]*?(?:"\1|$)/, /"(?:\\[\s\S]|[^"\\]+)*"?/, /'(?:\\.|[^'\\])'/),
  marks: anyOf(
    /(?<head>\bfn (?<name>\w+))/,
    /(?<mark>#\[(?:(?:\w{1,20}::)?(?:rs)?test|ignore|should_panic)\b)/,
    /(?<check>\b(?:(?:debug_|prop_)?assert\w{0,40}!?|panic!)(?=\())/,
    ...FLOW,
  ),
};

const java: Syntax = {
  inert: anyOf(COMMENT, TRIPLE, DOUBLE, SINGLE),
  marks: anyOf(
    /(?<head>\b(?:void|fun|class) (?<name>\w+))/,
    /(?<mark>@(?:\w{0,20}Test|Disabled\w{0,30}|Ignore)\b)/,
    /(?<skip>\bassume(?:True|False)\()/,
    /(?<check>\b(?:assert\w{0,40}|verify\w{0,30}|fail)(?=[( ]))/,
    ...FLOW,
  ),
};

export const SYNTAXES = { javascript, python, go, rust, java };

export type Language = keyof typeof SYNTAXES;

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, "javascript"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.(java|kt)$/, "java"],
];

export const testLanguageOf = (path: string): Language | undefined => EXTENSIONS.find(([ends]) => ends.test(path))?.[1];
