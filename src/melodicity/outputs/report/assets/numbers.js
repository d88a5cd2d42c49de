/* Arithmetic on lists. */

/** Half the step to which times are rounded, in quarter notes. */
export const EPSILON = 5e-5;

/** How many of the ascending `values` are at most `limit`. */
export function countUpTo(values, limit) {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Which of the stretches that begin at the ascending `starts` holds `value`. */
export function stretchAt(starts, value) {
  return Math.max(countUpTo(starts, value + EPSILON) - 1, 0);
}

export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** The value at `x` of the broken line through (xs, ys), which stays level beyond its ends. */
export function interpolate(x, xs, ys) {
  const left = clamp(countUpTo(xs, x) - 1, 0, xs.length - 2);
  const share = clamp((x - xs[left]) / (xs[left + 1] - xs[left] || 1), 0, 1);
  return ys[left] + share * (ys[left + 1] - ys[left]);
}

/** The items in lists by their key. */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** The item with the lowest cost; undefined if there is none. */
export function least(items, costOf) {
  return items.reduce((best, item) => (costOf(item) < costOf(best) ? item : best), items[0]);
}
