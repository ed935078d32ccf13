import { Fragment, type ReactNode } from "react";

/** Lets a long address wrap between its parts, and not in the middle of one. */
export function BreakAtDots({ text }: { text: string }): ReactNode {
  return text.split(/(?<=\.)(?<!\bmodule\.)(?=[a-z])/).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));
}
