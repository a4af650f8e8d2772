/** The default theme's panel and surface. Once the page runs, its bar takes the colour of the chosen theme. */
const COLOURS = { theme_color: "#0d1410", background_color: "#090e0b" };

/** `icon` gives the address of one of the files in `icons/`. */
export function manifest(icon: (name: string) => string) {
  const png = (name: string, size: number, purpose: string) => ({
    src: icon(name),
    sizes: `${size}x${size}`,
    type: "image/png",
    purpose,
  });
  const small = png("any-192.png", 192, "any");
  const shortcut = (name: string, url: string) => ({ name, url, icons: [small] });
  return {
    id: "/",
    name: "tailtower",
    short_name: "tailtower",
    description: "What each coding agent is doing, and which one needs you",
    start_url: "/",
    scope: "/",
    display: "standalone",
    ...COLOURS,
    icons: [small, png("any-512.png", 512, "any"), png("maskable-512.png", 512, "maskable")],
    shortcuts: [
      shortcut("Inbox", "/inbox"),
      shortcut("Board", "/board"),
      shortcut("Wall", "/wall"),
      shortcut("Usage", "/usage"),
    ],
  };
}
