// Builds the parts that this run has.

function samplingNote() {
  const [{ fitted, sampled }, shown] = [facts.rows, members.ids.length];
  return [
    sampled < fitted && `The fit used all ${count(fitted)} rows. Medians, the flow, the map and the figures rest on a random sample of ${count(sampled)}.`,
    shown < sampled && `To keep the page small, a sample of ${count(shown)} rows is plotted and listed.`,
    methods.some((method) => levelsOf(selectedView(method)).length < new Set(facts[method].tried).size) &&
      "Fits that failed, or have very many classes, are not in the flow.",
  ].filter(Boolean).join(" ");
}

showAnswer();
showEvidence();
showMethods();
byId("sampling").textContent = samplingNote();
for (const id of ["controls", "flow-panel", "classes-panel"]) byId(id).hidden = !state.view;
byId("plane").parentNode.classList.toggle("wide", !state.view);
byId("map-panel").hidden = !map;
byId("members-panel").classList.toggle("wide", !map);
byId("stack-box").hidden = !facts.stack;

// In a notebook's frame, following a link would load the notebook.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    byId(link.getAttribute("href").slice(1)).scrollIntoView();
  };
}
if (state.view) {
  setUpControls();
  painters.push(paintControls, paintFlow, paintClasses);
}
if (map) {
  setUpMap();
  painters.push(paintMap);
}
setUpPlane();
setUpMembers();
painters.push(paintPlane, paintMembers);
if (facts.stack) painters.push(paintStack);
update({});

// Phones report a resize whenever their address bar moves.
let paintedWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== paintedWidth) update({});
  paintedWidth = innerWidth;
});
