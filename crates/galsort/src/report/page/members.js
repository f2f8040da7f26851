// The members of the picked class or cell, and their stack.

const MEMBERS_AT_ONCE = 50;
let membersShown = MEMBERS_AT_ONCE;

function setUpMembers() {
  copies(byId("copy-ids"), () => pickedRows().map((row) => members.ids[row]).join("\n"));
  byId("clear").onclick = () => update({ pick: null });
  byId("more-members").onclick = () => listMembers(4 * membersShown);
}

function listMembers(most) {
  const [{ view }, rows] = [state, pickedRows()];
  const probable = view?.name === "fem_class";
  const line = (row) => {
    const own = view?.classes[members.classes[view.index][row]];
    return tableRow([
      members.ids[row],
      ...(view ? [own ? chip(own) : "–"] : []),
      ...(probable ? [fixed(members.probabilities[row], 2)] : []),
      ...quantities.map(({ range }, j) => measured(members.values[j][row], range)),
    ]);
  };
  const headings = [facts.id ?? "row", view && "Class", probable && "Probability", ...quantities.map(heading)];
  fillTable(byId("members"), headings, rows.slice(0, most).map(line));
  membersShown = most;
  byId("more-members").hidden = rows.length <= most;
  byId("members-box").hidden = byId("copy-ids").hidden = rows.length === 0;
  return rows.length;
}

function paintMembers() {
  const { view, pick } = state;
  const found = listMembers(MEMBERS_AT_ONCE);
  let [title, rows, detail] = ["In all", facts.rows.sampled, `Pick ${[view && "a class", map && "a cell"].filter(Boolean).join(" or ")} to see only its members.`];
  if (pick && "cell" in pick) {
    const [x, y] = coordinates(pick.cell);
    [title, rows, detail] = [`Cell ${pick.cell} (x ${x}, y ${y})`, map.rows[map.places.get(pick.cell)] ?? 0, paintedValue(pick.cell)];
  } else if (pick) {
    [title, rows, detail] = [`Class ${view.classes[pick.class].name} of ${view.classes.length}`, view.classes[pick.class].rows, null];
  }
  const kind = facts.rows.sampled < facts.rows.fitted ? "sampled row" : facts.rows.held_out ? "fitted row" : "row";
  byId("members-title").textContent = `${title}: ${plural(rows, kind)}`;
  const partial = found < rows && `The page lists a sample of ${count(found)}; every row is in ${facts.labels}.`;
  byId("members-note").textContent = [detail, partial].filter(Boolean).join(" ");
  byId("clear").hidden = !pick;
  byId("members-box").scrollTop = 0;
}

// The stacked class that the pick stands for, and how to say so. A cell has its commonest class's stack.
function stackedClass(stacked) {
  const { view, pick } = state;
  if ("cell" in pick) return [commonestClass(stacked, pick.cell), "The stack of the cell's commonest class"];
  if (view === stacked) return [view.classes[pick.class], "The stack of class"];
  const group = view.name === stacked.name.replace("_group", "_class") && classesOf(view.method)[pick.class].group;
  return [stacked.classes.find(({ name }) => name === group), "The stack of its group"];
}

function paintStack() {
  const stacked = viewNamed(facts.stack.of);
  // A group is a class's name, then any bins.
  const classOf = ({ group }) => stacked.classes.find(({ name }) => group === name) ?? stacked.classes.findLast(({ name }) => group.startsWith(`${name}, `));
  const [own, opening] = state.pick ? stackedClass(stacked) : [];
  const stacks = run.stacks.filter((stack) => !state.pick || (own && classOf(stack) === own));
  const traces = stacks.filter(({ flux }) => flux).map((stack) => {
    const flux = unpack(Float32Array, stack.flux);
    const sorted = flux.filter(Number.isFinite).sort();
    const level = Math.abs(sorted[sorted.length >> 1]) || 1;
    return { stack, wavelength: unpack(Float32Array, stack.wavelength), flux: flux.map((value) => value / level), top: sorted[Math.floor(0.995 * sorted.length)] / level };
  }).filter(({ top }) => Number.isFinite(top));
  byId("stack").hidden = traces.length === 0;
  const about = ({ group, spectra, d4000n }) => `${group} (${plural(spectra, "spectrum", "spectra")}${d4000n === null ? "" : `, D4000n ${fixed(d4000n, 2)}`})`;
  if (traces.length === 0) {
    const k = plural(stacked.classes.length, "class", "classes");
    byId("stack-note").textContent = `The page has no stack for this. Spectra were stacked for the ${k} of ${viewTitle(stacked.name)}, into the folder stacks.`;
    return;
  }
  byId("stack-note").textContent = own
    ? `${opening} ${listed(traces.map(({ stack }) => about(stack)))}.`
    : `The stacks of ${viewTitle(stacked.name)}, each divided by its median.`;
  const ends = traces.flatMap(({ wavelength }) => [wavelength.find(Number.isFinite), wavelength.findLast(Number.isFinite)]);
  const across = { range: [Math.min(...ends) - 1, Math.max(...ends) + 1], label: "rest wavelength [Å]" };
  const sheet = surface(byId("stack"), 210);
  const { x, y } = axes(sheet, across, { range: [0, 1.2 * Math.max(1, ...traces.map(({ top }) => top))], label: "flux / median" });
  const { pen } = sheet;
  traces.forEach(({ stack, wavelength, flux }, i) => {
    Object.assign(pen, { strokeStyle: classOf(stack)?.colour ?? INK, globalAlpha: own ? 1 - (0.7 * i) / traces.length : 0.8 });
    pen.beginPath();
    flux.forEach((value, at) => pen[Number.isFinite(flux[at - 1]) ? "lineTo" : "moveTo"](x(wavelength[at]), y(value)));
    pen.stroke();
  });
}
