const AT_END_PX = 24;

/** Keeps a pane at its end or, once someone has scrolled up, keeps the row that they are reading where it is. */
export class Keeper {
  following = true;
  /** A pinned pane does not take up following when it happens to be at its end. */
  pinned = false;
  /** Whether the last row drawn is the last there is. */
  drawnToEnd = true;
  private anchors: { row: HTMLElement; top: number }[] = [];
  private lastTop = 0;
  private readonly pane: HTMLElement;
  private readonly rows: HTMLElement;

  constructor(pane: HTMLElement, rows: HTMLElement) {
    this.pane = pane;
    this.rows = rows;
  }

  get above(): number {
    return this.pane.scrollTop;
  }

  get below(): number {
    return this.pane.scrollHeight - this.pane.scrollTop - this.pane.clientHeight;
  }

  get atEnd(): boolean {
    return this.drawnToEnd && this.below < AT_END_PX;
  }

  /** False while the pane is collapsed or behind another. */
  get laidOut(): boolean {
    return this.pane.clientHeight > 0;
  }

  /** Whether the pane is anywhere but where it was last put. */
  get moved(): boolean {
    return this.pane.scrollTop !== this.lastTop;
  }

  scrolled(): void {
    // Only a move upwards is the reader's: the end may have moved on since the pane was put there.
    if (this.atEnd) this.following ||= this.moved && !this.pinned;
    else if (this.pane.scrollTop < this.lastTop) this.following = false;
    this.remember();
  }

  /** Stays where it is now, so that what a click unfolds opens downwards and stays under the pointer. */
  hold(): void {
    this.following = false;
    this.remember();
  }

  changed(): void {
    if (this.pane.scrollTop < this.lastTop && !this.atEnd) this.following = false;
    const anchor = this.anchors.find(({ row }) => row.isConnected);
    if (this.following) this.pane.scrollTop = this.pane.scrollHeight;
    else if (anchor && anchor.row.offsetTop !== anchor.top) {
      // When rows above are dropped, the browser may already have pulled the pane back to its new end.
      const from = this.below < 1 ? this.lastTop : this.pane.scrollTop;
      this.pane.scrollTop = from + anchor.row.offsetTop - anchor.top;
    }
    this.remember();
  }

  follow(): void {
    this.following = true;
    this.lastTop = 0;
  }

  private remember(): void {
    this.lastTop = this.pane.scrollTop;
    const rows = this.following ? [] : ([...this.rows.children] as HTMLElement[]);
    const first = rows.findIndex((row) => row.offsetTop + row.offsetHeight > this.lastTop);
    // A few, since older events can replace the top row with the whole of its call.
    this.anchors = rows.slice(first, first + 3).map((row) => ({ row, top: row.offsetTop }));
  }
}
