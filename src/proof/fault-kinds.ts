import type { SyntaxNode } from "@lezer/common";
import type { Language } from "./languages.ts";

export interface Edit {
  from: number;
  to: number;
  code: string;
  what: string;
  /** Lower is more telling. */
  rank: number;
  mayCrash?: boolean;
}

type FaultKind = (
  node: SyntaxNode,
  source: (node?: SyntaxNode | null) => string,
  language: Language,
) => Edit | undefined;

const swaps = (list: string): [string, string][] => list.split(" ").map((pair) => pair.split(":") as [string, string]);
const bothWays = (list: string): Map<string, string> =>
  new Map(
    swaps(list).flatMap(([a, b]): [string, string][] => [
      [a, b],
      [b, a],
    ]),
  );

// A comparison becomes its opposite, since moving its boundary often changes nothing.
const COMPARISONS = bothWays("<:>= >:<= ==:!= ===:!==");
const LOGIC = bothWays("&&:|| and:or");
const ARITHMETIC = new Map(swaps("+:- -:+ *:+ /:* //:* %:/ **:* <<:>> >>:<< +=:-= -=:+= *=:+= /=:*= ++:-- --:++"));
const BOOLEANS = bothWays("true:false True:False");
const OPPOSITES = bothWays(
  "min:max Min:Max floor:ceil Floor:Ceil some:every any:all anyMatch:noneMatch is_some:is_none is_ok:is_err " +
    "startsWith:endsWith startswith:endswith starts_with:ends_with HasPrefix:HasSuffix padStart:padEnd " +
    "toUpperCase:toLowerCase upper:lower to_uppercase:to_lowercase ToUpper:ToLower trimStart:trimEnd lstrip:rstrip",
);

/** Calls whose arguments no test is expected to look at: logs, imports, error messages and capacities. */
export const INCIDENTAL =
  /^((\w+(\(\))?(\.|::))*_?(console|s?log|logger|logging|tracing|warnings|LOG|LOGGER|Log|Logger|System\.(out|err)|stderr)(\.|::)\w|(fmt\.Print\w*|e?print(ln|f)?|pprint|puts|log|debug|dbg|trace|require|import|panic|make|errors\.New|fmt\.Errorf|\w+::with_capacity)!?\s*\(|(info|warn|error|todo|unreachable|unimplemented|cfg|env|include\w*|(debug_)?assert\w*)!|fmt\.Fprint\w*\(os\.Stderr|Object\.defineProperty\(exports|__\w+__\s*=)/;
export const FUNCTION = /^(Function(Decl|Def|Expr|Item|Lit)|Method(Decl)|Constructor|Arrow|Lambda|Closure|Property$)/;
const BINARY = /^BinaryExp/;
const STRING = /^(String|RawString|StringLiteral|TemplateString|FormatString)$/;
const USES_CALLBACK = /\.(map|flatMap|filter|find\w*|some|every|reduce)$/;
const ASSIGNS = /^[\w.]+\s*=[^=]/;
/** The start of a branch that throws, after any comments. */
export const THROWS = /^([\s{:]|(\/\/|#).*\n)*(throw|raise|panic)\b/;
/** A test of presence, type or size, on which the code after it relies. */
const GUARD =
  /\b(null|undefined|None|nil|ok|typeof|instanceof|isinstance|hasattr|in|len|length|size|is_?[A-Za-z]+|has)\b|(^|&&|\|\||\band|\bor)[\s(!]*(not )?[\w.?]+[\s)]*($|&&|\|\||and\b|or\b)/;

/** Only inserts where it can, so that the other lines of a long statement need not have changed. */
function wrap({ from, to }: SyntaxNode, code: string, template: string): Pick<Edit, "from" | "to" | "code"> {
  const [open = "", close = ""] = template.split("$");
  return close ? { from, to, code: open + code + close } : { from, to: from, code: open };
}

const swap = (
  { from, to }: SyntaxNode,
  old: string,
  code: string | undefined,
  rank: number,
  mayCrash = false,
): Edit | undefined =>
  code === undefined ? undefined : { from, to, code, what: `\`${old}\` to \`${code}\``, rank, mayCrash };

const condition: FaultKind = (node, source, { negated, never }) => {
  const isChoice = /^(Conditional|Ternary)Expression$/.test(node.parent?.name ?? "");
  let test = isChoice && node.name === "LogicOp" ? node.prevSibling : node.nextSibling;
  if (node.name === "LogicOp" && !(isChoice && source(node) === "?")) return undefined;
  // Go allows a statement before the condition.
  if (test?.nextSibling?.name === ";") test = test.nextSibling.nextSibling;
  else if (test?.name === "VarDecl") test = test.nextSibling;
  const code = source(test);
  // A condition that binds a name cannot be negated.
  if (!test || /\blet\b|\binstanceof [\w.<>?]+ \w/.test(code)) return undefined;
  const keepsBrackets = test.name === "ParenthesizedExpression";
  const shaped = (template: string): string => (keepsBrackets || isChoice ? `(${template})` : template);
  // Negated, a refusal would throw at every caller, which even a test without assertions notices.
  if (THROWS.test(source(test.nextSibling)))
    return { ...wrap(test, code, shaped(never)), what: "condition never holds", rank: 4, mayCrash: GUARD.test(code) };
  return { ...wrap(test, code, shaped(negated)), what: "condition negated", rank: 2, mayCrash: GUARD.test(code) };
};

const operator: FaultKind = (node, source, { operators, joinsWithPlus }) => {
  const { parent, nextSibling } = node;
  const [old, whole] = [source(node), source(parent)];
  if (!parent || !/^(Binary|Assign|Update|Postfix|IncDec)/.test(parent.name)) return undefined;
  const relied = GUARD.test(whole.slice(0, 300));
  if (COMPARISONS.has(old)) return swap(node, old, COMPARISONS.get(old), 2, relied);
  if (LOGIC.has(old)) return swap(node, old, LOGIC.get(old), 3, relied);
  // Text cannot be subtracted, and `a+-b` must not become `a--b`.
  if (/["'`]/.test(whole) || (nextSibling?.from === node.to && /^[-+*/]/.test(source(nextSibling)))) return undefined;
  return swap(
    node,
    old,
    operators?.[old] ?? ARITHMETIC.get(old),
    1,
    joinsWithPlus && old.startsWith("+") && !/\b\d/.test(whole),
  );
};

const number: FaultKind = (node, source) => {
  const [, whole, rest] = /^(0|[1-9]\d{0,8})(\.\d+|L)?$/.exec(source(node)) ?? [];
  // In Rust, `pair.0` is a field.
  if (!whole || node.parent?.name === "FieldExpression") return undefined;
  // -1 often means "all" or "none", and so does -2.
  if (source(node.parent) === "-1") return swap(node.parent ?? node, "-1", "0", 3);
  // Downwards, so that it still fits its type, but never to zero, which could be a divisor.
  const other = Number(whole) + (Number(whole) < 2 ? 1 : -1);
  return swap(node, source(node), other + (rest ?? ""), 3);
};

const string: FaultKind = (node, source) => {
  const { parent, prevSibling } = node;
  const quote = /("""|'''|["'`])#*$/.exec(source(node));
  const isKey = node.nextSibling?.name === ":" && !prevSibling?.name.endsWith("Op");
  // On its own, a string is a docstring or a directive.
  const isAlone = parent?.name === "ExpressionStatement" || parent?.name === "TaggedTemplateExpression";
  if (!quote || isKey || isAlone) return undefined;
  const at = node.from + quote.index;
  // Anywhere else it may name a file, a key or an encoding.
  const isValue =
    BINARY.test(parent?.name ?? "") ||
    /^(Return|Arrow|Conditional|Ternary|ParenthesizedTokens)/.test(parent?.name ?? "");
  return { from: at, to: at, code: "X", what: "`X` added to the string", rank: 3, mayCrash: !isValue };
};

const callee: FaultKind = (node, source) => {
  const old = source(node);
  if (!OPPOSITES.has(old)) return undefined;
  const isMember = /^(Member|Field|Selector)Expr/.test(node.parent?.name ?? "") && node.prevSibling;
  const next = (isMember ? node.parent : node)?.nextSibling;
  // A bare name has its opposite in scope only if it is built in.
  const isKnown = isMember || node.name === "MethodName" || /^(min|max|any|all)$/.test(old);
  return isKnown && next?.name.startsWith("Arg") ? swap(node, old, OPPOSITES.get(old), 2) : undefined;
};

const statement: FaultKind = (node, source, { dropped, mustAssign, endsInValue }) => {
  const code = source(node);
  const inBlock = /^(Block|Body|ConstructorBody|Switch(Block|Body))$/.test(node.parent?.name ?? "");
  const sharesLine =
    node.parent?.name === "Body" &&
    !source(node.parent)
      .slice(0, node.from - node.parent.from)
      .includes("\n");
  const acts = /^(Call|MethodInv|Await|Assignment|Postfix|Update|Try)/.test(node.firstChild?.name ?? "");
  const assigns = node.name.startsWith("Assign") || node.firstChild?.name === "AssignmentExpression";
  const isValue = endsInValue && !code.endsWith(";");
  if (!inBlock || sharesLine || isValue || !(acts || assigns) || /^super\s*\(/.test(code)) return undefined;
  if (ASSIGNS.test(code) && (mustAssign || (node.name === "AssignStatement" && /^\w+\s*=/.test(code))))
    return undefined;
  const mayCrash =
    ASSIGNS.test(code) || !/^[\w.]+\.(push|append|add|insert|extend|sort|reverse|remove|delete|clear)\w*\(/.test(code);
  return { ...wrap(node, code, dropped), what: assigns ? "assignment dropped" : "call dropped", rank: 5, mayCrash };
};

/** The last expression of a Rust function. */
export const isTailValue = ({ name, parent, from }: SyntaxNode): boolean =>
  name === "ExpressionStatement" &&
  parent?.parent?.name === "FunctionItem" &&
  parent.getChildren(name).at(-1)?.from === from;

function resultType(inside: SyntaxNode): SyntaxNode | null | undefined {
  let owner = inside.parent;
  while (owner && !FUNCTION.test(owner.name)) owner = owner.parent;
  // Java has it before the name, Go and Rust before the body.
  return owner?.getChild(owner.name === "MethodDeclaration" ? "Definition" : "Block")?.prevSibling;
}

const value: FaultKind = (node, source, { discarded, wrongValues }) => {
  const code = source(node);
  if (/^(;|null|undefined|None|void .*|\*|)$/.test(code) || node.type.isSkipped) return undefined;
  // The caller may use the value.
  if (discarded) return { ...wrap(node, code, discarded), what: "returned value dropped", rank: 2, mayCrash: true };
  const template = wrongValues?.find(([type]) => type.test(source(resultType(node))))?.[1];
  return template ? { ...wrap(node, code, template), what: "returned value changed", rank: 4.5 } : undefined;
};

const returned: FaultKind = ({ nextSibling }, ...rest) => (nextSibling ? value(nextSibling, ...rest) : undefined);

const tail: FaultKind = (node, source, language) =>
  isTailValue(node) && !/;$|\n/.test(source(node)) ? value(node, source, language) : undefined;

const arrowBody: FaultKind = (node, source, language) => {
  const holder = node.parent?.parent;
  // Most callbacks' values go unused, so no test could miss them.
  const isUnused = holder?.name === "ArgList" && !USES_CALLBACK.test(source(holder.prevSibling));
  const isSilent = node.nextSibling?.name === "Block" || INCIDENTAL.test(source(node.nextSibling));
  return isUnused || isSilent ? undefined : returned(node, source, language);
};

/** By the names that the grammars give their nodes. */
export const FAULT_KINDS: [RegExp, FaultKind][] = [
  [/^(if|elif|LogicOp)$/, condition],
  [/^((Compare|Logic|Arith|Bit|Update|Assign|IncDec)Op|and|or)$/, operator],
  [/^Bool(ean(Literal)?)?$/, (node, source) => swap(node, source(node), BOOLEANS.get(source(node)), 2)],
  [/^(Number|Integer|Float|(Integer|FloatingPoint)Literal)$/, number],
  [STRING, string],
  [/^((Property|Variable|Field|Method)Name|FieldIdentifier)$/, callee],
  [/^(Expr(ession)?Statement|Assign(Statement|ment))$/, statement],
  [/^return$/, returned],
  [/^ExpressionStatement$/, tail],
  [/^Arrow$/, arrowBody],
];
