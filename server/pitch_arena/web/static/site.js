// The theme switch, and standings that refresh themselves.
(() => {
  "use strict";
  const REFRESH_MS = 3000;
  const root = document.documentElement;

  // Storage may be forbidden, and then the choice lasts for this page only.
  const tryStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const saved = tryStorage((storage) => storage.getItem("theme"));
  if (saved) root.dataset.theme = saved;

  function switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    tryStorage((storage) => storage.setItem("theme", root.dataset.theme));
  }

  // Swaps in a newer copy, and keeps the reader's place in it.
  function replace(old, fresh) {
    const stops = (part) => [...part.querySelectorAll("a, [tabindex]")];
    const focused = stops(old).indexOf(document.activeElement);
    const scrolled = [...old.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
    old.replaceWith(fresh);
    fresh.querySelectorAll(".scroll").forEach((box, place) => (box.scrollLeft = scrolled[place] ?? 0));
    stops(fresh)[focused]?.focus({ preventScroll: true });
  }

  async function keepFresh() {
    for (let old; (old = document.querySelector("#live[data-refresh]")); ) {
      await new Promise((wake) => setTimeout(wake, REFRESH_MS));
      if (document.hidden || !getSelection().isCollapsed) continue;
      const text = await fetch(location.href).then((reply) => reply.text()).catch(() => "");
      const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
      if (fresh && !fresh.isEqualNode(old)) replace(old, fresh);
    }
  }

  addEventListener("DOMContentLoaded", () => {
    document.getElementById("theme").addEventListener("click", switchTheme);
    keepFresh();
  });
})();
