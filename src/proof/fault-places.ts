import type { SyntaxNode, Tree } from "@lezer/common";
import { type Edit, FAULT_KINDS, FUNCTION, INCIDENTAL, isTailValue, THROWS } from "./fault-kinds.ts";
import { isInlineTest } from "./inline-tests.ts";
import type { Language } from "./languages.ts";

const INCIDENTAL_IF =
  /^if\W*((\w+\.)*(is_?)?(debug|verbose)|__name__|(typing\.)?TYPE_CHECKING|require\.main|import\.meta\.main)/i;

const NOT_CODE =
  /^(Import|Use|ExternCrate|Interface(Declaration$)|Ambient|Enum(Declaration|Item)|Type(Alias|Annotation|Def$|Decl|Item|Arg|Param)|Decorator$|Annotation$|Attribute$|InnerAttribute|MacroDefinition|Throw|Raise|Assert|Case(Label)?$|SwitchLabel|LiteralPattern|RangePattern)|Type$/;
const CALL = /^(Call|MethodInvocation|MacroInvocation|AssignStatement|Expr(ession)?Statement)/;
const LOOP = /^((While|Do|For)Statement|(While|Loop)Expression)$/;
const BODY = /^(Block|Body)$|Statement$/;
const INDEX = /^(Subscript|IndexExpr|SliceExpr|ArrayAccess|ArrayCreation|Range)/;

interface Place {
  inFunction?: boolean;
  /** In a returned value, which is what a test asserts on. */
  returned?: boolean;
  mayCrash?: boolean;
  /** The words in the conditions of the loops around it. */
  loopWords: string[];
}

/** What the children of `node` stand in. Undefined if they get no faults. */
function placeIn(node: SyntaxNode, outer: Place, text: string): Place | undefined {
  const { name, parent } = node;
  const start = text.slice(node.from, Math.min(node.to, node.from + 200));
  const isImport = name === "ExportDeclaration" && node.getChild("from");
  if (NOT_CODE.test(name) || isImport || isInlineTest(node, text) || start.startsWith("#![cfg(test)]"))
    return undefined;
  if ((CALL.test(name) && INCIDENTAL.test(start)) || (/^If/.test(name) && INCIDENTAL_IF.test(start))) return undefined;

  // A fault in a loop's heading, or in a statement that moves it on, could make it endless.
  if (LOOP.test(parent?.name ?? "") && !BODY.test(name)) return undefined;
  const subject = /^(Expr|Assign|Update|IncDec)/.test(name) && /^[-+*]*(?:this\.|self\.)?(\w+)/.exec(start)?.[1];
  if (subject && outer.loopWords.includes(subject)) return undefined;
  if (LOOP.test(name)) {
    const heading =
      name === "DoStatement" ? text.slice(node.getChild("while")?.to, node.to) : start.replace(/\n.*/s, "");
    if (!/^for\b.*(\b(in|of|range)\b| : |;.*;.*[-+])/.test(heading))
      return { ...outer, mayCrash: true, loopWords: [...outer.loopWords, ...(heading.match(/\w+/g) ?? [])] };
  }

  if (FUNCTION.test(name) && (name !== "Property" || node.getChild("Block"))) return { ...outer, inFunction: true };
  if (INDEX.test(name)) return { ...outer, mayCrash: true };
  if (name.startsWith("Return") || isTailValue(node)) return { ...outer, returned: true };
  // Each part of a refusal's condition could make it throw at every caller.
  const next = node.nextSibling;
  const refuses = /^If/.test(parent?.name ?? "") && next && THROWS.test(text.slice(next.from, next.to));
  return refuses ? { ...outer, mayCrash: true } : outer;
}

/** Every fault that fits a place in a file, and the positions that the grammar could not read. */
export function editsIn(tree: Tree, text: string, language: Language): { edits: Edit[]; errors: number[] } {
  const source = (node?: SyntaxNode | null): string => (node ? text.slice(node.from, node.to) : "");
  const edits: Edit[] = [];
  const errors: number[] = [];
  const places: Place[] = [];
  tree.iterate({
    enter({ node }) {
      if (node.type.isError) errors.push(node.from);
      const place = placeIn(node, places.at(-1) ?? { loopWords: [] }, text);
      if (!place) return false;
      places.push(place);
      for (const [name, faultAt] of FAULT_KINDS) {
        const edit = name.test(node.name) && faultAt(node, source, language);
        if (!edit) continue;
        // Outside a function, all but a changed value could stop the module from loading.
        const atLoad = !place.inFunction && /^(condition|call|assignment)/.test(edit.what);
        const mayCrash = Boolean(edit.mayCrash || place.mayCrash || atLoad);
        const rank = edit.rank + (place.returned ? 0 : 1.5) + (place.inFunction ? 0 : 1) + (mayCrash ? 10 : 0);
        edits.push({ ...edit, mayCrash, rank });
      }
      return true;
    },
    leave: () => void places.pop(),
  });
  return { edits, errors };
}
