/** Stands in for state/address.ts. A static host has one file for all views, so the fragment names the view. */
export const here = () => (location.hash.startsWith("#/") ? location.hash.slice(1) : "/wall");
export const hrefOf = (to: string) => `#${to}`;
