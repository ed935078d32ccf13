import { bomLength, NOT_UTF8 } from "../../../base/text";
import { sourceError, type Node, type SourceFile } from "./nodes";

export const MAX_NESTING = 200;

const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

export function isIdentifier(text: string): boolean {
  IDENTIFIER.lastIndex = 0;
  return IDENTIFIER.exec(text)?.[0] === text;
}

/** A position in source text. Between brackets a newline is space; in a body or an object it ends the item. */
export class Cursor {
  at = 0;
  /** The end of the last token. */
  end = 0;
  private multiline = false;
  private depth = 0;

  constructor(
    readonly file: SourceFile,
    readonly text = file.text,
    /** For text decoded from a string, whose offsets are not the file's: every node gets this range. */
    readonly within?: Node,
  ) {
    this.at = bomLength(text);
  }

  /** Skips space and comments, and gives the next character; empty at the end. */
  peek(multiline = this.multiline): string {
    const { text } = this;
    for (;;) {
      const character = text.charAt(this.at);
      if (
        character === " " ||
        character === "\t" ||
        character === "\u00A0" ||
        character === "\r" ||
        (multiline && character === "\n")
      )
        this.at++;
      else if (character === "#" || text.startsWith("//", this.at)) {
        const lineEnd = text.indexOf("\n", this.at);
        this.at = lineEnd < 0 ? text.length : lineEnd;
      } else if (text.startsWith("/*", this.at)) {
        const close = text.indexOf("*/", this.at + 2);
        if (close < 0) this.fail("This comment is never closed. Add */.");
        this.at = close + 2;
      } else return character;
    }
  }

  /** The offset of the next token. */
  mark(): number {
    this.peek();
    return this.at;
  }

  advance(length: number): void {
    this.end = this.at += length;
  }

  take(token: string): boolean {
    const found = this.text.startsWith(token, this.mark());
    if (found) this.advance(token.length);
    return found;
  }

  expect(token: string, purpose: string): void {
    if (!this.take(token)) this.fail(`Expected ${token} ${purpose}.`);
  }

  look(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text);
  }

  match(pattern: RegExp): string | undefined {
    this.peek();
    const found = this.look(pattern)?.[0];
    if (found !== undefined) this.advance(found.length);
    return found;
  }

  identifier(): string | undefined {
    return this.match(IDENTIFIER);
  }

  keyword(word: string): boolean {
    this.peek();
    return this.look(IDENTIFIER)?.[0] === word && this.take(word);
  }

  nested<T>(multiline: boolean | undefined, parse: () => T): T {
    if (++this.depth > MAX_NESTING) {
      throw sourceError(
        this.node(this.at),
        `This is nested deeper than the limit of ${MAX_NESTING}. Flatten it.`,
        "limit",
      );
    }
    const outer = this.multiline;
    this.multiline = multiline ?? outer;
    const result = parse();
    this.multiline = outer;
    this.depth--;
    return result;
  }

  node(start: number, end = this.end): Node {
    return { file: this.file, start: this.within?.start ?? start, end: this.within?.end ?? end };
  }

  fail(problem: string, at = this.at): never {
    // A byte that is not UTF-8 was read as this character.
    throw sourceError(this.node(at), this.text[at] === "\uFFFD" ? NOT_UTF8 : problem);
  }
}
