"use client";

import { DiffEditor, Editor, loader, type Monaco } from "@monaco-editor/react";
import type { editor } from "monaco-editor";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useIsDark } from "../shell/theme";
import { Skeleton } from "../ui/states";

loader.config({ paths: { vs: `${location.origin}/monaco/vs` } });

const OPTIONS: editor.IStandaloneEditorConstructionOptions = {
  readOnly: true,
  domReadOnly: true,
  automaticLayout: true,
  contextmenu: false,
  folding: false,
  links: false,
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 12.5,
  lineHeight: 20,
  lineNumbersMinChars: 4,
  minimap: { enabled: false },
  overviewRulerLanes: 0,
  padding: { top: 8, bottom: 8 },
  renderLineHighlight: "none",
  occurrencesHighlight: "off",
  matchBrackets: "never",
  scrollBeyondLastLine: false,
  scrollbar: { alwaysConsumeMouseWheel: false, verticalScrollbarSize: 10, horizontalScrollbarSize: 10 },
  stickyScroll: { enabled: false },
  tabFocusMode: true,
  unicodeHighlight: { ambiguousCharacters: false },
};

const LANGUAGES: [RegExp, string][] = [
  [/\.(json|tfstate)$/, "json"],
  [/\.ya?ml$/, "yaml"],
  // Highlighting only: the TypeScript language would start a compiler in the browser.
  [/\.[cm]?[jt]s$/, "java"],
  [/\.(tf|tofu|tfvars|hcl|tftpl)$/, "hcl"],
];
const languageOf = (file: string): string => LANGUAGES.find(([pattern]) => pattern.test(file))?.[1] ?? "plaintext";

function prepare(monaco: Monaco): void {
  const define = (
    name: string,
    base: "vs" | "vs-dark",
    background: string,
    [muted, text, keyword, type, number]: string[],
  ): void => {
    const rules = Object.entries({ comment: muted, string: text, keyword, type, number }).map(
      ([token, foreground]) => ({ token, foreground }),
    );
    const colors = {
      "editor.background": background,
      // An excerpt may end before its brackets close.
      "editorBracketHighlight.unexpectedBracket.foreground": `#${muted}`,
      "editorLineNumber.foreground": `#${muted}`,
      "editorLineNumber.activeForeground": `#${muted}`,
      "editorLineNumber.dimmedForeground": `#${muted}`,
    };
    monaco.editor.defineTheme(name, { base, inherit: true, rules, colors });
  };
  define("suture-light", "vs", "#ffffff", ["57616e", "0b6159", "6a3bc9", "1c58c0", "a8410a"]);
  define("suture-dark", "vs-dark", "#14181e", ["9ca6b4", "7ee0d2", "c0a6ff", "87b7ff", "ffab70"]);
  void document.fonts.ready.then(() => monaco.editor.remeasureFonts());
}

export interface CodeProps {
  file: string;
  text: string;
  /** The file's own number for the first line of `text`. */
  firstLine?: number;
  line?: number;
  endLine?: number;
}

export function Code({ file, text, firstLine = 1, line, endLine = line }: CodeProps): ReactNode {
  const [instance, setInstance] = useState<editor.IStandaloneCodeEditor>();
  useEffect(() => {
    if (!instance || !line || !endLine) return;
    const range = {
      startLineNumber: line - firstLine + 1,
      startColumn: 1,
      endLineNumber: endLine - firstLine + 1,
      endColumn: 1,
    };
    const options = { isWholeLine: true, className: "traced-line", linesDecorationsClassName: "traced-gutter" };
    const marks = instance.createDecorationsCollection([{ range, options }]);
    instance.layout();
    instance.setPosition({ lineNumber: range.startLineNumber, column: 1 });
    instance.revealLineInCenter(range.startLineNumber, 1);
    return () => marks.clear();
  }, [instance, file, text, firstLine, line, endLine]);
  return (
    <Editor
      value={text}
      language={languageOf(file)}
      theme={useIsDark() ? "suture-dark" : "suture-light"}
      beforeMount={prepare}
      onMount={setInstance}
      loading={<Skeleton />}
      options={{ ...OPTIONS, ariaLabel: file, lineNumbers: (number) => String(number + firstLine - 1) }}
    />
  );
}

export interface DiffProps {
  file: string;
  before: string;
  after: string;
  /** The file's own number for the first line of both. */
  firstLine?: number;
}

export function Diff({ file, before, after, firstLine = 1 }: DiffProps): ReactNode {
  // The wrapper would dispose of the models while the editor still holds them, which Monaco reports as an error.
  const models = useRef<editor.IDiffEditorModel>(null);
  useEffect(
    () => () =>
      void setTimeout(() => Object.values(models.current ?? {}).forEach((model: editor.ITextModel) => model.dispose())),
    [],
  );
  return (
    <DiffEditor
      original={before}
      modified={after}
      language={languageOf(file)}
      theme={useIsDark() ? "suture-dark" : "suture-light"}
      beforeMount={prepare}
      onMount={(instance) => {
        models.current = instance.getModel();
        instance.getOriginalEditor().updateOptions({ ariaLabel: `${file} before` });
        instance.getModifiedEditor().updateOptions({ ariaLabel: `${file} after` });
      }}
      keepCurrentOriginalModel
      keepCurrentModifiedModel
      loading={<Skeleton />}
      options={{
        ...OPTIONS,
        lineNumbers: (number) => String(number + firstLine - 1),
        renderSideBySide: false,
        renderOverviewRuler: false,
        renderGutterMenu: false,
        ignoreTrimWhitespace: false,
        hideUnchangedRegions: { enabled: true },
        originalAriaLabel: `${file} before`,
        modifiedAriaLabel: `${file} after`,
      }}
    />
  );
}
