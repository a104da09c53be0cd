/** The caller's mistake, with the HTTP status that says so. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function findBy<Item>(items: Item[], field: keyof Item, value: string, noun: string): Item {
  const item = items.find((candidate) => candidate[field] === value);
  if (!item) throw new Refusal(404, `${noun} ${value} not found`);
  return item;
}
