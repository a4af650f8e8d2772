const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** A command must read in the order in which it runs, so what would turn it round is drawn as a mark. */
export function inOrder(command: string): string {
  return command.replace(DIRECTION_CONTROLS, "\ufffd");
}
