import { type ParseError, printParseErrorCode } from "jsonc-parser";

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

/** Such as "comma expected". */
export const causeOf = ({ error }: ParseError): string =>
  printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
