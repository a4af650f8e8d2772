/** The path and query of the view that the address bar names. */
export const here = () => location.pathname + location.search;
/** What the address bar says for a path and query. */
export const hrefOf = (to: string) => to;
