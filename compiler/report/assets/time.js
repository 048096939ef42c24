// Where the time goes: for each group, on a roofline, and in words.

const ACTIVITIES = [
  {key: "compute", name: "compute", hue: "blue"},
  {key: "data_wait", name: "waiting for data", hue: "red"},
  {key: "core_wait", name: "waiting for other cores", hue: "grey"},
  {key: "transfer", name: "DMA", hue: "orange"},
];

// Any other bound is the name of the external memory.
const boundHue = (bound) => ({compute: "blue", DMA: "orange", latency: "pink", barrier: "grey"})[bound] ?? "red";
const layerNumbers = (facts) => facts.name.replace(/^layers? /, "");
const opsOf = (facts) => facts.ops.map((op) => op.summary).join(", ");
const cyclesToMs = (data, cycles) => cycles / (1000 * data.plan.chip.clock_mhz);

// A run's phases are named after the first op of their group; others, such as decoding, have no group.
const groupOfPhase = (data, name) => (data.analysis ?? []).findIndex((facts) => facts.ops[0].name === name);
const phaseOfGroup = (data, group) => data.run?.profile?.phases.find((phase) => phase.name === data.analysis[group].ops[0].name);

function boundLegend(analysis) {
  return legend([...new Set(analysis.map((facts) => facts.bound))].map((bound) => [`bound by ${bound}`, boundHue(bound)]));
}

// A bar is {name, group, tip, parts: [[ms, hue]], estimate}.
function barChart(bars) {
  const bottom = 150, x = columnScale(bars.map((bar) => bar.name), bottom);
  const y = linearScale(most(bars.map((bar) => Math.max(sum(bar.parts.map(([ms]) => ms)), bar.estimate ?? 0))), bottom, 12, {count: 5});
  const width = Math.min(x.width * 0.8, 60);

  return chart(FULL_WIDTH, bottom + 22, "Time of each group", leftAxis(y, FULL_WIDTH - 10, asTime), x.labels, bars.map((bar, i) => {
    const left = x(i + 0.5) - width / 2;
    let stacked = 0;

    return [
      bar.parts.map(([ms, hue]) => box(left, y((stacked += ms)), width, bottom - y(ms), {fill: colour(hue)})),
      bar.estimate > 0 && line(left, y(bar.estimate), left + width, y(bar.estimate), "outline"),
      box(x(i), 4, x.width, bottom - 4, {class: "band", ...selects(bar.group)}, tip(bar.tip)),
    ];
  }));
}

function estimatedTimeSection(data) {
  return section("time", "Estimated time of each group of layers", {aside: boundLegend(data.analysis)},
    barChart(data.analysis.map((facts, group) => ({
      name: layerNumbers(facts), group, parts: [[facts.ms, boundHue(facts.bound)]],
      tip: `${facts.name}: ${asTime(facts.ms)}\n${opsOf(facts)}\n${facts.why}`,
    }))));
}

function describePhase(data, phase) {
  const shares = ACTIVITIES.filter(({key}) => phase[key] > 0).map(({key, name}) => `${asPercent(phase[key] / phase.cycles)} ${name}`);

  return `${asTime(cyclesToMs(data, phase.cycles))} on the cycle model: ${shares.join(", ")}.` +
    (phase.cache_stalls > 0 ? ` Stalled loads and stores are ${asPercent(phase.cache_stalls / phase.data_wait)} of the wait for data.` : "");
}

function modelledTimeSection(data) {
  const activities = ACTIVITIES.slice(0, 3), keys = activities.map(({name, hue}) => [name, hue]);

  return section("time", data.analysis ? "Modelled time of each group of layers" : "Modelled time of each stage",
    {aside: legend(data.analysis ? [...keys, ["the planner's estimate", "ink"]] : keys)},
    barChart(data.run.profile.phases.map((phase) => {
      const group = groupOfPhase(data, phase.name), facts = data.analysis?.[group];

      return {
        name: facts ? layerNumbers(facts) : phase.name, group, estimate: facts?.ms,
        parts: activities.map(({key, hue}) => [cyclesToMs(data, phase[key]), hue]),
        tip: `${facts?.name ?? phase.name}: ${describePhase(data, phase)}`,
      };
    })));
}

// The best rate, in GMAC/s, that each algorithm's kernel reaches on any tile of the plan.
function kernelRoofs(analysis) {
  const roofs = new Map();

  for (const op of analysis.flatMap((facts) => facts.ops))
    if (op.kernel_macs_per_s > 0) roofs.set(op.algorithm, Math.max(roofs.get(op.algorithm) ?? 0, op.kernel_macs_per_s / 1e9));
  return [...roofs].sort((a, b) => b[1] - a[1]);
}

function rooflineSection(data) {
  const points = data.analysis.map((facts, group) => {
    const phase = phaseOfGroup(data, group), ms = phase ? cyclesToMs(data, phase.cycles) : facts.ms;

    return {facts, group, ms, intensity: facts.macs / facts.off_chip_bytes, rate: facts.macs / ms / 1e6};
  }).filter((point) => point.facts.macs > 0);

  if (points.length === 0) return section("roofline", "Roofline", {half: true}, note("No layer of this network multiplies and adds."));
  const roofs = kernelRoofs(data.analysis), top = roofs[0][1], slope = data.external.mb_per_s / 1000;
  const intensities = [top / slope / 2, top / slope * 2, ...points.map((point) => point.intensity).filter(Number.isFinite)];
  const rates = [top * 1.05, top / 4, ...points.map((point) => point.rate), ...roofs.map(([, rate]) => rate)];
  const bottom = 240, right = HALF_WIDTH - 84, gutter = HALF_WIDTH - 24, longest = most(points.map((point) => point.ms));
  const x = logScale(least(intensities), most(intensities), AXIS_WIDTH, right), y = logScale(least(rates), most(rates), bottom, 26, 2);
  const start = Math.max(x.ends[0], y.ends[0] / slope);

  return section("roofline", "Roofline", {half: true, aside: boundLegend(points.map((point) => point.facts))},
    chart(HALF_WIDTH, bottom + 38, "Roofline", leftAxis(y, HALF_WIDTH, asNumber), bottomAxis(x, 26, bottom, asNumber),
      label(AXIS_WIDTH - 6, 12, "GMAC/s", "end"), label(gutter, bottom + 16, "on chip", "middle"),
      label((AXIS_WIDTH + right) / 2, bottom + 33, `MACs for each byte to or from ${data.external.name}`, "middle"),
      line(x(start), y(start * slope), x(top / slope), y(top), "roof"),
      roofs.map(([, rate], i) => line(x(Math.max(start, rate / slope)), y(rate), HALF_WIDTH, y(rate), i ? "roof dashed" : "roof")),
      points.sort((a, b) => b.ms - a.ms).map(({facts, group, ms, intensity, rate}) =>
        svg("circle", {cx: Number.isFinite(intensity) ? x(intensity) : gutter, cy: y(rate), r: 3 + 6 * Math.sqrt(ms / longest),
          fill: colour(boundHue(facts.bound)), ...selects(group)}, tip(`${facts.name}: ${asNumber(rate)} GMAC/s\n${opsOf(facts)}`)))),
    note(`Larger dots take longer. The slope is ${asNumber(slope)} GB/s. The roofs are the kernels' best estimated rates, ` +
      `counting a direct convolution's MACs: ${roofs.map(([name, rate]) => `${name} ${asNumber(rate)}`).join(", ")}.`));
}

function boundsSection(data) {
  const columns = [{heading: "LAYERS"}, {heading: "OPS", words: true}, {heading: "ESTIMATE", right: true},
    {heading: "SHARE", right: true}, {heading: "WHAT BOUNDS IT", words: true}];

  return section("bounds", "What bounds each group", {}, table(columns, data.analysis.map((facts, group) => {
    const phase = phaseOfGroup(data, group);

    return [layerNumbers(facts), opsOf(facts), asTime(facts.ms), asPercent(facts.ms / data.plan.time.ms),
      phase ? `${facts.why} It took ${describePhase(data, phase)}` : facts.why];
  }), selects));
}
