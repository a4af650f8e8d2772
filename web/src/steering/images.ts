import type { Image } from "../api/types.ts";
import { steeringWords } from "../words/steering.ts";

export const IMAGE_TYPES: readonly string[] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_IMAGES = 10;
/** In base64, with the longest text, this fits the largest action that the server takes. */
const MOST_MEGABYTES = 20;

export interface Attachment {
  name: string;
  bytes: number;
  image: Image;
}

export const addressOf = ({ media_type, data }: Image) => `data:${media_type};base64,${data}`;

function read(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(steeringWords().unreadable(file.name)));
    reader.onload = () => {
      const image = { media_type: file.type as Image["media_type"], data: String(reader.result).split(",")[1] ?? "" };
      resolve({ name: file.name, bytes: file.size, image });
    };
    reader.readAsDataURL(file);
  });
}

/** All of the files, or an error that says which cannot join those that a message `has`. */
export async function readImages(files: File[], has: Attachment[]): Promise<Attachment[]> {
  const t = steeringWords();
  const odd = files.find(({ type, size }) => !IMAGE_TYPES.includes(type) || !size);
  if (odd) throw new Error(t.notAnImage(odd.name));
  const sizes = [...has.map(({ bytes }) => bytes), ...files.map(({ size }) => size)];
  if (sizes.length > MOST_IMAGES || sizes.reduce((sum, size) => sum + size, 0) > MOST_MEGABYTES * 1e6)
    throw new Error(t.tooManyImages(MOST_IMAGES, MOST_MEGABYTES));
  return Promise.all(files.map(read));
}
