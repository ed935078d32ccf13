import type { ReactNode } from "react";

/** A message in which lines that are indented by four spaces are code to write. */
export function WithCode({ text }: { text: string | null | undefined }): ReactNode {
  return text?.split(/\n((?: {4}.*\n*)+)/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code
        key={index}
        className="my-2 block overflow-x-auto rounded-md border bg-canvas px-3 py-2 font-mono text-xs whitespace-pre"
      >
        {part.replace(/^ {4}/gm, "").trimEnd()}
      </code>
    ),
  );
}
