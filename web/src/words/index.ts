import { language } from "../state/settings.ts";
import { en, type Words } from "./en.ts";
import { zh } from "./zh.ts";

/** The page's words. A component that calls this is drawn again when the language changes. */
export const words = (): Words => (language.value === "zh" ? zh : en);
