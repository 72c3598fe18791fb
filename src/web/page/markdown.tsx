import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

const all = (tokens: Token[] = []): ComponentChildren => (tokens as MarkedToken[]).map(nodeOf);

const rowOf = (tag: "th" | "td", cells: Tokens.TableCell[]): VNode => (
  <tr>{cells.map((cell) => h(tag, {}, all(cell.tokens)))}</tr>
);

/** Tokens become elements, never HTML. Tags, links and images are shown as they were written. */
function nodeOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "heading":
      return h(`h${Math.min(6, Math.max(3, token.depth + 1))}`, {}, all(token.tokens));
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, all(token.tokens));
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "table":
      return (
        <table>
          <thead>{rowOf("th", token.header)}</thead>
          <tbody>{token.rows.map((cells) => rowOf("td", cells))}</tbody>
        </table>
      );
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
    case "hr":
      return h(token.type, {});
    case "text":
      return token.tokens ? all(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

export const Markdown = ({ text }: { text: string }): VNode => (
  <div class="prose">{useMemo(() => all(Lexer.lex(text)), [text])}</div>
);
