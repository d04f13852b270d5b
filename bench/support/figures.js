/** A measured value beside its target. */
export function figure(name, value, target, met) {
  return { name, value, target, met };
}

export function atMost(name, value, limit) {
  return figure(name, rounded(value), `at most ${limit}`, value <= limit);
}

export function atLeast(name, value, limit) {
  return figure(name, rounded(value), `at least ${limit}`, value >= limit);
}

export function printFigures(figures) {
  for (const { name, value, target, met } of figures) {
    console.log(`${met ? "met   " : "MISSED"}  ${name}: ${value} (target: ${target})`);
  }
}

export function rounded(value) {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

/**
 * Runs each trial several times, and gives the median of each of its numbers. The trials take
 * turns, so that a busy spell slows them all.
 */
export async function medians(runs, trials) {
  const samples = new Map(Object.keys(trials).map((name) => [name, []]));
  for (let run = 0; run < runs; run += 1) {
    for (const [name, trial] of Object.entries(trials)) samples.get(name).push(await trial());
  }
  return Object.fromEntries([...samples].map(([name, rows]) => [name, medianRow(rows)]));
}

function medianRow(rows) {
  const median = (field) =>
    rows.map((row) => row[field]).sort((a, b) => a - b)[Math.floor(rows.length / 2)];
  return Object.fromEntries(Object.keys(rows[0]).map((field) => [field, rounded(median(field))]));
}
