// The findings, comparisons, figures and notices.

function showEvidence() {
  const panel = (title, ...content) => element("div", { className: "panel" }, element("h3", {}, title), ...content);
  const bullets = (lines) => element("ul", {}, lines.map((line) => element("li", {}, line)));
  const parts = methods.map((method) => panel(METHODS[method], bullets(facts[method].evidence.findings)));
  if (facts.som && methods.length) parts.push(panel("The map", bullets(aboutMap())));
  if (facts.comparisons.length) {
    const line = (pair) => tableRow([viewTitle(pair.first), viewTitle(pair.second), count(pair.rows), percent(pair.matched), fixed(pair.adjusted_rand, 2)]);
    const table = fillTable(element("table", { id: "agreement" }), ["Of", "With", "Rows", "Matched", "Adjusted Rand"], facts.comparisons.map(line));
    const note = "Matched is the share of rows that agree when classes are paired one to one. The adjusted Rand index is 0 by chance, and 1 for the same classes.";
    parts.push(panel("Agreement", element("div", { className: "scroll" }, table), element("p", { className: "note" }, note)));
  }
  if (facts.notices.length) parts.push(panel("Notices", bullets(facts.notices)));

  const drawings = [...document.querySelectorAll("template")];
  for (const { name, title, caption, embedded } of run.figures) {
    const drawing = embedded
      ? element("div", { className: "scroll", role: "img", ariaLabel: title }, drawings.shift().content)
      : element("p", {}, element("b", {}, title), " is too large for this page.");
    const file = element("code", {}, `figures/${name}`);
    parts.push(element("figure", { className: "panel" }, drawing, element("figcaption", {}, caption, " ", file)));
  }
  byId("evidence").append(...parts);
}
