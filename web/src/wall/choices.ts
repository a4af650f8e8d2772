import { remembered, rememberedSwitch } from "../state/remembered.ts";

export const LAYOUTS = ["focus", "split"] as const;
export const PLACEMENTS = ["captions", "side", "console"] as const;
/** In minutes. */
export const SPANS = [1, 5, 15] as const;

export const layout = remembered("wallLayout", LAYOUTS);
export const placement = remembered("wallReplies", PLACEMENTS);
export const span = remembered("wallSpan", [5, 1, 15]);
export const showFiles = rememberedSwitch("wallFiles", true);
export const showTimeline = rememberedSwitch("wallTimeline", true);
