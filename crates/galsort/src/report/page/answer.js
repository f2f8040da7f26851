// The opening: the answer in plain words.

// The thresholds are those of docs/choosing-k.md.
const STABLE_JACCARD = 0.75;

const classesOf = (method) => facts[method].evidence.classes;
const ranked = (method) => facts[method].evidence.importance.filter(({ explained }) => explained !== null).sort((a, b) => b.explained - a.explained);

function card(title, lead, ...rest) {
  const paragraphs = rest.flat().filter(Boolean).map((part) => (part instanceof Node ? part : element("p", {}, part)));
  return element("div", { className: "panel" }, element("h3", {}, title), element("p", { className: "lead" }, lead), paragraphs);
}

function triedRange(method) {
  const tried = [...new Set(facts[method].tried)].sort((a, b) => a - b);
  return tried.length > 2 && tried.at(-1) - tried[0] === tried.length - 1 ? `${tried[0]} to ${tried.at(-1)}` : listed(tried);
}

// Why a method has its number of classes; null if the user said so.
function reasonFor(method) {
  const fit = facts[method];
  if (fit.overruled || new Set(fit.tried).size === 1) return null;
  if (method === "fem") return `the best ${fit.criterion}`;
  return {
    only_fit: "the only fit that succeeded",
    clear_silhouette: "the best silhouette",
    best_silhouette: "the best silhouette",
    largest_stable: "the largest number on which independent starts agree",
    smallest: "the smallest number, since no measure could be had",
  }[fit.choices.rule];
}

const verbFor = (reason, has, is) => (reason.startsWith("the best") ? has : is);

function howMany() {
  const sentence = (method) => {
    const [reason, k] = [reasonFor(method), classesOf(method).length];
    if (!reason) return `${METHODS[method]} was told to use ${k}.`;
    const edge = facts[method].at_edge ? " That is an end of the range, so a wider one may give another number." : "";
    return `${METHODS[method]} tried ${triedRange(method)}, and ${k} ${verbFor(reason, "has", "is")} ${reason}.${edge}`;
  };
  const both = facts.comparisons.find(({ first, second }) => [first, second].sort().join() === "fem_class,kmeans_class");
  return card(
    "How many classes",
    `${listed(methods.map((method) => `${classesOf(method).length} by ${METHODS[method]}`))}.`,
    methods.map(sentence),
    both && `Matched class to class, the two agree on ${percent(both.matched)} of the rows.`,
  );
}

function howSure(method) {
  const { evidence, one_gaussian: oneGaussian, secure } = facts[method];
  if (evidence.classes.length < 2) return card("How sure", "With one class there is nothing to test.");
  const weak = evidence.classes.filter(({ jaccard }) => !(jaccard >= STABLE_JACCARD)).map((each) => each.class);
  let lead = "Whether gaps part the classes could not be tested.";
  if (oneGaussian) lead = "The data do not support these classes: one Gaussian describes them better.";
  else if (evidence.groups > 1) lead = `Gaps in density part the classes into ${evidence.groups} distinct groups.`;
  else if (evidence.groups && evidence.deepest_valley !== null) lead = "No gap was found between the classes, so they may be slices of a continuum.";
  let recovered = "Their stability was not tested.";
  if (evidence.resamples && weak.length === 0) recovered = "Every class comes back when the rows are resampled.";
  else if (evidence.resamples) {
    const which = weak.length === 1 ? `class ${weak[0]} does` : `classes ${listed(weak)} do`;
    recovered = `When the rows are resampled, ${which} not come back reliably.`;
  }
  return card(`How sure${methods.length > 1 ? ` (${METHODS[method]})` : ""}`, lead, recovered, secure !== undefined && `${percent(secure)} of the rows are secure members of their class.`);
}

function whatDiffers(method) {
  const [best, view] = [ranked(method).slice(0, 3), selectedView(method)];
  if (view.classes.length < 2 || best.length === 0) return null;
  const line = ({ feature, explained }) => {
    const j = quantities.findIndex(({ name }) => name === feature);
    const medians = view.classes.map((each) => ({ each, median: each.quartiles[j][1] })).filter(({ median }) => median !== null);
    medians.sort((a, b) => a.median - b.median);
    const end = ({ each, median }) => [`${measured(median, quantities[j].range)} in class `, chip(each)];
    return element("li", {}, `${heading(quantities[j])}: from `, end(medians[0]), " to ", end(medians.at(-1)), ` (${percent(explained)})`);
  };
  return card(
    "What sets them apart",
    `Above all, ${named(best[0].feature)}.`,
    element("ul", {}, best.map(line)),
    element("p", { className: "note" }, "Class medians. In brackets is the share of the feature's variance that lies between classes."),
  );
}

function leftOut() {
  const { read, used, left_out: reasons, held_out: heldOut } = facts.rows;
  const line = ([reason, rows]) => element("li", {}, `${plural(rows, "row")}: ${reason}`);
  return card(
    "Which rows were left out",
    read === used ? `None of ${count(read)}.` : `${count(read - used)} of ${count(read)} (${percent(1 - used / read)}).`,
    read > used && element("ul", {}, Object.entries(reasons).map(line)),
    facts.where && element("p", { className: "note" }, "The condition: ", element("code", {}, facts.where)),
    heldOut > 0 && `Of the rows used, ${count(heldOut)} were held out of the fit, and only classified.`,
    read > used && element("p", { className: "note" }, `The status column of ${facts.labels} gives each row's reason.`),
  );
}

function aboutMap() {
  const { width, height, empty_cells: empty, quality, coverage } = facts.som;
  return [
    `${count(empty)} of the map's ${count(width * height)} cells are empty. For ${percent(quality.topographic_error)} of the rows the two nearest cells are not neighbours, which marks a fold.`,
    coverage &&
      `${percent(coverage.uncovered_rows / coverage.rows)} of the second catalogue's ${count(coverage.rows)} rows fall in cells that training never reached; the same population would give about ${percent(coverage.expected_uncovered)}.`,
  ].filter(Boolean);
}

function showAnswer() {
  const [method] = methods;
  const { tables } = facts;
  const source = tables.length > 3 ? `${tables[0]} and ${tables.length - 1} more tables` : listed(tables);
  const basis = `${plural(facts.rows.used, "row")}, by ${plural(facts.features.values.length, "feature")}`;
  document.title = `${source}: galsort report`;
  byId("source").textContent = `galsort report on ${source}`;
  byId("stamp").textContent = facts.stamp.filter(Boolean).join(" · ");
  if (!method) {
    byId("headline").textContent = `A map of ${basis}`;
    byId("answer").append(card("The map", "A map arranges the rows, and makes no classes.", aboutMap()), leftOut());
    return;
  }
  const view = selectedView(method);
  const found = plural(view.classes.length, "class", "classes");
  byId("headline").textContent = facts[method].one_gaussian ? `No support for classes among ${basis}` : `${found} among ${basis}`;
  view.classes.forEach(({ name, rows, colour, lettering }, index) => {
    const [share, room] = [percent(rows / view.rows), (rows / view.rows) * byId("shares").clientWidth];
    const onclick = () => {
      update({ view, pick: { class: index } });
      byId("explore").scrollIntoView();
    };
    const style = `flex:${rows} 0 0;background:${colour};color:${lettering}`;
    const label = [room > 18 && element("b", {}, name), room > 70 && ` · ${share}`];
    byId("shares").append(element("button", { style, onclick, title: `Class ${name}: ${share}` }, label));
  });
  byId("answer").append(...[howMany(), howSure(method), whatDiffers(method), leftOut()].filter(Boolean));
}
