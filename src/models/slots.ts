/** Bounds how many jobs run at once. Unlike `p-limit`, it lets a job go ahead of the queue. */
export class Slots {
  #free: number;
  readonly #urgent: (() => void)[] = [];
  readonly #waiting: (() => void)[] = [];

  constructor(size: number) {
    this.#free = size;
  }

  async run<T>(work: () => Promise<T>, isUrgent: boolean): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((start) => (isUrgent ? this.#urgent : this.#waiting).push(start));
    try {
      return await work();
    } finally {
      const next = this.#urgent.shift() ?? this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
