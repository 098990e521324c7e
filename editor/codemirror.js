// CodeMirror as the site uses it. web/static/editor.js puts it on the page.
import { indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { java } from "@codemirror/lang-java";
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { rust } from "@codemirror/lang-rust";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";

const LANGUAGES = [
  [/\.py$/, python],
  [/\.([cm]?js|json)$/, javascript],
  [/\.(cpp|cc|c|hpp|h)$/, cpp],
  [/\.java$/, java],
  [/\.rs$/, rust],
];

// The site's own colours, which follow its light and dark themes.
const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--series-4)" },
  { tag: tags.string, color: "var(--accent)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--gold)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.typeName, tags.className, tags.meta], color: "var(--series-3)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--series-2)" },
]);
const panel = { background: "var(--surface-2)", color: "var(--text)", borderColor: "var(--line)" };
const theme = EditorView.theme({
  "&": { height: "100%", background: "var(--surface)", color: "var(--text)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-gutters": { ...panel, color: "var(--muted)" },
  ".cm-panels, .cm-tooltip, .cm-button, .cm-textfield, .cm-foldPlaceholder": panel,
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "#88888822" },
  ".cm-selectionBackground": { background: "#4c9be055 !important" },
});

export function open(host, { name, text, onChange, onRun }) {
  // The site's policy forbids <style>. In a shadow root, CodeMirror needs none.
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({
    root,
    parent: root,
    doc: text,
    extensions: [
      keymap.of([{ key: "Mod-Enter", run: () => (onRun(), true) }]),
      basicSetup,
      keymap.of([indentWithTab]),
      indentUnit.of(/^\t/m.test(text) ? "\t" : "    "),
      LANGUAGES.find(([ending]) => ending.test(name))?.[1]() ?? [],
      syntaxHighlighting(colours),
      theme,
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });
  // Tab moves on for someone who is only passing through, until they click or press another key.
  let isPassing = true;
  host.addEventListener("focusout", () => (isPassing = true));
  host.addEventListener("mousedown", () => setTimeout(() => (isPassing = false)));
  host.addEventListener(
    "keydown",
    (event) => {
      isPassing &&= ["Tab", "Shift"].includes(event.key);
      if (isPassing) event.stopPropagation();
    },
    { capture: true },
  );
  return {
    showLine(number) {
      const { from, to } = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
      view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
      view.focus();
    },
  };
}
