// Starts the page at the view in its address.

const data = JSON.parse(byId("data").textContent);
const words = new WordExplorer(data);
const documents = data.documents && new DocumentExplorer(data.documents, data.colors, showWord);

function showWord(word) {
  words.wordBox.value = word;
  words.follow("word");
  words.models[0].map.frame.scrollIntoView({ block: "nearest" });
  words.models[0].map.canvas.focus({ preventScroll: true });
}

/** Which of the two maps a link opens at: the one that was used last. */
const lastUsed = {
  save: () => ({ at: lastUsed.at }),
  restore: (asked) => { lastUsed.at = asked.get("at") ?? undefined; },
};
for (const kind of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(kind, ({ target }) => {
    lastUsed.at = target.closest?.("#documents") ? "documents" : undefined;
  }, { capture: true, passive: true });
}

address.parts = documents ? [words, documents, lastUsed] : [words];
addEventListener("popstate", () => address.restore());
address.restore();
if (lastUsed.at || location.hash.startsWith("#document=")) byId("documents")?.scrollIntoView();
