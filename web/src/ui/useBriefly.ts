import { useCallback, useEffect, useState } from "preact/hooks";

/** A flag, and a way to raise it for a while. */
export function useBriefly(milliseconds: number): [boolean, () => void] {
  const [raised, setRaised] = useState<object | null>(null);
  useEffect(() => {
    const timer = raised ? setTimeout(() => setRaised(null), milliseconds) : undefined;
    return () => clearTimeout(timer);
  }, [raised, milliseconds]);
  return [raised !== null, useCallback(() => setRaised({}), [])];
}
