/** Runs tasks one after another, whether or not earlier ones failed. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<Value>(task: () => Value | Promise<Value>): Promise<Value> {
    const outcome = this.#last.then(task);
    this.#last = outcome.then(
      () => {},
      () => {},
    );
    return outcome;
  }
}
