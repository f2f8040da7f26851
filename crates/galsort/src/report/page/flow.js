// Stepping through the numbers of classes: the controls, the flow chart and the table of classes.

function shape(tag, attributes, ...children) {
  const node = document.createElementNS(byId("flow").namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

// A picked class is followed to the one of its colour, which continues it.
function showView(view) {
  const { pick } = state;
  if (!pick || "cell" in pick) return update({ view });
  const { colour } = state.view.classes[pick.class];
  const heir = view.method && view.method === state.view.method ? view.classes.findIndex((each) => each.colour === colour) : -1;
  update({ view, pick: heir < 0 ? null : { class: heir } });
}

function setUpControls() {
  const choices = views.filter((view) => !view.method || isSelected(view));
  const step = (by) => showView(levelsOf(state.view)[levelsOf(state.view).indexOf(state.view) + by]);
  byId("classification").append(...choices.map(({ name, index }) => new Option(viewTitle(name), index)));
  byId("classification").onchange = ({ target }) => showView(views[target.value]);
  byId("level").oninput = ({ target }) => showView(levelsOf(state.view)[target.value]);
  byId("fewer").onclick = () => step(-1);
  byId("more").onclick = () => step(1);
}

function paintControls() {
  const { view } = state;
  const levels = levelsOf(view);
  const at = levels.indexOf(view);
  byId("classification").value = (selectedView(view.method) ?? view).index;
  byId("stepper").hidden = byId("flow-panel").hidden = levels.length < 2;
  byId("plane").parentNode.classList.toggle("wide", levels.length < 2);
  Object.assign(byId("level"), { max: levels.length - 1, value: at });
  byId("fewer").disabled = at <= 0;
  byId("more").disabled = at === levels.length - 1;
  const standing = isSelected(view) ? ", as in the labels" : "";
  byId("shown").textContent = plural(view.classes.length, "class", "classes") + standing;
}

function paintFlow() {
  const [chart, levels] = [byId("flow"), levelsOf(state.view)];
  if (levels.length < 2) return;
  const width = Math.max(chart.parentNode.clientWidth, 40 * levels.length);
  const [height, top, bottom, bar, gaps] = [380, 8, 350, 20, 50];
  const pitch = width / levels.length;
  const perRow = (bottom - top - gaps) / state.view.rows;
  const columns = levels.map((view, i) => {
    const gap = gaps / Math.max(1, view.classes.length - 1);
    let next = top;
    const tops = view.classes.map(({ rows }) => (next += rows * perRow + gap) - rows * perRow - gap);
    return { view, tops, x: (i + 0.5) * pitch };
  });
  const picked = (view, index) => view === state.view && state.pick?.class === index;
  const [bands, ribbons, bars] = [[], [], []];
  columns.forEach(({ view, tops, x }, i) => {
    const [before, current] = [columns[i - 1], view === state.view];
    const band = shape("rect", { x: x - pitch / 2, width: pitch, height, rx: 6, fill: current ? "#e3edf8" : "transparent" });
    band.onclick = () => showView(view);
    const label = pitch > 50 ? `K = ${view.classes.length}` : view.classes.length;
    bands.push(band, shape("text", { x, y: height - 10, "font-weight": isSelected(view) ? 700 : 400 }, label));
    const leaving = [...(before?.tops ?? [])];
    view.classes.forEach(({ name, rows, from, colour, lettering }, index) => {
      let arriving = tops[index];
      (before ? from : []).forEach((moved, parent) => {
        if (!moved) return;
        const [x0, x1, y0, y1, thick] = [before.x + bar / 2, x - bar / 2, leaving[parent], arriving, moved * perRow];
        const middle = (x0 + x1) / 2;
        const d = `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}v${thick}C${middle},${y1 + thick} ${middle},${y0 + thick} ${x0},${y0 + thick}Z`;
        const lit = picked(view, index) || picked(before.view, parent);
        ribbons.push(shape("path", { d, fill: colour, opacity: lit ? 0.85 : 0.33, "pointer-events": "none" }));
        leaving[parent] += thick;
        arriving += thick;
      });
      const tall = Math.max(2, rows * perRow);
      const title = shape("title", {}, `Class ${name} of ${view.classes.length}: ${percent(rows / view.rows)}`);
      const outline = { stroke: picked(view, index) ? INK : "none", "stroke-width": 2 };
      const node = shape("rect", { class: "class", x: x - bar / 2, y: tops[index], width: bar, height: tall, fill: colour, ...outline }, title);
      node.onclick = () => pickClass(view, index);
      bars.push(node, tall > 12 ? shape("text", { x, y: tops[index] + tall / 2 + 4, fill: lettering }, name) : "");
    });
  });
  chart.style.cssText = `width:${width}px;height:${height}px`;
  chart.replaceChildren(...bands, ...ribbons, ...bars);
}

function paintClasses() {
  const { view, pick } = state;
  const tested = isSelected(view) ? classesOf(view.method) : null;
  const stability = tested && facts[view.method].evidence.resamples;
  const weighted = Boolean(facts.features.weight);
  const cell = ([lower, median, upper], { range }, colour) => {
    const place = (value) => 100 * Math.min(1, Math.max(0, (value - range[0]) / (range[1] - range[0])));
    const style = `left:${Math.min(place(lower), 96)}%;width:${place(upper) - place(lower)}%;background:${colour}`;
    const title = `Quartiles: ${measured(lower, range)} to ${measured(upper, range)}`;
    return [measured(median, range), element("div", { className: "track", title }, median !== null && element("i", { style }))];
  };
  const line = (each, index) => {
    const rows = tested?.[index].rows ?? each.rows;
    const share = rows / (tested ? facts.rows.fitted : view.rows);
    const cells = [chip(each, () => {}), count(rows), percent(share), ...(weighted ? [percent(each.weight)] : []), ...(stability ? [fixed(tested[index].jaccard, 2)] : [])];
    cells.push(...each.quartiles.map((quartiles, j) => cell(quartiles, quantities[j], each.colour)));
    return tableRow(cells, { className: pick?.class === index ? "picked" : "", onclick: () => pickClass(view, index) });
  };
  const sampled = !tested && facts.rows.sampled < facts.rows.fitted;
  const headings = ["Class", sampled ? "Sampled rows" : "Fitted rows", "Share", weighted && "By weight", stability && "Stability", ...quantities.map(heading)];
  fillTable(byId("classes"), headings, view.classes.map(line));
  const all = facts.features.values.length + facts.described;
  byId("classes-note").textContent = [
    `${weighted ? "Weighted medians" : "Medians"}, with bars from quartile to quartile. Click a class to see its members.`,
    stability && `Stability is the bootstrap's Jaccard index: from ${STABLE_JACCARD}, another sample would give the class again.`,
    all > quantities.length && `These are ${quantities.length} of ${all} quantities; the class table in the folder tables has all.`,
  ].filter(Boolean).join(" ");
}
