// Gives each of a bot's files a tab and CodeMirror, and refuses an upload that is too large before it is sent.
(() => {
  "use strict";
  const [tabs, boxes, adding] = ["tabs", "files", "new-file"].map((id) => document.getElementById(id));
  const form = boxes.closest("form");
  const files = new Map();

  function show(name) {
    for (const [each, { tab, host }] of files) {
      host.hidden = each !== name;
      tab.setAttribute("aria-pressed", each === name);
    }
  }

  // The textarea stays in the form, unseen, and always holds the editor's text.
  function open(name, textarea) {
    const tab = Object.assign(document.createElement("button"), { type: "button", textContent: name });
    const host = Object.assign(document.createElement("div"), { className: "code" });
    tab.addEventListener("click", () => show(name));
    tabs.append(tab);
    boxes.append(host);
    const view = CodeMirror.open(host, {
      name,
      text: textarea.value,
      onRun: () => form.querySelector("button[name=try]").click(),
      onChange(text) {
        textarea.value = text;
        textarea.dispatchEvent(new Event("input", { bubbles: true }));
      },
    });
    files.set(name, { tab, host, view });
  }

  function addFile() {
    const field = adding.querySelector("input");
    const name = field.value.trim();
    const isSound = /^\w[\w.-]*(\/\w[\w.-]*)*$/.test(name);
    field.setCustomValidity(isSound ? "" : "Give a name such as cards.py, of letters, digits and dots.");
    field.reportValidity();
    field.setCustomValidity(""); // or the code could not be submitted
    if (!isSound) return;
    if (!files.has(name)) {
      const textarea = Object.assign(document.createElement("textarea"), { name: `file:${name}`, hidden: true });
      boxes.append(textarea);
      open(name, textarea);
    }
    [field.value, adding.open] = ["", false];
    showLine(name, 1);
  }

  function showLine(name, line) {
    show(name);
    files.get(name).host.scrollIntoView({ block: "nearest" });
    files.get(name).view.showLine(line);
  }

  // An error links to its line as #bot.py:12.
  function followLink(hash) {
    const [, name, line] = decodeURIComponent(hash).match(/^#(.+):(\d+)$/) ?? [];
    if (files.has(name)) showLine(name, Number(line));
  }

  if (window.CodeMirror && document.adoptedStyleSheets) {
    for (const label of [...boxes.children]) {
      label.hidden = true;
      open(label.querySelector("span").textContent, label.querySelector("textarea"));
    }
    show([...files.keys()][0]);
    tabs.hidden = adding.hidden = document.getElementById("keys").hidden = false;
    adding.querySelector("button").addEventListener("click", addFile);
    adding.querySelector("input").addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      addFile();
    });
    addEventListener("click", (event) => event.target.matches("a[href^='#']") && followLink(event.target.hash));
    addEventListener("hashchange", () => followLink(location.hash));
    followLink(location.hash);
  }

  const file = document.querySelector("[data-most-bytes]");
  file.addEventListener("change", () => {
    const [size, most] = [file.files[0]?.size ?? 0, Number(file.dataset.mostBytes)];
    const megabytes = (bytes) => `${Math.ceil((bytes / 2 ** 20) * 10) / 10} MB`;
    const problem = `That is ${megabytes(size)}, and an upload may be ${megabytes(most)}: choose a smaller one.`;
    file.setCustomValidity(size > most ? problem : "");
    if (size > most) file.reportValidity();
  });
})();
