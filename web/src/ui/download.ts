/** A browser may start to read the file only once its "save as" dialogue is answered. */
const KEEP_FILE_MS = 60_000;

/** A plain link cannot do this, since the token travels in a header. */
export async function download(content: Promise<Blob>, name: string): Promise<void> {
  const href = URL.createObjectURL(await content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
