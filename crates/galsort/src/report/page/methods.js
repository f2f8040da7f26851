// A methods paragraph that cites only what the run used.

const REFERENCES = {
  "Akaike 1974": "Akaike, H. 1974, IEEE Trans. Autom. Control, 19, 716",
  "Arthur & Vassilvitskii 2007": "Arthur, D., & Vassilvitskii, S. 2007, in Proc. 18th ACM-SIAM Symposium on Discrete Algorithms, 1027",
  "Biernacki et al. 2000": "Biernacki, C., Celeux, G., & Govaert, G. 2000, IEEE Trans. Pattern Anal. Mach. Intell., 22, 719",
  "Bouveyron & Brunet 2012": "Bouveyron, C., & Brunet, C. 2012, Stat. Comput., 22, 301",
  "Hennig 2007": "Hennig, C. 2007, Comput. Stat. Data Anal., 52, 258",
  "Holwerda et al. 2022": "Holwerda, B. W., et al. 2022, Galaxy And Mass Assembly (GAMA): Self-Organizing Map Application on Nearby Galaxies",
  "Kohonen 1982": "Kohonen, T. 1982, Biol. Cybern., 43, 59",
  "Lloyd 1982": "Lloyd, S. P. 1982, IEEE Trans. Inf. Theory, 28, 129",
  "Rousseeuw 1987": "Rousseeuw, P. J. 1987, J. Comput. Appl. Math., 20, 53",
  "Schwarz 1978": "Schwarz, G. 1978, Ann. Stat., 6, 461",
  "Siudek et al. 2018": "Siudek, M., et al. 2018, The VIMOS Public Extragalactic Redshift Survey (VIPERS)",
  "Turner et al. 2019": "Turner, S., et al. 2019, MNRAS, 482, 126",
};
const CRITERIA = { AIC: "Akaike 1974", BIC: "Schwarz 1978", ICL: "Biernacki et al. 2000" };

function sampleSentences() {
  const { rows, features } = facts;
  const scaling = {
    zscore: "Each feature was scaled to zero mean and unit variance.",
    robust: "Each feature was centred on its median and divided by its normalised median absolute deviation.",
    none: "The features were not scaled.",
  }[features.scale];
  const names = features.values.length > 20 ? "" : ` (${features.values.join(", ")})`;
  const used = rows.used < rows.read ? `${count(rows.used)} of ${count(rows.read)}` : count(rows.used);
  return [
    `We analysed ${used} objects with galsort ${facts.galsort} (seed ${facts.seed}), using ${plural(features.values.length, "feature")}${names}.`,
    facts.where && `Objects had to satisfy ${facts.where}.`,
    features.gaps ? "Objects that lack some features were placed by the rest." : "Every feature was required.",
    scaling,
    features.errors && "Measurement errors were propagated to the features and used in the fit.",
    features.weight && `Objects were weighted by ${features.weight}.`,
    rows.held_out > 0 && `A random ${count(rows.held_out)} were held out of the fit.`,
  ];
}

function choiceSentence(method, cite) {
  const [fit, k] = [facts[method], classesOf(method).length];
  if (!reasonFor(method)) return `The number of classes was set to ${k}.`;
  const edge = fit.at_edge ? ", at an end of that range" : "";
  if (method === "fem") return `Of ${triedRange(method)} classes, the ${fit.criterion} (${cite(CRITERIA[fit.criterion])}) selected ${k}${edge}.`;
  const source = { clear_silhouette: "Rousseeuw 1987", best_silhouette: "Rousseeuw 1987", largest_stable: "Turner et al. 2019" }[fit.choices.rule];
  return `Of ${triedRange(method)} classes we adopted ${k}${edge}, which ${verbFor(reasonFor(method), "had", "was")} ${reasonFor(method)}${source ? ` (${cite(source)})` : ""}.`;
}

function modelSentences(cite) {
  const { fem, kmeans, som, stack, rows } = facts;
  const resamples = methods.map((method) => facts[method].evidence.resamples).find(Boolean);
  const models = fem && new Set(fem.tried).size < fem.tried.length ? `, which had the best ${fem.criterion} of those tried` : "";
  return [
    fem && [
      `We fitted Gaussian mixtures in a discriminative subspace with the Fisher-EM algorithm (${cite("Bouveyron & Brunet 2012")}; see ${cite("Siudek et al. 2018")} for its use on galaxies), with model ${fem.model}${models}.`,
      choiceSentence("fem", cite),
      `Members count as secure if their probability is over ${fem.step.secure.first} for their class and under ${fem.step.secure.second} for the next, which holds for ${percent(fem.secure)}.`,
    ],
    kmeans && [
      `We ran k-means (${cite("Lloyd 1982")}), keeping the best of ${plural(kmeans.step.starts, "k-means++ start")} (${cite("Arthur & Vassilvitskii 2007")}).`,
      choiceSentence("kmeans", cite),
    ],
    resamples && `The stability of each class was measured by its mean Jaccard index over ${resamples} bootstrap resamples (${cite("Hennig 2007")}).`,
    som &&
      `We trained a self-organising map (${cite("Kohonen 1982")}; see ${cite("Holwerda et al. 2022")} for its use on galaxies) of ${som.width} × ${som.height} ${som.step.grid === "hex" ? "hexagonal" : "square"} cells${som.step.torus ? " on a torus" : ""}, for ${plural(som.step.epochs, "epoch")} of the ${som.step.rule} rule.`,
    stack &&
      `The spectra of each ${stack.of.endsWith("_group") ? "group" : "class"}${stack.secure ? "'s secure members" : ""} were moved to the rest frame${stack.method.normalise ? `, normalised over ${stack.method.window.join("–")} Å` : ""} and combined by their ${stack.method.combine.replace("weighted", "inverse-variance weighted mean")}.`,
    rows.sampled < rows.fitted && `The fits used all ${count(rows.fitted)} objects, and the diagnostics a random ${count(rows.sampled)} or fewer.`,
  ].flat();
}

function showMethods() {
  const cited = new Set();
  const cite = (key) => cited.add(key) && key;
  const paragraph = [...sampleSentences(), ...modelSentences(cite)].filter(Boolean).join(" ");
  const references = [...cited].sort().map((key) => REFERENCES[key]);
  byId("methods-text").textContent = paragraph;
  byId("references").append(...references.map((reference) => element("li", {}, reference)));
  copies(byId("copy-methods"), () => `${paragraph}\n\n${references.join("\n")}\n`);
}
