import { dollars, percent, points } from "../format.ts";

export interface Scale {
  /** A value's place along the axis, from 0 to 100. */
  place(value: number): number;
  ticks: number[];
  label(tick: number): string;
}

export const RATES: Scale = { place: (value) => value * 100, ticks: [0, 0.25, 0.5, 0.75, 1], label: percent };

export function differenceScale(values: number[]): Scale {
  const reach = [0.1, 0.2, 0.4, 0.6, 0.8].find((limit) => values.every((value) => Math.abs(value) <= limit)) ?? 1;
  const ticks = [-1, -0.5, 0, 0.5, 1].map((share) => share * reach);
  return { place: (value) => 50 + (50 * value) / reach, ticks, label: points };
}

/** Logarithmic, so that half and double lie equally far from the baseline. */
export function ratioScale(values: number[]): Scale {
  const doublings = Math.max(...values.map((value) => Math.abs(Math.log2(value))));
  const reach = [1, 2, 4].find((limit) => doublings <= limit) ?? 6;
  const ticks = (reach === 1 ? [-1, 0, 1] : [-1, -0.5, 0, 0.5, 1]).map((share) => 2 ** (share * reach));
  return {
    place: (value) => Math.min(100, Math.max(0, 50 + (50 * Math.log2(value)) / reach)),
    ticks,
    label: (tick) => (tick < 1 ? `1/${1 / tick}×` : `${tick}×`),
  };
}

export function costScale(values: number[]): Scale {
  const most = Math.max(...values) * 1.08;
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * ([1, 2, 2.5, 5].find((size) => size * unit * 4 >= most) ?? 10);
  const steps = Math.ceil(most / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => index * step);
  return {
    place: (value) => (100 * value) / (steps * step),
    ticks,
    label: (tick) => (tick === 0 ? "$0" : dollars(tick)),
  };
}
