// A value that others can watch.

type Watcher<Value> = (now: Value, before: Value | undefined) => void;

export class Cell<Value> {
  private readonly watchers: Watcher<Value>[] = [];

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    const before = this.current;
    this.current = value;
    for (const watcher of this.watchers) watcher(this.current, before);
  }

  /** Calls the watcher now, with nothing before, and after every change. */
  watch(watcher: Watcher<Value>): void {
    this.watchers.push(watcher);
    watcher(this.current, undefined);
  }
}
