import { useLayoutEffect, useState } from "preact/hooks";

/** A one-time pairing code, and the way to set it. A pairing newer than the `newest` at its making has spent it. */
export function useOffer<Offer>(newest: number): [Offer | undefined, (offer: Offer) => void] {
  const [made, setMade] = useState<{ offer: Offer; after: number } | null>(null);
  // It is forgotten, or it would be back once that pairing is revoked.
  useLayoutEffect(() => {
    if (made && newest > made.after) setMade(null);
  }, [made, newest]);
  return [made?.offer, (offer) => setMade({ offer, after: newest })];
}
