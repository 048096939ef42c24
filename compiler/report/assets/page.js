// Puts the page together from its data, and keeps track of the selected group. #layer=12 in the address selects one.

function figure(name, value, detail, share) {
  return html("div", {class: "figure"}, html("span", {class: "note"}, name), html("b", {}, value), html("span", {class: "note"}, detail),
    share !== undefined && html("div", {class: "gauge"}, html("div", {style: `width: ${100 * share}%`})));
}

function headline({plan, run, analysis}) {
  const estimate = plan.time?.ms ?? cyclesToMs({plan}, plan.estimated_cycles), hasRun = run && run.time.kind !== "estimated";
  const macs = analysis && sum(analysis.map((facts) => facts.macs));

  return html("div", {class: "figures"},
    hasRun && figure(analysis ? "time" : "the batch", asTime(run.time.ms), run.time.kind),
    figure(analysis ? "time" : "one game in a batch", asTime(estimate), "estimated"),
    analysis && figure("work", macs < 1e9 ? `${asNumber(macs / 1e6)} MMAC` : `${asNumber(macs / 1e9)} GMAC`,
      `${asNumber(macs / (hasRun ? run.time.ms : estimate) / 1e6)} GMAC/s`),
    plan.traffic && figure("off-chip traffic", asSize(sum(Object.values(plan.traffic))), `${asPercent(plan.traffic.weight_bytes / Math.max(sum(Object.values(plan.traffic)), 1))} weights`),
    Object.entries(plan.memory).map(([name, {used, size, unit}]) =>
      figure(name, unit ? String(used) : asSize(used), `of ${unit ? `${size} ${unit}` : asSize(size)}`, size ? used / size : 0)));
}

function heading({title, plan}) {
  const work = plan.network ? `${plan.network.input.width} × ${plan.network.input.height}` : `games up to ${plan.family.rows} × ${plan.family.cols}`;

  document.title = `${title} on ${plan.chip.name}`;
  return html("h1", {}, title, html("small", {}, `${work} in ${plan.precision} on ${plan.chip.name} at ${plan.chip.clock_mhz} MHz`));
}

// The layer in the address, or the one that was explored, or else the slowest group.
function firstGroup(data) {
  const layer = Number(location.hash.match(/^#layer=(\d+)$/)?.[1] ?? data.exploration?.layer);
  const named = data.analysis.findIndex((facts) => facts.ops.some((op) => op.layer === layer && !op.name.startsWith("convert_")));
  const times = data.analysis.map((facts) => facts.ms);

  return named >= 0 ? named : times.indexOf(most(times));
}

function showPage(data) {
  const listeners = [], onSelect = (listener) => listeners.push(listener), main = document.querySelector("main");

  function select(group) {
    for (const listener of listeners) listener(group);
    for (const node of main.querySelectorAll("[data-group]")) node.classList.toggle("selected", Number(node.dataset.group) === group);
  }

  populate(main, {}, [
    heading(data), headline(data), data.exploration && explorationSections(data),
    data.run?.profile ? modelledTimeSection(data) : data.analysis && estimatedTimeSection(data),
    data.analysis && [layerSection(data, onSelect, select), rooflineSection(data)],
    (data.analysis || data.run?.timeline) && timelineSection(data, onSelect),
    data.analysis ? [memorySection(data), boundsSection(data)] : section("solver", "The solver", {}, html("pre", {}, data.solver)),
  ]);
  if (!data.analysis) return;
  main.addEventListener("click", (event) => {
    const node = event.target.closest("[data-group]");

    if (node) select(Number(node.dataset.group));
  });
  addEventListener("hashchange", () => select(firstGroup(data)));
  select(firstGroup(data));
}

showPage(JSON.parse(document.getElementById("data").textContent));
